"""Text and Markdown files."""

import re
import unicodedata
from collections.abc import Iterator

from bot.adapters.references.tidy import join_lines
from bot.core.document import PAGE_BREAK, Document
from bot.core.sentences import is_complete

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(\w[\w-]*:.{0,5000}?)\n---[ \t]*\n", re.S)
_TITLE_FIELD = re.compile(r"^title:[^\S\n]*(.+)", re.M)
_HEADING = re.compile(r"^#{1,6}[^\S\n\f]+(.+)", re.M)
_OWN_LINE = re.compile(r"\s*(?:[-*+•]\s|[・|]|\d{1,3}[.)]\s|#{1,6}\s|```)")
_RULE = re.compile(r"^[ \t]*(?:[-=*_]{3,}|```\w*)[ \t]*$", re.M)
_LINK = re.compile(
    r"!?\[([^\[\]]{0,300})\]\((?:[^()\s]|\([^()\s]{0,100}\)){1,1000}(?: \"[^\"\n]{0,200}\")?\)"
)
_EMPHASIS = re.compile(r"(\*\*|`|(?<![\w*])[*_])(?=\S)([^*_`]{1,300})(?<=\S)\1")
_QUOTE_MARK = re.compile(r"^(?:> ?)+", re.M)
# Editors wrap between these widths. A line outside them ended where its author meant it to.
_WRAP_COLUMNS = range(40, 133)


def read_plain(text: str, name: str) -> Document:
    text = _COLOUR_CODE.sub("", text)
    title = ""
    if name.lower().endswith((".md", ".markdown")):
        title, text = _without_markup(text)
    pages = ("\n".join(_paragraphs(page)) for page in text.split(PAGE_BREAK))
    return Document(title, PAGE_BREAK.join(pages))


def _without_markup(text: str) -> tuple[str, str]:
    """The title, and the words as a reader sees them, since those are what gets quoted."""
    title = None
    if front := _FRONT_MATTER.match(text):
        title, text = _TITLE_FIELD.search(front[1]), text[front.end() :]
    text = _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", _QUOTE_MARK.sub("", text)))
    title = title or _HEADING.search(text[:2000])
    return title[1].strip("\"' #") if title else "", _RULE.sub("", _HEADING.sub("\n\\1\n", text))


def _paragraphs(text: str) -> Iterator[str]:
    lines: list[str] = []
    for line in text.split("\n"):
        if lines and not _continues(lines[-1].rstrip(), line):
            yield join_lines(lines)
            lines = []
        lines.append(line)
    yield join_lines(lines)


def _continues(previous: str, line: str) -> bool:
    if not previous or not line.strip() or _OWN_LINE.match(line) or is_complete(previous):
        return False
    if line.lstrip()[0].islower() and " " in previous:
        return True
    return len(previous) < _WRAP_COLUMNS.stop and _columns(previous) in _WRAP_COLUMNS


def _columns(line: str) -> int:
    if line.isascii():
        return len(line)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)
