"""The sources in a debate's prompts: the readings that all share, and the passages for one turn."""

import asyncio
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby, pairwise
from weakref import WeakKeyDictionary, ref

from bot.core.cast import Persona
from bot.core.language import estimate_tokens, shorten
from bot.core.model import ModelInfo
from bot.core.prompts import phrase, quoted
from bot.core.search import Query
from bot.core.sentences import is_complete
from bot.core.sources import PAGE_BREAK, Source
from bot.core.steps import Turn
from bot.engine.caller import Account, Caller
from bot.engine.source_index import SourceIndex
from bot.evidence.keywords import topic_query
from bot.evidence.library import Excerpt, IndexedSource, Library
from bot.evidence.terms import keywords, shared_keywords
from bot.features.debate.brief import points_of, statement_to_answer, statements_replied_to
from bot.features.debate.state import DebateState
from bot.views.sources import place_name

# Kept free for the rules, the debate so far and the reply. A small window gives the reading a quarter.
_OTHER_TOKENS = 4000
_OUTLINE_SHARE, _PASSAGE_SHARE = 0.1, 0.7
_HEADING_LENGTH, _OUTLINE_ENTRY_LENGTH = 80, 60
_FRESH_WORDS = 2
_RECENT_STATEMENTS = 9
_EXCERPT_CHARS = 1800
_MOST_CITED = 6


@dataclass(frozen=True, slots=True)
class Reading:
    text: str = ""
    is_whole: bool = False
    passages: frozenset[Excerpt] = frozenset()
    """The passages that the text holds, unless it is whole."""


# Kept for as long as their first source's index is, so that an answer at rest need not make one again.
_READINGS: WeakKeyDictionary[IndexedSource, dict[Hashable, Reading]] = WeakKeyDictionary()
_READINGS_PER_SOURCE = 8


def reading_budget(model: ModelInfo, language: str, window: int = 0) -> int:
    """The tokens of reading that a prompt may hold. A demonstration model is shown only single sentences."""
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
                *_page_line(library[number].source, page if len(pages) > 1 else None, language),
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
        own = _passage_lines(
            library[number].source, [passage for passage in passages if passage.source == number], language
        )
        blocks.append(_source_block(library, number, (*outline, *own)))
    return Reading("\n".join((phrase(language, "reading.abridged"), *blocks)), passages=frozenset(passages))


def passage_blocks(library: Library, passages: Iterable[Excerpt], language: str) -> list[str]:
    by_source = groupby(sorted(passages, key=lambda passage: passage.source), lambda passage: passage.source)
    return [
        _source_block(library, number, _passage_lines(library[number].source, list(own), language))
        for number, own in by_source
    ]


def system_prompt(state: DebateState) -> str:
    """The system prompt that all a debate's calls share. Readings follow, quoted, in the user message."""
    today = datetime.fromtimestamp(state.records[-1].at, UTC).date()
    return phrase(state.language, "reading.system", today=today.isoformat())


def sections(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def attribute(text: str) -> str:
    return quoted(text).replace('"', "'")


def _characters(library: Library, numbers: Sequence[int], tokens: int) -> float:
    """How many characters make these tokens, in the script of the densest reading."""
    return tokens * min(len(library[n].source.text) / library[n].tokens for n in numbers)


def _source_block(library: Library, number: int, lines: Iterable[str]) -> str:
    source = library[number].source
    date = f' date="{attribute(source.date)}"' if source.date else ""
    return "\n".join(
        (f'<source n="{number}" title="{attribute(shorten(source.title, 200))}"{date}>', *lines, "</source>")
    )


def _page_line(source: Source, page: int | None, language: str) -> list[str]:
    if page and source.pages.unit != "page":
        return [f"({quoted(place_name(language, source, page))})"]
    return [phrase(language, "reading.page", page=page)] if page else []


def _passage_lines(source: Source, passages: Sequence[Excerpt], language: str) -> list[str]:
    lines: list[str] = []
    for page, own in groupby(
        sorted(passages, key=lambda passage: passage.offset), lambda passage: passage.page
    ):
        lines += (*_page_line(source, page, language), *(quoted(passage.text) for passage in own))
    return lines


def _outline(library: Library, number: int, language: str, room: int) -> list[str]:
    """A source's outline: its headings, or else its paragraphs' beginnings, evenly spaced if too many."""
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
                *_page_line(library[number].source, page if len(pages) > 1 else None, language),
            )
        )
        for page, line in chosen
    )
    return [phrase(language, "reading.outline", entries=" | ".join(listed))] if chosen else []


def search_query(state: DebateState, speaker: Persona) -> Query:
    assert state.framed
    topic = next((text for text in (state.topic, state.framed.motion) if keywords(text, 1)), "")
    names = " ".join(point.author.name for point in state.contributions.values() if point.author)
    recent = [
        statement.text for statement in state.statements[-_RECENT_STATEMENTS:] if not statement.grounded_by
    ]
    fresh = shared_keywords(recent, f"{state.topic} {names}", _FRESH_WORDS)
    return topic_query(topic, *fresh, speaker.search_angle) if topic else Query(state.topic)


def motion_query(state: DebateState) -> str:
    assert state.framed
    return " ".join(
        dict.fromkeys((state.framed.motion, state.framed.position_for, state.framed.position_against))
    )


def excerpts_for(
    state: DebateState,
    turn: Turn,
    library: Library,
    numbers: Sequence[int],
    reading: Reading,
    query: str,
    only_new: bool,
) -> list[Excerpt]:
    """The passages that a turn is shown besides the reading. `query` has the motion and any points."""
    if not numbers:
        return []
    latest = statement_to_answer(state, turn)
    query = " ".join((query, turn.speaker.search_angle, latest.text if latest else ""))
    cited = library.cited(c for s in state.statements for c in s.citations) if only_new else []
    readings = [number for number in library.readings if number in numbers]
    own_finds = state.searches.get((turn.round, turn.speaker.id))
    # Searches made before a "new debate" were about something else.
    all_finds = [number for numbers in state.searches.values() for number in numbers]
    found = list(dict.fromkeys((own_finds or ()) if own_finds or turn.blind else all_finds))
    # The members' readings come first, and get two thirds of the room when searches compete for it.
    share = _EXCERPT_CHARS * 2 // 3 if found else _EXCERPT_CHARS
    chosen = library.excerpts(readings, query, share, (*cited, *reading.passages))
    chosen += library.excerpts(found, query, _EXCERPT_CHARS - sum(len(e.text) for e in chosen), cited)
    return list(dict.fromkeys((*_not_in(reading, library, _asked_about(state, turn, library)), *chosen)))


def _not_in(reading: Reading, library: Library, excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    if reading.is_whole:
        return [excerpt for excerpt in excerpts if excerpt.source not in library.readings]
    return [excerpt for excerpt in excerpts if excerpt not in reading.passages]


def sources_for_review(state: DebateState, library: Library, reading: Reading) -> str:
    """The sources for whoever judges or sums up: the reading, and any other passage that was cited lately."""
    cited = library.cited(
        c for statement in state.statements[-_RECENT_STATEMENTS:] for c in statement.citations
    )
    others = _not_in(reading, library, cited)[-_MOST_CITED:]
    return sections(reading.text, "\n".join(passage_blocks(library, others, state.language)))


def _asked_about(state: DebateState, turn: Turn, library: Library) -> list[Excerpt]:
    """The cited passages that a member asks about, since "Where is that from?" shares no word with them."""
    if not any(point.addressee == turn.speaker.id for point in points_of(state, turn)):
        return []
    own = statements_replied_to(state, turn) or [
        s for s in state.statements if s.speaker == turn.speaker.id and s.citations
    ]
    return library.cited(own[-1].citations) if own else []


class Material(SourceIndex):
    """A debate's source index, which also makes and caches the reading for its prompts."""

    memory = ""
    """What the speakers are told of the channel's earlier debates."""

    async def reading(self, state: DebateState, caller: Caller, account: Account, window: int = 0) -> Reading:
        """The reading that all calls to a model share. A smaller `window` is for an overlong prompt."""
        library = await self.library(state.sources)
        budget = reading_budget(caller.info, state.language, window)
        if not (library.readings and budget):
            return Reading()
        is_whole = sum(library[number].tokens for number in library.readings) <= budget
        query = (
            ""
            if is_whole
            else await self.query_for(library, library.readings, [motion_query(state)], caller, account)
        )
        first, *others = (library[number] for number in library.readings)
        key = tuple(library.readings), tuple(map(ref, others)), not is_whole and budget, query, state.language
        made = _READINGS.setdefault(first, {})
        if key not in made:
            if is_whole:
                made[key] = await asyncio.to_thread(whole_reading, library, state.language)
            else:
                made[key] = await asyncio.to_thread(abridged_reading, library, state.language, query, budget)
        reading = made[key]
        while len(made) > _READINGS_PER_SOURCE:
            del made[next(iter(made))]
        return reading

    async def for_review(self, state: DebateState, caller: Caller, account: Account) -> tuple[Library, str]:
        """The library, and the sources as text, for the Evaluator, the judge, the recap and the coach."""
        reading = await self.reading(state, caller, account)
        library = await self.library(state.sources)
        return library, "" if caller.info.small else sources_for_review(state, library, reading)
