"""Chooses the passages that bear on a query, by BM25 over all of a debate's references."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import chain, zip_longest

from bot.evidence.passages import Passage, split_passages
from bot.evidence.terms import terms

__all__ = ["PassageIndex", "choose", "terms"]

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# A long query loses its commonest terms, which cost the most and say the least.
_MAX_POSTINGS = 50_000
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


def choose(
    indexes: Sequence[PassageIndex],
    query: str,
    budget_chars: int,
    skip: Container[tuple[int, int]] = (),
    fill: bool = False,
) -> list[tuple[int, Passage]]:
    """(Position in `indexes`, passage), best first, with at most `budget_chars` of text in all.

    `skip` holds (position, `passage.start`). The references' openings are given if nothing else matches,
    and with `fill` they take up whatever room is left.
    """
    scores = _scores(indexes, query)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if fill:
        return _fill(indexes, chain(ranked, _leading(indexes)), budget_chars, skip)
    return _fill(indexes, iter(ranked), budget_chars, skip) or _fill(
        indexes, _leading(indexes), budget_chars, skip
    )


def _scores(indexes: Sequence[PassageIndex], query: str) -> dict[_Place, float]:
    total = sum(len(index.passages) for index in indexes)
    mean_length = sum(index.total_length for index in indexes) / max(1, total)
    uses = {term: sum(len(index.postings.get(term, ())) for index in indexes) for term in terms(query)}
    scores: defaultdict[_Place, float] = defaultdict(float)
    visited = 0
    for term in sorted(uses, key=uses.__getitem__):
        visited += uses[term]
        if scores and visited > _MAX_POSTINGS:
            break
        counts = [Counter(index.postings.get(term, ())) for index in indexes]
        holders = sum(map(len, counts))
        rarity = math.log(1 + (total - holders + 0.5) / (holders + 0.5))
        for position, index in enumerate(indexes):
            for number, count in counts[position].items():
                length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * index.lengths[number] / mean_length
                scores[position, number] += rarity * count / (count + _SATURATION * length)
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
