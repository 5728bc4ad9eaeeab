"""Reduces a query to plain words, which no service can take for its own syntax."""

import re
import unicodedata

from bot.evidence.matching.folding import UNSPACED
from bot.evidence.terms import terms

MAX_WORDS = 10
_MAX_CHARS = 300
_WORD = re.compile(r"[^\W_]+(?:[.\-][^\W_]+)*")
_JAPANESE = re.compile(f"[{UNSPACED}]")
# A word with this much grammar in it is a clause, such as 学校でスマホを禁止すべきか.
_CLAUSE = re.compile(r".を.|[^ぁ-ゟ]{2}[はがにでとの][^ぁ-ゟ]{2}|べき")
_NOUN = re.compile(r"[^ぁ-ゟ]{2,}")
_OPERATORS = ("and", "or", "not", "andnot")


def keywords(query: str) -> list[str]:
    """In the query's order, without repeats or words such as "the"."""
    found: dict[str, str] = {}
    for word in _WORD.findall(unicodedata.normalize("NFKC", query[:_MAX_CHARS])):
        for part in (_CLAUSE.search(word) and _NOUN.findall(word)) or [word]:
            # "US", "WHO" and "IT" are not the pronouns.
            is_acronym = len(part) > 1 and part.isupper()
            if (is_acronym or terms(part)) and part.lower() not in _OPERATORS:
                found.setdefault(part.casefold(), part)
    return list(found.values())[:MAX_WORDS]


def has_japanese(words: list[str]) -> bool:
    return any(map(_JAPANESE.search, words))


def subject_and_rest(words: list[str]) -> tuple[list[str], list[str]]:
    """For services that would demand every word, and find nothing. A query begins with its subject."""
    required = 1 if len(words) == 3 else 2
    return words[:required], words[required:]


def boolean_query(words: list[str], prefix: str = "") -> str:
    """The subject, and any one of the other words."""
    subject, rest = subject_and_rest([prefix + (word if word.isalnum() else f'"{word}"') for word in words])
    return " AND ".join([*subject, f"({' OR '.join(rest)})"] if rest else subject)
