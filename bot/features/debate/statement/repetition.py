"""Tells new content from what has been said already, or from mere agreement."""

import re
from collections.abc import Sequence
from itertools import pairwise
from zlib import crc32

from bot.core.sentences import split_sentences
from bot.evidence.terms import NEGATION, terms

_SAME_SENTENCE = 0.7
_COURTESIES = frozenset(
    terms(
        "agree agreed agreement thanks thank yes okay ok sure right correct exactly absolutely completely "
        "totally fully indeed true good great excellent valid fair well said point points sharing "
        "makes sense thoughts insight insightful thoughtful raising question appreciate certainly "
        "同感 同意 賛成 了解 承知 意見 指摘 完全 "
        "ありがとうございます おっしゃる通り そのとおり なるほど いたします さん"
    )
)
_CONCEDES = re.compile(
    r"\b(?:(?:are|['’]re|is) right|I (?:concede|grant|accept|admit|agree)|granted|admittedly)\b"
    r"|確かに|たしかに|認め(?:ます|る)|おっしゃる|ご指摘の|もっとも",
    re.IGNORECASE,
)
_NEGATED, _BITS = 1, 1021


def substance(text: str, names: Sequence[str] = ()) -> set[str]:
    return set(terms(text)) - _COURTESIES - set(terms(" ".join(names)))


class Said:
    """The sentences of a debate so far, each as one number: hundreds of debates hold theirs."""

    def __init__(self) -> None:
        self.statements = 0
        self._sentences: list[int] = []

    def add(self, statement: str) -> None:
        self.statements += 1
        self._sentences += map(_term_bits, split_sentences(statement))

    def repeats(self, sentence: str) -> bool:
        words = _term_bits(sentence)
        least = _SAME_SENTENCE * words.bit_count()
        is_said = any(
            (words & earlier).bit_count() >= _SAME_SENTENCE * (words | earlier).bit_count()
            and words & _NEGATED == earlier & _NEGATED
            for earlier in self._sentences
            if words and (words & earlier).bit_count() >= least
        )
        # Granting the other side's point takes its words.
        return is_said and not _CONCEDES.search(sentence)


def _term_bits(sentence: str) -> int:
    """A bit for each term. Two terms seldom share one, and it then moves a likeness by a few hundredths."""
    bits = 0
    for term in terms(sentence):
        bits |= 2 << crc32(term.encode("utf-8", "replace")) % _BITS
    return bits | _NEGATED if bits and NEGATION.search(sentence) else bits


def repetition(earlier: Sequence[str], statements: Sequence[str]) -> float:
    """The share of the statements' pairs of adjacent content words that had been used before."""
    used = {pair for text in earlier for pair in pairwise(terms(text))}
    repeated = total = 0
    for text in statements:
        pairs = set(pairwise(terms(text)))
        repeated += len(pairs & used)
        total += len(pairs)
        used |= pairs
    return repeated / total if total else 0.0
