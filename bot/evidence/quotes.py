"""Looks for a quotation in a source.

Ignored: width, case, spacing, styles of quote and dash, ligatures, footnote marks and line-end hyphens.
Kept: digits, signs, units, powers, accents and word boundaries, so `5%` is not in `15%` or `-5%`, nor `legal`
in `illegal`. `3½` is `3 1/2` and `2ⁿ` is `2^n`, but `fifteen` is not `15`. Japanese has no spaces, so a
quotation can begin inside a kanji compound, though not inside a number or a katakana word, or just after
不, 非, 無 or 未.
"""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice

from bot.core.sentences import sentence_spans
from bot.core.sources import PAGE_BREAK
from bot.evidence.folding import QUOTE, UNSPACED, fold_characters, skeleton
from bot.evidence.terms import NEGATION, terms
from bot.evidence.wording import is_edge, same_wording, signs

MIN_WORDS = 4
"""Two Japanese characters count as a word."""
CONTEXT_MARGIN = 200
"""The most characters shown on each side of a quotation."""
CONTEXT_QUOTE = 400
"""A longer quotation loses its middle in the context."""

_BLOCK = 256
# Bounds the work on a source that repeats one line endlessly.
_MAX_CANDIDATES = 200
_LONGEST_GAP = 24
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|\. \. \.|…+)\]?|（中略）")
_MOST_PIECES, _LONGEST_OMISSION = 4, 200
# A quoter's own word in square brackets may change a letter's case, or say who "it" or "they" is.
_BRACKETED = re.compile(r"\[([^\[\]….]{1,40})\]")
_PRONOUNS = ("it", "he", "she", "they", "we", "this", "that", "them", "him", "her", "its", "his", "their")
# A footnote's mark: a number in square brackets, or a raised one after a word, a year or punctuation.
# After any other number, or a letter or two, it is a power.
_RAISED = "[⁰¹²³⁴-⁹]"
_NOTE_MARK = re.compile(
    r"(?=[\[［⁰¹²³⁴-⁹†‡])(?:[\[［]\d{1,3}(?:[,，–-]\s?\d{1,3}){0,9}[\]］]|[†‡]+"
    rf"|(?:(?<=[A-Za-zÀ-ž]{{3}})|(?<=[{UNSPACED}.,;:!?%”’\"。、」])|(?<=\b(?:19|20)\d\d))"
    rf"{_RAISED}+(?:[,⁻]{_RAISED}+)*)"
)
_RAISED_ORDINAL = re.compile(r"(?<=\d)(?:ˢᵗ|ⁿᵈ|ʳᵈ|ᵗʰ|ᵉʳ)")
_FRACTIONS = {sign: unicodedata.normalize("NFKC", sign).replace("⁄", "/") for sign in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_FRACTION_SIGNS = {typed: sign for sign, typed in _FRACTIONS.items()}
_SCRIPT = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵏᵐˣʸ"
_RAISE = str.maketrans("0123456789+-nikmxy−", f"{_SCRIPT}⁻")
# None may touch a character that would become part of it, as the 3 of "2²3" would.
_SET_NUMBER = re.compile(
    rf"(?:(?<![/^.,])[{''.join(_FRACTIONS)}]|(?<=[\w)])[{_SCRIPT}]++)(?![^\W{UNSPACED}]|[.,]\d)"
)
_TYPED_NUMBER = re.compile(
    rf"(?:(?<![\d/^.,])\d/\d\d?|\^(?:[-−]?\d+|[nikmxy]|\([-−+\dnikmxy]+\)))(?![^\W{UNSPACED}]|[.,/]\d)"
)
# A mixed number or a power, which a quotation may not begin or end inside.
_COMPOUND_NUMBER = re.compile(
    r"\d \d{1,2}[/⁄]\d{1,2}(?![\d/])|\d [¼-¾⅐-⅞]|\d[ⁿⁱᵏᵐˣʸ]|\d\^(?:\([^()]*\)|[-−]?\w)"
)
_UNSPACED = re.compile(rf"(?![\u3099\u309a・])[{UNSPACED}]")
_BREAK = re.compile(r"([\w'’]{0,30})([^\S ]+)")


@dataclass(frozen=True, slots=True)
class Match:
    start: int
    end: int
    """Offsets in the source's own text."""
    context: str
    """The whole sentences around it, on one line. An ellipsis shows where a very long one was cut."""
    page: int | None
    """Where it begins, counted from 1; None for a text without pages."""


def is_quotable(quote: str) -> bool:
    """Whether a quotation is long enough to mean something."""
    spaced, unspaced_count = _UNSPACED.subn(" ", fold_characters(quote))
    words = sum(any(map(str.isalnum, word)) for word in spaced.split())
    return words + unspaced_count / 2 >= MIN_WORDS and bool(terms(quote))


class QuoteFinder:
    """Finds candidates by letters and digits alone, then checks each against the original text."""

    def __init__(self, text: str) -> None:
        self._shown = text
        self._text = text = _without_notes(text)
        blocks = [skeleton(text[start : start + _BLOCK]) for start in range(0, len(text), _BLOCK)]
        self._skeleton = "".join(blocks)
        self._block_starts = array("Q", accumulate(map(len, blocks), initial=0))
        self._page_breaks = array("Q", (found.start() for found in re.finditer(PAGE_BREAK, text)))

    def find(self, quote: str, in_speech: bool = False) -> Match | None:
        """Find a quotation's first place. One made `in_speech` may be short or abridged; others may not."""
        if not (skeleton(quote) and (in_speech or is_quotable(quote))):
            return None
        span = next(self._places(quote), None)
        if span is None and in_speech:
            span = next(filter(None, map(self._find_abridged, _without_brackets(quote))), None)
        if span is None:
            return None
        page = bisect_left(self._page_breaks, span[0]) + 1 if self._page_breaks else None
        return Match(*span, _context(self._shown, *span), page)

    def _find_abridged(self, quote: str) -> tuple[int, int] | None:
        """Find a quotation with ellipses. What each leaves out must be short, and not change the sense."""
        pieces = [piece for piece in _ELLIPSIS.split(quote) if skeleton(piece)]
        for start, end in self._places(pieces[0]) if 0 < len(pieces) <= _MOST_PIECES else ():
            for piece in pieces[1:]:
                following = self._shown[end : end + _LONGEST_OMISSION + 2 * len(piece)]
                place = next(QuoteFinder(following)._places(piece), None)
                if place is None or _changes_the_sense(following[: place[0]]):
                    break
                end += place[1]
            else:
                return start, end
        return None

    def _places(self, quote: str) -> Iterator[tuple[int, int]]:
        for spelling in dict.fromkeys(
            (quote, _SET_NUMBER.sub(_typed, quote), _TYPED_NUMBER.sub(_set, quote))
        ):
            yield from self._places_as_spelt(spelling)

    def _places_as_spelt(self, quote: str) -> Iterator[tuple[int, int]]:
        marks = [fold_characters(mark).replace(" ", "") for mark in _NOTE_MARK.findall(quote)]
        if not skeleton(quote := _without_notes(quote)):
            return
        lead, body, trail = _parts(quote)
        for first, last in islice(self._candidates(skeleton(body)), _MAX_CANDIDATES):
            start, end = self._widen(first, lead, -1), self._widen(last, trail, 1)
            if start is None or end is None or not (self._is_edge(start) and self._is_edge(end)):
                continue
            # A mark may be left out, but not changed.
            around = self._shown[max(0, start - _LONGEST_GAP) : end + _LONGEST_GAP] if marks else ""
            has_marks = all(mark in fold_characters(around).replace(" ", "") for mark in marks)
            if has_marks and same_wording(body, self._text[first:last]):
                yield start, end

    def _is_edge(self, position: int) -> bool:
        numbers = _COMPOUND_NUMBER.finditer(
            self._text, max(0, position - _LONGEST_GAP), position + _LONGEST_GAP
        )
        return is_edge(self._text, position) and not any(n.start() < position < n.end() for n in numbers)

    def _candidates(self, letters: str) -> Iterator[tuple[int, int]]:
        index = -1
        while (index := self._skeleton.find(letters, index + 1)) >= 0:
            yield self._offset(index), self._offset(index + len(letters) - 1) + 1

    def _offset(self, index: int) -> int:
        """The offset in the text of the skeleton's character at `index`."""
        block = bisect_right(self._block_starts, index) - 1
        offset, passed = block * _BLOCK, self._block_starts[block]
        while (passed := passed + len(skeleton(self._text[offset]))) <= index:
            offset += 1
        return offset

    def _widen(self, position: int, wanted: str, step: int) -> int | None:
        """Move outwards over the signs that the quotation begins or ends with, if the source has them."""
        for reach in range(len(wanted) + _LONGEST_GAP):
            edge = position + step * reach
            if not 0 <= edge <= len(self._text):
                break
            low, high = sorted((position, edge))
            if _outer_signs(self._text[low:high]) == wanted:
                # "- 5" in a list is not the "-5" of the quotation.
                is_sign = step < 0 and wanted and self._text[position].isdecimal()
                return None if is_sign and wanted in "-." and self._text[position - 1].isspace() else edge
        return None


def _without_notes(text: str) -> str:
    """The text with spaces for its footnote marks, so that every other character keeps its place."""
    text = _RAISED_ORDINAL.sub(lambda ending: unicodedata.normalize("NFKC", ending[0]), text)
    return _NOTE_MARK.sub(lambda mark: " " * len(mark[0]), text)


def _typed(number: re.Match[str]) -> str:
    """A fraction or a power as a keyboard writes it."""
    if number[0] in _FRACTIONS:
        return f" {_FRACTIONS[number[0]]}"
    power = unicodedata.normalize("NFKC", number[0])
    return f"^{power}" if len(power) == 1 or power.removeprefix("−").isdecimal() else f"^({power})"


def _set(number: re.Match[str]) -> str:
    """A fraction or a power as a printer sets it."""
    if number[0].startswith("^"):
        return number[0].strip("^()").translate(_RAISE)
    return _FRACTION_SIGNS.get(number[0], number[0])


def _without_brackets(quote: str) -> list[str]:
    """What the source may have in place of the quoter's bracketed words."""
    if not _BRACKETED.search(quote):
        return [quote]
    return [_BRACKETED.sub(word, quote) for word in (r"\1", *_PRONOUNS)]


def _changes_the_sense(omitted: str) -> bool:
    """Whether omitted text has a "not", or its omission splices the middle of one sentence to another."""
    splices = len(sentence_spans(f"A{omitted}A")) > 1 and omitted[0] not in ".。!?"
    return splices or bool(NEGATION.search(omitted))


def _parts(quote: str) -> tuple[str, str, str]:
    """The signs before, the text from its first letter or digit to its last, and the signs after."""
    solid = [index for index, character in enumerate(quote) if skeleton(character)]
    start, end = solid[0], solid[-1] + 1
    lead = _outer_signs(quote[:start]).removeprefix("...")
    if quote[start].isdecimal() and quote[:start][-1:].isspace() and lead in ("-", "."):
        lead = ""
    return lead, quote[start:end], _outer_signs(quote[end:]).rstrip(".,")


def _outer_signs(text: str) -> str:
    return signs(fold_characters(text).replace(QUOTE, ""))


def _joined(found: re.Match[str]) -> str:
    """A line or page may end in mid-sentence, just after a "not". A heading or a slide ends with no stop."""
    before, gap, after = found[1], found[2], found.string[found.end() : found.end() + 1]
    is_end = after.isupper() and terms(before) and not NEGATION.search(before)
    return before + (gap if is_end else " " * len(gap))


def _context(text: str, start: int, end: int) -> str:
    low, high = max(0, start - CONTEXT_MARGIN), min(len(text), end + CONTEXT_MARGIN)
    window = _BREAK.sub(_joined, text[low:high])
    spans = [(low + a, low + b) for a, b in sentence_spans(window) if low + b > start and low + a < end]
    first, last = spans[0][0], spans[-1][1]
    quoted = text[start:end]
    if len(quoted) > CONTEXT_QUOTE:
        quoted = f"{quoted[: CONTEXT_QUOTE // 2]} … {quoted[-CONTEXT_QUOTE // 2 :]}"
    opening = "…" if low and not text[low:first].strip() else ""
    closing = "…" if high < len(text) and not text[last:high].strip() else ""
    return " ".join(f"{opening}{text[first:start]}{quoted}{text[end:last]}{closing}".split())
