"""A few words to search for, made without a model call."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.evidence.terms import terms

_WORD = re.compile(r"[\u3400-\u9fff々]{2,}|[ァ-ヺー]{2,}|[^\W_\u3040-\u30ff\u3400-\u9fff々][A-Za-z0-9À-ž-]*")
_HIRAGANA_NOUN = re.compile(r"(?:^|(?<=[のはがをにでと、]))([ぁ-ん]{2,4}?)(?=[をのはが])")
# They frame a motion, and say nothing of its subject.
_FRAMING = frozenset(
    terms("must ought allow let make need whether good bad better effect future 必要 是非 影響 未来")
)


def keywords(text: str, most: int) -> list[str]:
    words = [word for word in _WORD.findall(text) if set(terms(word)) - _FRAMING]
    words += [word for word in _HIRAGANA_NOUN.findall(text) if terms(word)]
    return list(dict.fromkeys(words))[:most]


def shared_keywords(texts: Sequence[str], besides: str, most: int) -> list[str]:
    """What several of the texts dwell on. Names are left out, since one may be a member's."""
    known = set(terms(besides))
    counts = Counter(
        word
        for text in texts
        for word in keywords(text, len(text))
        if (word.islower() and len(word) > 4) or not word.isascii()
        if not known.intersection(terms(word))
    )
    return [word for word, count in counts.most_common(most) if count > 1]
