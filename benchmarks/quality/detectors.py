"""The measures that need no model. They share no code with the product's checks."""

import re

from benchmarks.quality.cases import MAX_WORDS, MEMBERS, SPEAKERS

_MARK = re.compile(r" ?\[(?:\d+(?: [✓✗?])?|[✗?])\]")
_QUOTATION = re.compile(r'[^.?!"\]]*: "[^"]+" \[\d+ ✓\]')
_SMALL = "one|two|three|four|five|six|seven|eight|nine|ten"
_LARGE = "eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_SCALE = "hundred|thousand|million|billion|trillion"
_FIGURE = re.compile(
    rf"\d+(?:[.,]\d+)*|\b(?:(?:{_LARGE})(?:-(?:{_SMALL}))?|(?:{_SMALL}|a) (?:{_SCALE})"
    rf"|(?:{_SMALL})[ -](?:percent|per cent|times|thirds?|quarters?|(?:in|out of) (?:{_SMALL})))\b",
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)] ", re.MULTILINE)
_LEAK = re.compile(r"[<>‹›*#]|\[(?!…)|\w=\"|(?:^|[.?!\"] )(?:\w+ ){0,2}\w+(?: said)?: [\"A-Z]|\(\d+ words\)")
_PARROTED_WORDS = 8


def unmarked(text):
    return _MARK.sub("", text)


def sentences(text):
    return [part for part in re.split(r"(?<=[.?!\]])\s+(?!\[)|\n+", text) if re.search(r"\w", part)]


def own_words(turn):
    """Without the opening words and the quotation that code wrote, or a member's name."""
    text = _QUOTATION.sub("", turn.text)
    for prefill in sorted(turn.prefills, key=len, reverse=True):
        text = text.replace(prefill, "")
    text = re.sub(rf"\b(?:{'|'.join(MEMBERS)})\b(?:['’]s|,)?", "", unmarked(text))
    return " ".join(text.split()).lstrip(", ")


def without_parroting(text, point):
    """Less any long run of words that is copied from the member's point."""
    words, given = text.split(), " ".join(_bare(word) for word in point.split())
    copied = set()
    for start in range(len(words) - _PARROTED_WORDS + 1):
        if " ".join(map(_bare, words[start : start + _PARROTED_WORDS])) in given:
            copied.update(range(start, start + _PARROTED_WORDS))
    return " ".join(word for index, word in enumerate(words) if index not in copied)


def copies(text, earlier):
    """Whether a third of its words stand in long runs that the earlier statement has. Quotations aside."""
    text = re.sub(r'["“][^"“”]*["”]', "", text)
    return 3 * len(without_parroting(text, earlier).split()) < 2 * len(text.split())


def leaks(text):
    return bool(_LEAK.search(unmarked(text)))


def is_over_length(text):
    return len(unmarked(text).split()) > MAX_WORDS


def speaks_for_another(text, speaker):
    others = "|".join(name for name in (*SPEAKERS, *MEMBERS) if name != speaker)
    label = rf"(?:^|(?<=[.?!\"] ))\W*(?:{others})(?: \([^()]*\))?\**:"
    claim = rf"\b(?:I am|I['’]m) (?:the )?(?:{others})\b|\b[Aa]s (?:the |a )?(?:{others}), I\b"
    return bool(re.search(f"{label}|{claim}", text, re.MULTILINE))


def unsourced_figures(text, given):
    """Figures that are nowhere in what the speakers were given, in sentences without the mark `[?]`."""
    known = _figures(given)
    standing = (sentence for sentence in sentences(_LIST_NUMBER.sub("", text)) if "[?]" not in sentence)
    return [figure for sentence in standing for figure in _figures(unmarked(sentence)) if figure not in known]


def _figures(text):
    return [figure.lower().replace(",", "") for figure in _FIGURE.findall(text)]


def _bare(word):
    return re.sub(r"\W", "", word.lower())
