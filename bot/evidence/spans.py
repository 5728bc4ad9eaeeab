"""Divides a statement into its quotations, and into the sentences that are checked one at a time."""

import re

from bot.core.sentences import sentence_spans
from bot.evidence.marks import without_marks

_CLOSER_OF = {
    '"': '"',
    "＂": '"',
    "“": '"',
    "„": '"',
    "「": "」",
    "｢": "」",
    "『": "』",
    "«": "»",
    "〝": "〟",
}
_CLOSES_AS = {
    '"': '"',
    "＂": '"',
    "”": '"',
    "」": "」",
    "｣": "」",
    "』": "』",
    "»": "»",
    "〟": "〟",
    "〞": "〟",
}
_MARK = re.compile(f"[{''.join(_CLOSER_OF | _CLOSES_AS)}]")
_LOOKS_OPENING = re.compile(r"(?<=[\s(\[])[\"＂]\w")
_WORD = "A-Za-zÀ-ž0-9"
_SINGLE_OPENING = rf"(?<![{_WORD}.,!?)\]'’])['‘](?=\S)(?!\d\ds\b|(?:tis|twas|em|til|cause|n|s)\b)"
_INSIDE = rf"(?:[^'‘’\n]|(?<=[{_WORD}])['’](?=[{_WORD}])|(?<=s)['’](?= [a-z]))"
# Greedy, so that in 'the students' marks rose' the first mark after "students" is an apostrophe.
_SINGLE = re.compile(rf"{_SINGLE_OPENING}{_INSIDE}{{1,1000}}(?<=\S)['’](?![{_WORD}])")


def quotation_spans(text: str) -> list[tuple[int, int]]:
    """Start and end of each outermost quotation, its marks included, in order."""
    singles = [single.span() for single in _SINGLE.finditer(text)]
    outermost: list[tuple[int, int]] = []
    for start, end in sorted(_pair_marks(text)[0] + singles):
        if not outermost or start >= outermost[-1][1]:
            outermost.append((start, end))
        elif end > outermost[-1][1] and text[start] not in "'‘":
            # A single quote that ends inside a double one was an apostrophe after all.
            outermost[-1] = (start, end)
    return outermost


def has_open_quotation(text: str) -> bool:
    """Whether a quotation is left open. An unclosed single quote does not count: it is an apostrophe."""
    return _pair_marks(text)[1]


def _pair_marks(text: str) -> tuple[list[tuple[int, int]], bool]:
    spans = []
    awaited: list[str] = []
    starts: list[int] = []
    for mark in _MARK.finditer(text):
        character, position = mark[0], mark.start()
        closes = _CLOSES_AS.get(character)
        if closes in awaited and not _LOOKS_OPENING.match(text, position):
            while awaited.pop() != closes:
                starts.pop()
            spans.append((starts.pop(), mark.end()))
        elif character == "“" and starts and text[starts[-1]] == "„":
            awaited.pop()
            spans.append((starts.pop(), mark.end()))
        elif character in _CLOSER_OF and not _is_inches(text, position):
            awaited.append(_CLOSER_OF[character])
            starts.append(position)
    return spans, bool(awaited)


def _is_inches(text: str, position: int) -> bool:
    return text[position] == '"' and text[position - 1 : position].isdecimal()


_LONGEST_QUOTATION = 400


def unit_spans(text: str) -> list[tuple[int, int]]:
    """The spans of the text's sentences, except that a quotation of several stays in one piece."""
    units: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        # A stray quotation mark must not swallow the rest of the reply.
        if (
            units
            and start - (open_from := units[-1][0]) < _LONGEST_QUOTATION
            and "\n" not in text[open_from:start]
            and has_open_quotation(text[open_from:start])
        ):
            units[-1] = (open_from, end)
        else:
            units.append((start, end))
    return units


def separator(text: str, gap: str) -> str:
    """What joins the next sentence to this text, in one paragraph. `gap` is what the writer put there."""
    if not text:
        return ""
    if "\n" not in gap:
        return " " * bool(gap)
    last = without_marks(text)[-1:]
    # The items of a list become sentences.
    if last >= "\u3000":
        return "。" * last.isalnum()
    return ". " if last.isalnum() else " "
