"""A few words to search for, made without a model call."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.evidence.terms import terms

_KANJI = "\u3400-\u9fff々"
_PARTICLE = "[のはがをにでと、]"
_WORD = re.compile(
    rf"子ども|(?:[{_KANJI}]+\d+|\d+(?=[{_KANJI}]))[{_KANJI}]*|[{_KANJI}]{{2,}}|[ァ-ヺー]{{2,}}"
    rf"|[^\W_\u3040-\u30ff{_KANJI}][A-Za-z0-9À-ž-]*(?:['’]t\b)?"
    # Between particles, hiragana or one kanji is a noun: いじめ, ごみ袋, 紙.
    rf"|(?:^|(?<={_PARTICLE})|(?<=ども))(?!{_PARTICLE})"
    rf"(?:[ぁ-ん]{{2,4}}?(?<![にうくすつる])(?=[をのはが])|(?:[ぁ-ん]{{2}}(?<![のなるいた]))?[{_KANJI}](?={_PARTICLE}))"
)
# They frame a motion, and say nothing of its subject.
_FRAMING = frozenset(
    terms(
        "must ought allow let make need whether good bad better effect future idea required really vs versus "
        "pros cons shouldn isn aren don doesn 必要 是非 影響 未来 賛成 反対 本当"
    )
)
_PREAMBLE = re.compile(r"^(?:this house (?:believes|would)|resolved)\b", re.IGNORECASE)


def keywords(text: str, most: int) -> list[str]:
    words = [word for word in _WORD.findall(_PREAMBLE.sub("", text)) if _says_something(word)]
    return list(dict.fromkeys(words))[:most]


def _says_something(word: str) -> bool:
    return word in ("US", "WHO", "IT") or bool(set(terms(word)) - _FRAMING)


def shared_keywords(texts: Sequence[str], besides: str, most: int) -> list[str]:
    """What several of the texts dwell on. Names are left out, since one may be a member's."""
    known = set(terms(besides))
    counts = Counter(
        word
        for text in texts
        for word in keywords(text, len(text))
        if (word.islower() and len(word) > 4) or (not word.isascii() and len(word) > 1)
        if not known.intersection(terms(word))
    )
    return [word for word, count in counts.most_common(most) if count > 1]
