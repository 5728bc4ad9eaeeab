"""Cuts references into passages, and chooses those that bear on a query, by BM25.

A passage is whole sentences, enough of them to be understood alone.
"""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from bot.core.sentences import sentence_spans
from bot.core.sources import PAGE_BREAK
from bot.evidence.terms import terms

MIN_CHARS = 80
"""A shorter passage takes in the next sentence, so a heading or "She was 78." never stands alone."""
JOINED_CHARS = 300
"""Up to this length, a sentence that leans on the one before it stays with it."""
MAX_CHARS = 500

_LEANS_BACK = re.compile(
    r"(?:He|She|It|They|His|Her|Its|Their|This|That|These|Those|Such|But|However)\b"
    r"|これ|それ|この|その|こう|そう|しかし|だが|ただし|彼"
)
_BREAKS = ("; ", ", ", "、", "，", " ")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    start: int
    """Where `text` begins in the reference."""
    page: int | None
    """Counted from 1; None for a reference without pages."""


def split_passages(text: str) -> list[Passage]:
    """Split a text into passages. None crosses a page, and only white space lies between them."""
    pages = text.split(PAGE_BREAK)
    passages = []
    offset = 0
    for number, page in enumerate(pages, start=1):
        for start, end in _passage_spans(page):
            passages.append(Passage(page[start:end], offset + start, number if len(pages) > 1 else None))
        offset += len(page) + len(PAGE_BREAK)
    return passages


def _passage_spans(page: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end in _pieces(page):
        if spans and _belongs(page, spans[-1], start, end):
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    if (
        len(spans) > 1
        and spans[-1][1] - spans[-1][0] < MIN_CHARS
        and spans[-1][1] - spans[-2][0] <= MAX_CHARS
    ):
        spans[-2:] = [(spans[-2][0], spans[-1][1])]
    return spans


def _belongs(page: str, passage: tuple[int, int], start: int, end: int) -> bool:
    joined = end - passage[0]
    if passage[1] - passage[0] < MIN_CHARS:
        return joined <= MAX_CHARS
    return joined <= JOINED_CHARS and _LEANS_BACK.match(page, start) is not None


def _pieces(page: str) -> Iterator[tuple[int, int]]:
    """Sentences, with an overlong one cut at a comma or a space."""
    for start, end in sentence_spans(page):
        while end - start > MAX_CHARS:
            window = page[start : start + MAX_CHARS]
            cuts = (window.rfind(mark, MAX_CHARS // 2) + 1 for mark in _BREAKS)
            piece = window[: next((cut for cut in cuts if cut), MAX_CHARS)].rstrip()
            yield start, start + len(piece)
            start += len(piece)
            while page[start].isspace():
                start += 1
        yield start, end


_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# A long query loses its commonest terms, which cost the most and say the least.
_MAX_POSTINGS = 4000
_MAX_MISFITS = 200

_Place = tuple[int, int]
"""A position among the indexes, and a passage's number within that index."""


class PassageIndex:
    """One reference's passages, by term. Building takes time in proportion to the text: use a thread."""

    def __init__(self, text: str) -> None:
        self.passages = split_passages(text)
        self.lengths = array("I")
        # A passage's number appears once for each use of the term.
        self.postings: dict[str, array[int]] = {}
        for number, passage in enumerate(self.passages):
            words = terms(passage.text)
            self.lengths.append(len(words))
            for word in words:
                if word not in self.postings:
                    self.postings[word] = array("I")
                self.postings[word].append(number)
        self.total_length = sum(self.lengths)


def choose_passages(
    indexes: Sequence[PassageIndex],
    query: str,
    budget_chars: int,
    skip: Container[tuple[int, int]] = (),
    fill: bool = False,
) -> list[tuple[int, Passage]]:
    """The best passages first, each with its position in `indexes`, within `budget_chars` of text in all.

    `skip` holds (position, `passage.start`). The references' openings are given if nothing else matches,
    and with `fill` they take up whatever room is left.
    """
    scores = _scores(indexes, query)
    # A place is one number for as long as it can be, which halves the time.
    best = sorted(scores, key=scores.__getitem__, reverse=True)
    ranked = ((key % len(indexes), key // len(indexes)) for key in best)
    if fill:
        return _fill(indexes, chain(ranked, _leading(indexes)), budget_chars, skip)
    return _fill(indexes, ranked, budget_chars, skip) or _fill(indexes, _leading(indexes), budget_chars, skip)


def _scores(indexes: Sequence[PassageIndex], query: str) -> dict[int, float]:
    """By the passage's number times the count of indexes, plus its index's position."""
    total = sum(len(index.passages) for index in indexes)
    mean_length = sum(index.total_length for index in indexes) / max(1, total)
    uses = {term: sum(len(index.postings.get(term, ())) for index in indexes) for term in terms(query)}
    scores: defaultdict[int, float] = defaultdict(float)
    base, slope = _SATURATION * (1 - _LENGTH_WEIGHT), _SATURATION * _LENGTH_WEIGHT / (mean_length or 1)
    visited = 0
    for term in sorted(uses, key=uses.__getitem__):
        visited += uses[term]
        if scores and visited > _MAX_POSTINGS:
            break
        counts = [Counter(index.postings.get(term, ())) for index in indexes]
        holders = sum(map(len, counts))
        rarity = math.log(1 + (total - holders + 0.5) / (holders + 0.5))
        for position, index in enumerate(indexes):
            lengths, step = index.lengths, len(indexes)
            for number, count in counts[position].items():
                scores[number * step + position] += rarity * count / (count + base + slope * lengths[number])
    return scores


def _leading(indexes: Sequence[PassageIndex]) -> Iterator[_Place]:
    for numbers in zip_longest(*(range(len(index.passages)) for index in indexes)):
        yield from ((position, number) for position, number in enumerate(numbers) if number is not None)


def _fill(
    indexes: Sequence[PassageIndex], places: Iterator[_Place], room: int, skip: Container[tuple[int, int]]
) -> list[tuple[int, Passage]]:
    chosen: dict[str, tuple[int, Passage]] = {}
    misfits = 0
    for position, number in places:
        passage = indexes[position].passages[number]
        if (position, passage.start) in skip or passage.text in chosen:
            continue
        if len(passage.text) <= room:
            chosen[passage.text] = (position, passage)
            room -= len(passage.text)
        elif (misfits := misfits + 1) > _MAX_MISFITS:
            break
    return list(chosen.values())
