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
# Ligatures, and the radicals that PDF fonts give in place of the kanji that they look like.
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5\ufe10-\ufe19\ufe30-\ufe48]")
# These radicals have no compatibility mapping.
_RADICALS = dict(zip("⺟⺠⻁⻄⻑⻘⻝⻣⻤⻨⻩⻫⻭⻯⻲", "母民虎西長青食骨鬼麦黄斉歯竜亀", strict=True))
_RADICAL = re.compile(f"[{''.join(_RADICALS)}]")
_UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe10-\ufe48\uff00-\uffef]")


T = TypeVar("T")
_MAX_URL_CHARS = 2000


def tidy_text(text: str) -> str:
    text = _PRESENTATION_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    text = unicodedata.normalize(
        "NFC", _RADICAL.sub(lambda sign: _RADICALS[sign[0]], _INVISIBLE.sub("", text))
    )
    return PAGE_BREAK.join(
        "\n".join(filter(None, (" ".join(line.split()) for line in page.splitlines())))
        for page in text.split(PAGE_BREAK)
    )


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
