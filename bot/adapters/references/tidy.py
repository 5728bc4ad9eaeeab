"""Gives extracted text one shape: a paragraph a line, and nothing invisible."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar
from urllib.parse import urlsplit

from bot.core.sources import PAGE_BREAK

_MAX_TITLE_CHARS = 200
# Controls, soft hyphens, zero-width and direction marks, lone surrogates and the invisible tag letters.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\ufdd0-\ufdef\ufffe\U000e0000-\U000e007f]"
)
# Ligatures, a formula's italics, and the radicals that PDF fonts give in place of the kanji they look like.
_PRESENTATION_FORMS = re.compile(
    "[\ufb00-\ufb06\u2f00-\u2fd5\ufe10-\ufe19\ufe30-\ufe48\u210e\U0001d434-\U0001d467\U0001d6e2-\U0001d71b]"
)
# These radicals have no compatibility mapping.
_RADICALS = dict(zip("⺟⺠⻁⻄⻑⻘⻝⻣⻤⻨⻩⻫⻭⻯⻲", "母民虎西長青食骨鬼麦黄斉歯竜亀", strict=True))
_RADICAL = re.compile(f"[{''.join(_RADICALS)}]")
_UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe10-\ufe48\uff00-\uffef\U00020000-\U0003ffff]")
PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_LETTER = re.compile("[A-Za-z]")
_PRIVATE_OR_LETTER = re.compile(f"{PRIVATE_USE.pattern}|{_LETTER.pattern}")
_SYMBOL_FONT = re.compile(r"(?:[A-Z]{6}\+)?(?:(Open)?Symbol|(Wingdings|Webdings) ?([23]?))(?:MT)?(?:[-,].*)?")
# Wingdings shares Symbol's codes. These are its usual bullets, and its faces, arrows, boxes and ticks.
_WINGDINGS_BULLET = re.compile(
    r"(?<![^\n\f])[ \t]*[\uf06c\uf06e\uf071\uf075\uf076\uf0a7\uf0a8\uf0d8](?=\s+[^\Wa-z])"
)
_MAYBE_WINGDINGS = re.compile(
    "[\uf04a-\uf04c\uf06f\uf0a7\uf0a8\uf0d8\uf0df-\uf0e4\uf0e6-\uf0f0\uf0fb-\uf0fe]"
)

T = TypeVar("T")
_MAX_URL_CHARS = 2000


def tidy_text(text: str) -> str:
    if PRIVATE_USE.search(text):
        # The font is not known by now. Symbol is the likeliest, except for what is common in Wingdings.
        text = _MAYBE_WINGDINGS.sub("\ufffd", _WINGDINGS_BULLET.sub("•", text))
        text = _decoded(text, PRIVATE_USE, "Symbol")
    text = _PRESENTATION_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    text = unicodedata.normalize(
        "NFC", _RADICAL.sub(lambda sign: _RADICALS[sign[0]], _INVISIBLE.sub("", text))
    )
    return PAGE_BREAK.join(
        "\n".join(filter(None, (" ".join(line.split()) for line in page.splitlines())))
        for page in text.split(PAGE_BREAK)
    )


def join_surrogates(text: str) -> str:
    """PDFium and RTF give a character above U+FFFF as two halves."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def decode_symbols(text: str, font: str) -> str:
    """What the letters and private codes of Symbol or Wingdings show. Text in other fonts is unchanged."""
    if not (named := _SYMBOL_FONT.fullmatch(font)):
        return text
    # LibreOffice's OpenSymbol stands in for both, so its private codes are left to `tidy_text`.
    encoded = _LETTER if named[1] else _PRIVATE_OR_LETTER
    return _decoded(text, encoded, f"{named[2]} {named[3]}".strip() if named[2] else "Symbol")


def _decoded(text: str, encoded: re.Pattern[str], font: str) -> str:
    """A code that the font lacks becomes U+FFFD, which gives the reading a warning."""

    def shown(sign: re.Match[str]) -> str:
        from mammoth.docx.dingbats import dingbats

        code = ord(sign[0]) if sign[0].isascii() else ord(sign[0]) - 0xF000
        return chr(dingbats.get((font, code), 0xFFFD))

    return encoded.sub(shown, text)


def tidy_title(title: str) -> str:
    title = " ".join(tidy_text(title).split())
    return title if len(title) <= _MAX_TITLE_CHARS else title[: _MAX_TITLE_CHARS - 1] + "…"


def is_unspaced(text: str) -> bool:
    """Whether it starts in a script that puts no spaces between words."""
    return _UNSPACED.match(text) is not None


def join_lines(lines: Iterable[str]) -> str:
    """Undo the wrapping of one paragraph. Japanese and Chinese take no space at the joins."""
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts and not (is_unspaced(parts[-1][-1]) or is_unspaced(line)):
            is_hyphenated = parts[-1].endswith("-") and parts[-1][-2:-1].isalnum()
            parts.append("" if is_hyphenated else " ")
        parts.append(line)
    return "".join(parts)


def host_of(url: str) -> str:
    """Empty unless it is a plain web address."""
    if len(url) > _MAX_URL_CHARS or not url.isprintable() or re.search(r'[ <>"\\]', url):
        return ""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    is_plain = parts.scheme in ("http", "https") and "@" not in parts.netloc
    return (parts.hostname or "").removeprefix("www.") if is_plain else ""


def pick(kind: type[T], value: object, *path: str | int) -> T:
    """The value at `path`, or an empty one of its kind."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return kind()
    return value if isinstance(value, kind) else kind()
