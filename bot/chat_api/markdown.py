"""Posts as the Markdown that chat clients render. Whatever the text holds, it is shown as text."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from bot.core.cast import Persona
from bot.views.post import Card, Line, Post, display_name

_JOINER = "\u2060"
_SIGN = re.compile(r"[\\`*_~|$&]")
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_LINE_START = re.compile(r"^(?:[-+=>#:]|\d+[.)])", re.MULTILINE)
# Open WebUI reads "\[" and "\(" as mathematics, and finds tags behind a backslash. So what would make
# a link, an image, a footnote, a tag or a bare address is broken with an invisible character instead.
_SEAM = re.compile(r"(?<=\])[(:]|(?<=\[)[\^!]|(?<=:)/|(?<=www)\.|(?<=\S)@|(?<=[<\\])[^\s\\]", re.IGNORECASE)
_SOURCE_NUMBER = re.compile(r"\[(?=\d)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_FRAMES = {"text": "{}", "heading": "### {}", "note": "*{}*", "quote": "> {}"}


def escape(text: str) -> str:
    """Escape Markdown. A longer text's escape begins with its prefix's, as streaming needs."""
    text = _INDENT.sub("", _SURROGATE.sub("\ufffd", text).replace("\r", "\n"))
    text = _SIGN.sub(r"\\\g<0>", _SEAM.sub(rf"{_JOINER}\g<0>", text)).replace("<", r"\<")
    return _LINE_START.sub(lambda start: f"{start[0][:-1]}\\{start[0][-1]}", text)


def with_inert_numbers(markdown: str) -> str:
    """Break up "[1]", which Open WebUI would show as its own first file in a chat with files."""
    return _SOURCE_NUMBER.sub(f"[{_JOINER}", markdown)


def speaker_line(persona: Persona, notes: Iterable[Line] = ()) -> str:
    return " · ".join((f"**{_inline(display_name(persona))}**", *map(_line, notes))) + "\n\n"


def paragraphs(lines: Iterable[Line]) -> str:
    return "".join(f"{_line(line)}\n\n" for line in lines if line.text.strip())


def post_markdown(post: Post) -> str:
    speaker = speaker_line(post.speaker) if post.speaker else ""
    return speaker + paragraphs(post.lines) + (_card(post.card) if post.card else "")


def _card(card: Card) -> str:
    return paragraphs((Line(card.title, "heading", card.url), *card.lines))


def _line(line: Line) -> str:
    text = escape(line.text.strip()) if line.style == "text" else _inline(line.text)
    is_web = line.url.startswith(("http://", "https://"))
    link = f" [↗]({quote(line.url, safe='%/:?&=#+,;@!', errors='replace')})" if is_web else ""
    return _FRAMES[line.style].format(text) + link


def _inline(text: str) -> str:
    return escape(" ".join(text.split())).replace(" #", r" \#")
