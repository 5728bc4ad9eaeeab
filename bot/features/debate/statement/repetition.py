"""Tells new content from what has been said already, or from mere agreement."""

import re
from array import array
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
_YES = frozenset(terms("yes"))
_NEGATED = 0


def substance(text: str, names: Sequence[str] = ()) -> set[str]:
    return set(terms(text)) - _COURTESIES - set(terms(" ".join(names)))


def is_courtesy(sentence: str, names: Sequence[str] = ()) -> bool:
    """Whether a sentence is mere agreement or thanks, unlike "That is not true", "Is that fair?" or "Yes"."""
    if NEGATION.search(sentence) or sentence.endswith(("?", "？", "か。")):
        return False
    return not substance(sentence, names) and bool(_COURTESIES.intersection(terms(sentence)) - _YES)


class Said:
    """The sentences of a debate so far, as hashes: hundreds of debates hold one each."""

    def __init__(self) -> None:
        self.statements = 0
        self._sentences: list[array[int]] = []

    def add(self, statement: str) -> None:
        self.statements += 1
        self._sentences += (array("I", _hashes(sentence)) for sentence in split_sentences(statement))

    def repeats(self, sentence: str) -> bool:
        words = _hashes(sentence)
        # Granting the other side's point takes its words.
        if not words or _CONCEDES.search(sentence):
            return False
        for earlier in self._sentences:
            shared = len(words.intersection(earlier))
            is_alike = shared >= _SAME_SENTENCE * (len(words) + len(earlier) - shared)
            if is_alike and (_NEGATED in words) == (_NEGATED in earlier):
                return True
        return False


def _hashes(sentence: str) -> set[int]:
    hashes = {crc32(term.encode("utf-8", "replace")) for term in terms(sentence)}
    return hashes | {_NEGATED} if hashes and NEGATION.search(sentence) else hashes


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
