"""Text and Markdown files."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.adapters.references.tidy import join_lines
from bot.core.sentences import is_complete
from bot.core.sources import PAGE_BREAK, Document

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(\w[\w-]*:.{0,5000}?)\n---[ \t]*\n", re.S)
_TITLE_FIELD = re.compile(r"^title:[^\S\n]*(.+)", re.M)
_OWN_LINE = re.compile(r"\s*(?:[-*+•]\s|[・|]|\d{1,3}[.)]\s|#{1,6}\s|```)")
# A Japanese footnote has no spaces, so it would pass for a link's definition and be dropped.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("reference")
# CommonMark leaves bold alone between punctuation and a letter, which is where Japanese puts it.
_MISSED_BOLD = re.compile(r"\*\*([^\s*]+)\*\*")
# It also wants an ASCII space after a heading's mark, and a Japanese keyboard types a wide one.
_WIDE_SPACE = re.compile(r"(?<=#)[\xa0\u3000]")
# Editors wrap between these widths. A line outside them ended where its author meant it to.
_WRAP_COLUMNS = range(40, 133)


def read_plain(text: str, name: str) -> Document:
    title = ""
    if name.lower().endswith((".md", ".markdown")):
        title, text = _without_markup(text)
    pages = ("\n".join(_paragraphs(page)) for page in text.split(PAGE_BREAK))
    return Document(title, PAGE_BREAK.join(pages))


def _without_markup(text: str) -> tuple[str, str]:
    """The title, and the words as a reader sees them, since those are what gets quoted."""
    title = ""
    if front := _FRONT_MATTER.match(text):
        field, text = _TITLE_FIELD.search(front[1]), text[front.end() :]
        title = field[1].strip("\"' ") if field else ""
    pages = [_MARKDOWN.parse(page) for page in _WIDE_SPACE.sub(" ", text).split(PAGE_BREAK)]
    headings = (_shown([words]) for tag, words in pairwise(pages[0]) if tag.type == "heading_open")
    return title or next(headings, ""), PAGE_BREAK.join(map(_shown, pages))


def _shown(tokens: list[Token]) -> str:
    parts = []
    for token in tokens:
        match token.type:
            case "list_item_open":
                parts.append(f"{token.info}{token.markup} ")
            case "softbreak" | "hardbreak":
                parts.append("\n")
            case "paragraph_close" | "heading_close":
                parts.append("\n\n")
            case "text":
                parts.append(_MISSED_BOLD.sub(r"\1", token.content))
            case _:
                parts.append(_shown(token.children) if token.children else token.content)
    return "".join(parts)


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
