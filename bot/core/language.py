"""The two languages, and how text is measured in each."""

import re
from typing import Literal

Language = Literal["en", "ja"]
LANGUAGES: tuple[Language, ...] = ("en", "ja")

_JAPANESE = re.compile(r"[\u3005\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")


def language_of(text: str) -> Language | None:
    """Guesses a text's language; None when it could be either, such as "AI" or "ChatGPT"."""
    japanese = len(_JAPANESE.findall(text))
    words = _LATIN_WORD.findall(text)
    if japanese and japanese >= len(words):
        return "ja"
    if len(words) > 1 or any(word[1:].islower() for word in words):
        return "en"
    return None


def language_of_locale(locale: str) -> Language:
    return "ja" if locale.lower().startswith("ja") else "en"


def length_of(text: str, language: Language) -> int:
    """Counts words in English, characters in Japanese. Japanese inside English is three characters a word."""
    if language == "ja":
        return len(text)
    return len(text.split()) + (0 if text.isascii() else len(_JAPANESE.findall(text)) // 3)


def estimate_tokens(text: str) -> int:
    """Estimates tokens, high for common tokenizers, since some servers silently drop what overflows."""
    narrow = len(text.encode("ascii", "ignore"))
    return int(narrow / 3.3 + (len(text) - narrow) * 1.3) + 1


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, ending between words where there are any."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    space = head.rfind(" ")
    return (head[:space] if space > limit // 2 else head) + "…"
