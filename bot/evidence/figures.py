"""Finds the figures in a text, so that a statement's can be looked up in its sources."""

import re
import unicodedata

_SPELLED = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred"
)
_UNIT = (
    r"%|per ?cent(?:age points?)?\b|thousand\b|[mb]illion\b|trillion\b|times\b|[xk]\b|(?:out of|in) \d+"
    r"|パーセント|割(?!り)|倍|[万億兆]|円|ドル|人に\d+"
)
_FIGURE = re.compile(
    rf"(?P<currency>[$€£¥])?(?<![a-z\d.,])(?<![a-z]-)(?P<number>\d+(?:,\d{{3}})*(?:\.\d+)?)"
    rf"(?: ?(?P<unit>{_UNIT}))?"
    rf"|\b(?P<spelled>(?:{_SPELLED})(?:[ -](?:{_SPELLED})){{0,2}} (?:per ?cent|[mb]illion))\b"
    r"|(?P<kanji>[一二三四五六七八九十百千]{1,8}(?:パーセント|%|割(?!り)|[万億][人円件]))"
)
_IDIOMS = re.compile(r"\b24/7\b|\brounds? \d+|第?\d+ラウンド|\[\d+[^\[\]]{0,15}\]")
_SAME_UNIT = {"percent": "%", "per cent": "%", "パーセント": "%"}
# "2 teachers" or "3つ" is part of a proposal, not a claim about the world.
_LARGEST_PLAIN_COUNT = 12


def figures(text: str) -> set[str]:
    """Each figure with its unit, in one spelling: "15 per cent" and "１５％" both give "15%"."""
    folded = _IDIOMS.sub(" ", unicodedata.normalize("NFKC", text).casefold())
    found = set()
    for match in _FIGURE.finditer(folded):
        if in_words := match["spelled"] or match["kanji"]:
            found.add(in_words.replace("per cent", "percent"))
            continue
        number = match["number"].replace(",", "")
        unit = _SAME_UNIT.get(match["unit"], match["unit"] or "")
        is_count = len(number) <= 2 and number.isdigit() and int(number) <= _LARGEST_PLAIN_COUNT
        if unit or match["currency"] or not is_count:
            found.add(f"{match['currency'] or ''}{number}{unit}")
    return found
