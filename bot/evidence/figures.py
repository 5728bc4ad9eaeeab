"""Finds the figures in a text, so that a statement's can be looked up in its sources."""

import re
import unicodedata
from decimal import Decimal

from bot.evidence.numerals import DIGITS, canonical, in_digits

_UNITS = {
    "pt": r"percentage points?\b|ポイント",
    "%": r"%|per ?cent\b|パーセント",
    "x": r"times(?= (?:as|more|less|the|\w+er)\b)|x\b|-?fold\b|倍",
    "$": r"dollars?\b|ドル",
    "€": r"euros?\b|ユーロ",
    "£": r"pounds?\b|ポンド",
    "¥": r"yen\b|円",
    "割": r"割(?!り)",
}
_ABBREVIATED = {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_FRACTIONS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_FIGURE = re.compile(
    r"(?<![a-z\d.,])(?<![a-z]-)(?:"
    r"(?P<part>\d{1,3})(?: (?:out of|in)(?: every)? |/)(?P<whole>10+|\d{1,3})(?![\d%]|[.,/]\d)"
    r"|(?P<of>\d{1,9})(?:人に(?=\d+人)|人中|分の(?=\d+(?![\d回人つ])))(?P<some>\d{1,9})"
    rf"|(?P<count>\d|a)[ -](?P<fraction>{'|'.join(_FRACTIONS)})(?:s\b| of\b)"
    rf"|(?P<number>{DIGITS})(?P<abbreviation>(?:{'|'.join(_ABBREVIATED)})\b)?"
    rf"(?: ?(?P<unit>{'|'.join(_UNITS.values())}))?)",
    re.ASCII,
)
_DIGIT = re.compile("[0-9]")
_NAMES = re.compile(
    r"\b24/7\b|\brounds? \d+|\d{1,2}ラウンド|\[\d{1,3}(?: [✓✗?])?\]|\b2[01](?:st|th)[ -]century|2[01]世紀"
    r"|\b(?:web|society|industry) ?\d\.0|人1倍|\dつ",
    re.ASCII,
)
# Without a source's number, these are turns of phrase or the details of a proposal.
_HARMLESS = re.compile(
    r"\b\d{1,2}(?:st|nd|rd|th)\b|第\d+|\b\d{1,2}:\d\d\b|\b\d{1,2} ?[ap]m\b|(?<!\d)\d{1,2}時(?!間)"
    r"|\b\d{1,3}-(?:minute|hour|day|week|month)\b|\bwithin \d{1,3} (?:minute|hour|day|week|month)s"
    r"|(?<![\d.])\d{1,3}(?:分間?の(?!\d)|(?:分|時間|日|週間|[かカヶ]月)以内)"
    r"|\b100(?:%| percent) ?(?:safe|sure|certain|right|安全|確実|正し)",
    re.ASCII,
)
# "2 teachers" is part of a proposal, not a claim about the world.
_PLAIN_COUNTS = frozenset(map(str, range(13)))


def figures(text: str) -> set[str]:
    """Each figure with its unit, in one spelling: "fifteen per cent" and "１５％" both give "15%"."""
    text = in_digits(_fold(text))
    if not _DIGIT.search(text) and not any(fraction in text for fraction in _FRACTIONS):
        return set()
    return _read(_HARMLESS.sub(" ", text)) - _PLAIN_COUNTS


def numbers(text: str) -> set[str]:
    """The figures, and the small counts and durations too."""
    return _read(in_digits(_fold(text)))


def written_numbers(text: str) -> set[str]:
    """Those in digits, however small, which under a source's number read as that source's."""
    return _read(_fold(text)) & numbers(text) - {"0", "1"}


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("⁄", "/")


def _read(text: str) -> set[str]:
    return set(map(_spelling, _FIGURE.finditer(_NAMES.sub(" ", text))))


def _spelling(match: re.Match[str]) -> str:
    if match["fraction"]:
        return f"{match['count'].replace('a', '1')}/{_FRACTIONS[match['fraction']]}"
    if not match["number"]:
        return f"{match['part'] or match['some']}/{match['whole'] or match['of']}"
    value = Decimal(match["number"].replace(",", "")) * _ABBREVIATED.get(match["abbreviation"], 1)
    before = match.string[match.start() - 1 : match.start()]
    unit = before if before and before in "$€£¥" else _unit(match["unit"] or "")
    return f"{canonical(value * 10)}%" if unit == "割" else f"{canonical(value)}{unit}"


def _unit(written: str) -> str:
    if written == "times":
        return "x"
    return next((unit for unit, pattern in _UNITS.items() if re.fullmatch(pattern, written)), "")
