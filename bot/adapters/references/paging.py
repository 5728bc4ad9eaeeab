"""Divides a word processor's text into parts that a person can find: its pages, or else its sections."""

import math
import re

from lxml.html import HtmlElement

from bot.adapters.references.markup import HEADING_MARK, PAGE_MARK, whole_text
from bot.core.language import estimate_tokens
from bot.core.sources import PAGE_BREAK, Document, Pages

BLANK_LINE = "\ufdef"
"""Stands for an empty paragraph, which takes room on its page."""

# A usual page of 11-point type, in points. Better too small than too large.
_PAGE_HEIGHT, _LINE_HEIGHT, _PARAGRAPH_GAP = 650, 14, 10
_TOKENS_ON_A_LINE = 28
_PAGE_NUMBER = re.compile(r"(?:[\W\d_]|page|of|p|ページ|頁)*", re.I)
_BLANK_PAGE = re.compile(rf"{PAGE_MARK}(?=[\s{HEADING_MARK}{BLANK_LINE}]*\Z)")


def is_page_number(line: str) -> bool:
    """Whether a line of a header or a footer says nothing else."""
    return _PAGE_NUMBER.fullmatch(line) is not None


def paged_html(tree: HtmlElement, is_laid_out: bool, spacing: float | None) -> Document:
    for heading in tree.iter("h1", "h2", "h3"):
        heading.text = HEADING_MARK + (heading.text or "")
    return paged(whole_text(tree), is_laid_out, spacing)


def paged(text: str, is_laid_out: bool, spacing: float | None) -> Document:
    """`is_laid_out` says that the file records every page break, and not only those put in by hand.

    `spacing` is that of its lines, or None if pictures make its pages' lengths unknown.
    """
    pages = _BLANK_PAGE.sub("", text).replace(HEADING_MARK, "").split(PAGE_MARK)
    if is_laid_out or (spacing and len(pages) > 1 and all(_fits(page, spacing) for page in pages)):
        return Document("", PAGE_BREAK.join(pages).replace(BLANK_LINE, ""))
    # A page number would be a guess.
    text = text.replace(BLANK_LINE, "")
    opening, *sections = text.replace(PAGE_MARK, "").split(HEADING_MARK)
    parts = [part.strip() for part in (opening, *sections) if part.strip()]
    labels = tuple(part.partition("\n")[0] for part in parts)
    if len(parts) < 2:
        return Document("", "".join(parts))
    return Document("", PAGE_BREAK.join(parts), pages=Pages(unit="chapter", labels=labels))


def _fits(page: str, spacing: float) -> bool:
    paragraphs = [line for line in page.splitlines() if line.strip()]
    lines = sum(max(1, math.ceil(estimate_tokens(line) / _TOKENS_ON_A_LINE)) for line in paragraphs)
    return lines * _LINE_HEIGHT * max(1, spacing) + len(paragraphs) * _PARAGRAPH_GAP <= _PAGE_HEIGHT
