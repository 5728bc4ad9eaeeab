"""Finds where the sources give a figure, and whether they give it for the same thing as a sentence does."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from bot.core.sentences import sentence_spans
from bot.evidence.attribution import clause_around
from bot.evidence.figures import COUNT, SHARE, Figure, figures
from bot.evidence.library import Excerpt
from bot.evidence.terms import terms

# A word says twice as much about a figure in its own clause as elsewhere in its sentence.
_IN_CLAUSE, _IN_SENTENCE = 1.0, 0.5
_EMPTY_WORDS = frozenset(terms("percent per cent million billion article says according reports 記事 資料"))

# Speakers reword a rise or a fall freely, so each counts as one word.
_DIRECTIONS = {
    "↑": re.compile(
        r"\b(?:r[io]sen?|rises|increas|gr[eo]w|jump|climb|gain|(?:went|gone|is|are|were|was) up\b(?! to))"
        r"|増|伸び|上[がげ昇]|向上",
        re.IGNORECASE,
    ),
    "↓": re.compile(
        r"\b(?:f[ae]ll|drop|declin|decreas|reduc|cuts?\b|down\b|shr[aiu]nk|eased)|減|下[がげ落]|低下|緩和",
        re.I,
    ),
}

_ALWAYS_READ = 6
_NUMBER = re.compile(r"\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,9})?")

Words = dict[str, float]


@dataclass(frozen=True, slots=True)
class Support:
    """What the sources say about one figure."""

    passage: Excerpt | None = None
    """Where a source gives a figure of this value."""
    shares_words: bool = False
    """Whether that passage is visibly about the same subject."""
    is_reversed: bool = False
    """Whether it gives as a rise what the sentence calls a fall, or the other way round."""
    rival_lead: float | None = None
    """By about how many shared words another figure of its kind fits the sentence better, if there is one."""
    nearby: Sequence[Figure] = ()
    """Those of the passage that fits the sentence best, from which it may have been worked out."""


@dataclass(frozen=True, slots=True)
class _Mention:
    figure: Figure
    words: Words
    passage: Excerpt


def worth_reading(ranked: Sequence[Excerpt], sentence: str) -> list[Excerpt]:
    """The best few passages, and those of the rest that have a number close to one of the sentence's.

    Reading a passage's figures is what a check on a long source spends its time on.
    """
    said = _numbers(sentence)
    return [
        passage
        for rank, passage in enumerate(ranked)
        if rank < _ALWAYS_READ or any(abs(a - b) <= _leeway(a) for b in _numbers(passage.text) for a in said)
    ]


def _numbers(text: str) -> list[float]:
    return [float(number.replace(",", "")) for number in _NUMBER.findall(text)]


def _leeway(number: float) -> float:
    """How far from a number another may lie, and be rounded to it."""
    return 0.2 * number if number % 5 == 0 and not 1900 < number < 2100 else min(0.5, 0.1 * number)


class SourceFigures:
    """The figures in some passages, each with the words around it."""

    def __init__(self, passages: Sequence[Excerpt]) -> None:
        self._mentions = [
            _Mention(*each, passage) for passage in passages for each in _described(passage.text)
        ]
        self._holders = Counter(word for passage in passages for word in _vocabulary(passage.text))

    def support(self, figure: Figure, sentence: str, said: Sequence[Figure], context: str) -> Support:
        """Look a figure up. `said` are its sentence's figures; `context` is what the speaker just said."""
        words = _words_around(figure, sentence, 0, len(sentence))

        def fit(mention: _Mention) -> float:
            shared = words.keys() & mention.words.keys()
            return sum(words[w] * mention.words[w] * max(1, self._holders[w]) ** -0.25 for w in shared)

        same = [mention for mention in self._mentions if figure.stands_for(mention.figure)]
        rivals = [
            mention
            for mention in self._mentions
            if _is_alike(figure, mention.figure) and not any(each.stands_for(mention.figure) for each in said)
        ]
        best, closest = max(same, key=fit, default=None), max(self._mentions, key=fit, default=None)
        subject = {*words, *terms(context)} - _EMPTY_WORDS
        # "It was 4%" names nothing that the figure could be wrong about.
        is_bare = sum(weight == _IN_CLAUSE for weight in words.values()) == 0
        ways = [len(_DIRECTIONS.keys() & {*words, *each.words}) for each in same]
        return Support(
            best.passage if best else None,
            is_bare
            or any(
                fit(each) or subject & _vocabulary(f"{each.passage.title} {each.passage.text}")
                for each in same
            ),
            figure.unit == SHARE and set(ways) == {2},
            max(map(fit, rivals)) - (fit(best) if best else 0) if rivals else None,
            [m.figure for m in self._mentions if m.passage == closest.passage]
            if closest and fit(closest)
            else (),
        )


def _is_alike(one: Figure, other: Figure) -> bool:
    return not other.is_label and one.unit == other.unit and (one.unit != COUNT or one.noun == other.noun)


@lru_cache(maxsize=512)
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(maxsize=512)
def _described(text: str) -> list[tuple[Figure, Words]]:
    found = figures(text)
    spans = sentence_spans(text) if found else []
    return [
        (figure, _words_around(figure, text, start, end))
        for figure in found
        for start, end in spans
        if start <= figure.start < end
    ]


def _words_around(figure: Figure, text: str, start: int, end: int) -> Words:
    before, after = text[start : figure.start], text[figure.end : end]
    clause = " ".join(clause_around(before + after, len(before), len(before)))
    weighted = ((f"{before} {after}", _IN_SENTENCE), (clause, _IN_CLAUSE))
    words = {word: weight for part, weight in weighted for word in terms(part) if word not in _EMPTY_WORDS}
    ways = [way for way, pattern in _DIRECTIONS.items() if pattern.search(clause)]
    return words | dict.fromkeys(ways if len(ways) == 1 else (), _IN_SENTENCE)
