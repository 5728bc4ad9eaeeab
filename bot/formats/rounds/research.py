"""What a speaker searches for, and which passages a turn is given."""

from collections.abc import Iterable, Sequence

from bot.core.cast import Persona
from bot.core.steps import Turn
from bot.evidence.keywords import keywords, shared_keywords
from bot.evidence.library import Excerpt, Library
from bot.formats.rounds.brief import points_of, statement_to_answer, statements_replied_to
from bot.formats.rounds.reading import Reading, passage_blocks, sections
from bot.formats.rounds.state import DebateState

_TOPIC_WORDS = 5
_FRESH_WORDS = 2
_RECENT_STATEMENTS = 9
_EXCERPT_CHARS = 1800
_MOST_CITED = 6


def search_query(state: DebateState, speaker: Persona) -> str:
    assert state.framed
    words = keywords(state.topic, _TOPIC_WORDS) or keywords(state.framed.motion, _TOPIC_WORDS)
    names = " ".join(point.author.name for point in state.contributions.values() if point.author)
    recent = [
        statement.text for statement in state.statements[-_RECENT_STATEMENTS:] if not statement.grounded_by
    ]
    fresh = shared_keywords(recent, f"{state.topic} {names}", _FRESH_WORDS)
    return " ".join((*words, *fresh, speaker.search_angle)).strip() if words else state.topic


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
    """What a turn is shown of these sources besides the reading. `query` has the motion and any points."""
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
    """For whoever judges or sums up the debate: the reading, and any other passage that was cited lately."""
    cited = library.cited(
        c for statement in state.statements[-_RECENT_STATEMENTS:] for c in statement.citations
    )
    others = _not_in(reading, library, cited)[-_MOST_CITED:]
    return sections(reading.text, "\n".join(passage_blocks(library, others, state.language)))


def _asked_about(state: DebateState, turn: Turn, library: Library) -> list[Excerpt]:
    """A reply such as "Where is that from?" shares no word with the passage that it means."""
    if not any(point.addressee == turn.speaker.id for point in points_of(state, turn)):
        return []
    own = statements_replied_to(state, turn) or [
        s for s in state.statements if s.speaker == turn.speaker.id and s.citations
    ]
    return library.cited(own[-1].citations) if own else []
