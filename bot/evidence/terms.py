"""Picks out a text's content words: terms to match passages by, and keywords to search the web for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

_HAN = "\u3400-\u9fff\uf900-\ufaff々"
_KATAKANA = "ァ-ヺー"
_HIRAGANA = "ぁ-ゟ"
_HANGUL = "가-힣"
_TOKEN = re.compile(
    rf"[{_HAN}]+|[{_KATAKANA}]+|[{_HANGUL}]+|[{_HIRAGANA}]+"
    rf"|\d+(?:[.,]\d+)*|[^\W\d_{_HAN}{_KATAKANA}{_HIRAGANA}{_HANGUL}]+"
)
# The same tokens, found several times faster.
_ASCII_TOKEN = re.compile(r"[a-z]+|[0-9]+(?:[.,][0-9]+)*")
_PAIRED = re.compile(f"[{_HAN}{_KATAKANA}{_HANGUL}]")
_ACCENTS = re.compile("[\u0300-\u036f\xad]")
# Most hiragana is grammar. Without it, what remains are words such as いじめ and ごみ.
_JAPANESE_GRAMMAR = re.compile(
    "について|における|によって|しかし|そして|という|として|すべき|でしょう|ません|ました|ください"
    "|[こそあど][のれ]|され[るた]?|られ[るた]?|[しっれ][てた]|てい[るた]|[あいすなよ][るり]|でき[るた]?"
    "|です|ます|ない|こと|もの|ため|よう|から|まで|など|べき|[はがをにのでとへかやだ]"
)
_STOP_WORD_LIST = """
a about after again all also am an and any are as at be because been before being between both but by can
could d did do does doing during each for from had has have having he her here hers him his how i if in into
is it its just ll m me more most my no nor not of on once only or other our out over own re s same she should
so some such t than that the their them then there these they this those through to too under until up ve
very was we were what when where which while who whom why will with would you your
"""
NEGATION = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t\b|ない|ません|なかっ", re.IGNORECASE)
"""`terms` leaves these words out, and they are all that tells a claim from its opposite."""
_STOP_WORDS = frozenset(_STOP_WORD_LIST.split())
_SUFFIXES = ("ation", "ment", "ing", "ion", "ate", "ed", "ly", "er", "al", "at")


def terms(text: str) -> list[str]:
    """Content words, lightly stemmed. Japanese, Chinese and Korean give pairs of characters."""
    return list(_terms(text))


# A statement's checks ask about each sentence several times in a row.
@lru_cache(maxsize=16)
def _terms(text: str) -> list[str]:
    tokens = _ASCII_TOKEN if text.isascii() else _TOKEN
    return list(chain.from_iterable(map(_terms_of, tokens.findall(_without_case_or_accents(text)))))


@lru_cache(maxsize=20_000)
def _terms_of(token: str) -> Sequence[str]:
    if _PAIRED.match(token):
        return _pairs(token) or (token,)
    if "ぁ" <= token[0] <= "ゟ":
        return [pair for part in _JAPANESE_GRAMMAR.split(token) for pair in _pairs(part)]
    if token in _STOP_WORDS:
        return ()
    return (token.replace(",", "") if token[0].isdigit() else _stem(token),)


def _without_case_or_accents(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))


def _pairs(run: str) -> list[str]:
    return [run[index : index + 2] for index in range(len(run) - 1)]


def _stem(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for suffix in _SUFFIXES:
        shortest_stem = 3 if suffix in ("ed", "ing") else 4
        if word.endswith(suffix) and len(word) - len(suffix) >= shortest_stem:
            word = word.removesuffix(suffix)
    if len(word) > 3:
        word = word.removesuffix("e")
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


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
    """The first few distinct words of a text that are worth searching for."""
    words = [word for word in _WORD.findall(_PREAMBLE.sub("", text)) if _says_something(word)]
    return list(dict.fromkeys(words))[:most]


def _says_something(word: str) -> bool:
    return word in ("US", "WHO", "IT") or bool(set(terms(word)) - _FRAMING)


def shared_keywords(texts: Sequence[str], besides: str, most: int) -> list[str]:
    """The keywords that several texts share. Names are left out, since one may be a member's."""
    known = set(terms(besides))
    counts = Counter(
        word
        for text in texts
        for word in keywords(text, len(text))
        if (word.islower() and len(word) > 4) or (not word.isascii() and len(word) > 1)
        if not known.intersection(terms(word))
    )
    return [word for word, count in counts.most_common(most) if count > 1]
