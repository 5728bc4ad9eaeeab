"""The members' readings as every prompt of a debate begins with them, so that a server can cache them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby, pairwise

from bot.core.document import PAGE_BREAK
from bot.core.language import estimate_tokens, shorten
from bot.core.model import ModelInfo
from bot.core.sentences import is_complete
from bot.evidence.library import Excerpt, Library
from bot.formats.rounds.state import DebateState
from bot.formats.wording import phrase, quoted

# Kept free for the rules, the debate so far and the reply. A small window gives the reading a quarter.
_OTHER_TOKENS = 4000
_OUTLINE_SHARE, _PASSAGE_SHARE = 0.1, 0.7
_HEADING_LENGTH, _OUTLINE_ENTRY_LENGTH = 80, 60


@dataclass(frozen=True, slots=True)
class Reading:
    text: str = ""
    is_whole: bool = False
    passages: frozenset[Excerpt] = frozenset()
    """Those that the text holds, unless it is whole."""


def reading_budget(model: ModelInfo, language: str, window: int = 0) -> int:
    """In tokens. A demonstration model is only ever shown single sentences."""
    window = window or model.context_tokens
    room = max(window - _OTHER_TOKENS, window // 4)
    return 0 if model.is_guided_in(language) else min(model.reading_tokens, room)


def fits_whole(texts: Iterable[str], budget: int) -> bool:
    return sum(map(estimate_tokens, texts)) <= budget


def whole_reading(library: Library, language: str) -> Reading:
    blocks = []
    for number in library.readings:
        pages = library[number].source.text.split(PAGE_BREAK)
        lines = [
            line
            for page, text in enumerate(pages, 1)
            for line in (
                *_page_line(page if len(pages) > 1 else None, language),
                *map(quoted, text.splitlines()),
            )
        ]
        blocks.append(_source_block(library, number, filter(None, lines)))
    return Reading("\n".join((phrase(language, "reading.whole"), *blocks)) if blocks else "", is_whole=True)


def abridged_reading(library: Library, language: str, query: str, budget: int) -> Reading:
    """Each reading's outline, and the passages that bear most on the query, in their own order."""
    numbers = library.readings
    room = _characters(library, numbers, budget)
    passages = library.excerpts(numbers, query, int(room * _PASSAGE_SHARE), fill=True)
    blocks = []
    for number in numbers:
        outline = _outline(library, number, language, int(room * _OUTLINE_SHARE / len(numbers)))
        own = _passage_lines([passage for passage in passages if passage.source == number], language)
        blocks.append(_source_block(library, number, (*outline, *own)))
    return Reading("\n".join((phrase(language, "reading.abridged"), *blocks)), passages=frozenset(passages))


def passage_blocks(library: Library, passages: Iterable[Excerpt], language: str) -> list[str]:
    by_source = groupby(sorted(passages, key=lambda passage: passage.source), lambda passage: passage.source)
    return [_source_block(library, number, _passage_lines(list(own), language)) for number, own in by_source]


def system_prompt(state: DebateState) -> str:
    """The same for every call of a debate. The readings follow it in the user message, as quoted material."""
    today = datetime.fromtimestamp(state.records[-1].at, UTC).date()
    return phrase(state.language, "reading.system", today=today.isoformat())


def sections(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def attribute(text: str) -> str:
    return quoted(text).replace('"', "'")


def _characters(library: Library, numbers: Sequence[int], tokens: int) -> float:
    """As many as make these tokens, in the script of the densest reading."""
    return tokens * min(len(library[n].source.text) / library[n].tokens for n in numbers)


def _source_block(library: Library, number: int, lines: Iterable[str]) -> str:
    source = library[number].source
    date = f' date="{attribute(source.date)}"' if source.date else ""
    return "\n".join(
        (f'<source n="{number}" title="{attribute(shorten(source.title, 200))}"{date}>', *lines, "</source>")
    )


def _page_line(page: int | None, language: str) -> list[str]:
    return [phrase(language, "reading.page", page=page)] if page else []


def _passage_lines(passages: Sequence[Excerpt], language: str) -> list[str]:
    lines: list[str] = []
    for page, own in groupby(
        sorted(passages, key=lambda passage: passage.offset), lambda passage: passage.page
    ):
        lines += (*_page_line(page, language), *(quoted(passage.text) for passage in own))
    return lines


def _outline(library: Library, number: int, language: str, room: int) -> list[str]:
    """Its headings, or else the beginnings of its paragraphs, evenly spaced if there are too many."""
    pages = library[number].source.text.split(PAGE_BREAK)
    lines = [(page, line) for page, text in enumerate(pages, 1) for line in text.splitlines() if line.strip()]
    headings = [
        (page, line)
        for (page, line), (_, following) in pairwise(lines)
        if len(line) <= _HEADING_LENGTH < len(following)
        and not is_complete(line)
        and any(map(str.isalpha, line))
    ]
    entries, most = headings if len(headings) > 2 else lines, room // _OUTLINE_ENTRY_LENGTH
    chosen = entries if len(entries) <= most else [entries[len(entries) * n // most] for n in range(most)]
    listed = (
        " ".join(
            (
                quoted(shorten(line, _OUTLINE_ENTRY_LENGTH)),
                *_page_line(page if len(pages) > 1 else None, language),
            )
        )
        for page, line in chosen
    )
    return [phrase(language, "reading.outline", entries=" | ".join(listed))] if chosen else []
