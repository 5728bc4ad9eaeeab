"""Gives each character one spelling, whatever its width, case or style."""

import unicodedata
from collections.abc import Callable

UNSPACED = "\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
"""For a character class: the scripts that put no spaces between words."""
LETTER = rf"(?:(?![{UNSPACED}¹²³⁰-₉¼-¾⅐-⅟①-⒛])[^\W\d_]|[\u0300-\u036f])"
"""A pattern for one folded letter of any other script."""
QUOTE = "'"
DASH = "—"
"""Every dash but the hyphen, which alone can join the parts of a word."""

_STYLES = {
    **dict.fromkeys("\"'`´‘’‚‛“”„‟«»‹›「」『』〝〞〟ʼ′", QUOTE),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("‒–—―−─━⸺⸻", DASH),
    **dict.fromkeys("〜∼", "~"),
    "、": ", ",
    "。": ". ",
    "⁄": "/",
    # A soft hyphen that ends a line must still join the word.
    "\xad": "\xad",
}
_NUMBER_FORMS = ("<super>", "<sub>", "<fraction>", "<circle>")


class _Table(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self._convert(chr(code))
        if len(self) < 30_000:
            self[code] = converted
        return converted


def _plain(character: str) -> str:
    """Decompose a character as NFKD does, but a step at a time, so that 10² is not 102, nor 2ⁿ 2n."""
    if character in _STYLES:
        return _STYLES[character]
    category = unicodedata.category(character)
    if category == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return ""
    if character.isspace():
        return " "
    steps = unicodedata.decomposition(character).split()
    if not steps:
        return unicodedata.normalize("NFD", character)
    if steps[0] in _NUMBER_FORMS and category[0] != "L" and category != "So":
        return character
    power = "^" if steps[0] == "<super>" and category == "Lm" else ""
    return power + "".join(_plain(chr(int(step, 16))) for step in steps if not step.startswith("<"))


def _is_letter_or_digit(character: str) -> bool:
    return character.isalpha() or character.isdecimal() or unicodedata.category(character)[0] == "M"


_PLAIN = _Table(_plain)
_FOLDED = _Table(lambda character: _plain(character).casefold())
_SKELETON = _Table(lambda character: "".join(filter(_is_letter_or_digit, fold_characters(character))))


def fold_keeping_case(text: str) -> str:
    return text.translate(_PLAIN)


def fold_characters(text: str) -> str:
    return text.translate(_FOLDED)


def skeleton(text: str) -> str:
    """The folded letters and digits alone. Each character is converted without regard to its neighbours."""
    return text.translate(_SKELETON)
