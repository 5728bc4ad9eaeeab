"""Cuts a reference into passages: whole sentences, enough of them to be understood alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bot.core.sentences import sentence_spans
from bot.core.sources import PAGE_BREAK

MIN_CHARS = 80
"""A shorter passage takes in the next sentence, so a heading or "She was 78." never stands alone."""
JOINED_CHARS = 300
"""Up to this length, a sentence that leans on the one before it stays with it."""
MAX_CHARS = 500

_LEANS_BACK = re.compile(
    r"(?:He|She|It|They|His|Her|Its|Their|This|That|These|Those|Such|But|However)\b"
    r"|これ|それ|この|その|こう|そう|しかし|だが|ただし|彼"
)
_BREAKS = ("; ", ", ", "、", "，", " ")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    start: int
    """Where `text` begins in the reference."""
    page: int | None
    """Counted from 1; None for a reference without pages."""


def split_passages(text: str) -> list[Passage]:
    """Passages in order. None crosses a page, and only white space lies between them."""
    pages = text.split(PAGE_BREAK)
    passages = []
    offset = 0
    for number, page in enumerate(pages, start=1):
        for start, end in _passage_spans(page):
            passages.append(Passage(page[start:end], offset + start, number if len(pages) > 1 else None))
        offset += len(page) + len(PAGE_BREAK)
    return passages


def _passage_spans(page: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end in _pieces(page):
        if spans and _belongs(page, spans[-1], start, end):
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    if (
        len(spans) > 1
        and spans[-1][1] - spans[-1][0] < MIN_CHARS
        and spans[-1][1] - spans[-2][0] <= MAX_CHARS
    ):
        spans[-2:] = [(spans[-2][0], spans[-1][1])]
    return spans


def _belongs(page: str, passage: tuple[int, int], start: int, end: int) -> bool:
    joined = end - passage[0]
    if passage[1] - passage[0] < MIN_CHARS:
        return joined <= MAX_CHARS
    return joined <= JOINED_CHARS and _LEANS_BACK.match(page, start) is not None


def _pieces(page: str) -> Iterator[tuple[int, int]]:
    """Sentences, with an overlong one cut at a comma or a space."""
    for start, end in sentence_spans(page):
        while end - start > MAX_CHARS:
            window = page[start : start + MAX_CHARS]
            cuts = (window.rfind(mark, MAX_CHARS // 2) + 1 for mark in _BREAKS)
            piece = window[: next((cut for cut in cuts if cut), MAX_CHARS)].rstrip()
            yield start, start + len(piece)
            start += len(piece)
            while page[start].isspace():
                start += 1
        yield start, end
