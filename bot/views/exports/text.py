"""Keeps text as text in exported files, and links as plain web links."""

import re
from urllib.parse import quote

from bot.views.post import Line

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~&$]")
_STYLES = {"text": "{}", "heading": "**{}**", "note": "*{}*", "quote": "> {}"}
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])")


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def web_address(url: str) -> str:
    """Empty unless it is http(s). Safe inside quotes and brackets."""
    is_web = url.startswith(("http://", "https://"))
    return quote(printable(url), safe="%/:?&=#~+,;@!$*") if is_web else ""


def markdown_text(text: str) -> str:
    """On one line."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return _BLOCK_START.sub(r"\1\\\2", escaped)


def markdown_link(text: str, url: str) -> str:
    address = web_address(url)
    return f"{markdown_text(text)} [↗]({address})" if address else markdown_text(text)


def markdown_blocks(line: Line) -> list[str]:
    *rows, last = [row for row in line.text.splitlines() if row.strip()] or [""]
    texts = (*map(markdown_text, rows), markdown_link(last, line.url))
    return [_STYLES[line.style].format(text) for text in texts if text]
