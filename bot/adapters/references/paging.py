"""Divides a word processor's text into parts that a person can find: its pages, or else its sections."""

import re

from lxml.html import HtmlElement

from bot.adapters.references.markup import HEADING_MARK, PAGE_MARK, whole_text
from bot.core.language import estimate_tokens
from bot.core.sources import PAGE_BREAK, Document, Pages

# About 4,000 letters, or 950 Japanese characters.
_TOKENS_ON_A_PAGE = 1250
_BLANK_PAGE = re.compile(rf"{PAGE_MARK}(?=[\s{HEADING_MARK}]*\Z)")


def paged_html(tree: HtmlElement, is_laid_out: bool) -> Document:
    for heading in tree.iter("h1", "h2", "h3"):
        heading.text = HEADING_MARK + (heading.text or "")
    return paged(whole_text(tree), is_laid_out)


def paged(text: str, is_laid_out: bool) -> Document:
    """`is_laid_out` says that the file records every page break, and not only those put in by hand."""
    pages = _BLANK_PAGE.sub("", text).replace(HEADING_MARK, "").split(PAGE_MARK)
    if is_laid_out or (len(pages) > 1 and all(estimate_tokens(page) <= _TOKENS_ON_A_PAGE for page in pages)):
        return Document("", PAGE_BREAK.join(pages))
    # A page number would be a guess.
    opening, *sections = text.replace(PAGE_MARK, "").split(HEADING_MARK)
    parts = [part.strip() for part in (opening, *sections) if part.strip()]
    labels = tuple(part.partition("\n")[0] for part in parts)
    if len(parts) < 2:
        return Document("", "".join(parts))
    return Document("", PAGE_BREAK.join(parts), pages=Pages(unit="chapter", labels=labels))
