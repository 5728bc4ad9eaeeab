"""Finds where the sources give a figure, and whether they give it for the same thing as a sentence does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from bot.core.sentences import sentence_spans
from bot.evidence.attribution import clause_around
from bot.evidence.figures import COUNT, Figure, figures
from bot.evidence.library import Excerpt
from bot.evidence.terms import terms

# A word says twice as much about a figure in its own clause as elsewhere in its sentence.
_IN_CLAUSE, _IN_SENTENCE = 1.0, 0.5
_EMPTY_WORDS = frozenset(terms("percent per cent million billion article says according reports 記事 資料"))

Words = dict[str, float]


@dataclass(frozen=True, slots=True)
class Support:
    passage: Excerpt | None = None
    """Where a source gives a figure of this value."""
    shares_words: bool = False
    """Whether that passage is visibly about the same subject."""
    rival_lead: float | None = None
    """By about how many shared words another figure of its kind fits the sentence better, if there is one."""
    nearby: Sequence[Figure] = ()
    """Those of the passage that fits the sentence best, from which it may have been worked out."""


@dataclass(frozen=True, slots=True)
class _Mention:
    figure: Figure
    words: Words
    passage: Excerpt


def find_support(figure: Figure, sentence: str, before: str, passages: Sequence[Excerpt]) -> Support:
    """`figure` is one of the sentence's, and `before` is what the speaker said just before it."""
    mentions = [_Mention(*each, passage) for passage in passages for each in _described(passage.text)]
    holders = Counter(word for passage in passages for word in _vocabulary(passage.text))
    words, said = _words_around(figure, sentence, 0, len(sentence)), figures(sentence)

    def fit(mention: _Mention) -> float:
        shared = words.keys() & mention.words.keys()
        return sum(words[word] * mention.words[word] * max(1, holders[word]) ** -0.25 for word in shared)

    same = [mention for mention in mentions if figure.stands_for(mention.figure)]
    rivals = [
        mention
        for mention in mentions
        if _is_alike(figure, mention.figure) and not any(each.stands_for(mention.figure) for each in said)
    ]
    best, closest = max(same, key=fit, default=None), max(mentions, key=fit, default=None)
    subject = {*words, *terms(before)} - _EMPTY_WORDS
    return Support(
        best.passage if best else None,
        any(subject & _vocabulary(f"{each.passage.title} {each.passage.text}") for each in same),
        max(map(fit, rivals)) - (fit(best) if best else 0) if rivals else None,
        [each.figure for each in mentions if closest and fit(closest) and each.passage == closest.passage],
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
    return {word: weight for part, weight in weighted for word in terms(part) if word not in _EMPTY_WORDS}
