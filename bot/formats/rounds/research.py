"""What a speaker searches for, and which passages a turn is given."""

from bot.core.cast import Persona
from bot.core.steps import Turn
from bot.evidence.keywords import keywords, shared_keywords
from bot.evidence.library import Excerpt, Library
from bot.formats.rounds.brief import points_of, statement_to_answer, statements_replied_to
from bot.formats.rounds.state import DebateState

_TOPIC_WORDS = 5
_FRESH_WORDS = 2
_RECENT_STATEMENTS = 9


def search_query(state: DebateState, speaker: Persona) -> str:
    assert state.framed
    words = keywords(state.topic, _TOPIC_WORDS) or keywords(state.framed.motion, _TOPIC_WORDS)
    names = " ".join(point.author.name for point in state.contributions.values() if point.author)
    recent = [
        statement.text for statement in state.statements[-_RECENT_STATEMENTS:] if not statement.grounded_by
    ]
    fresh = shared_keywords(recent, f"{state.topic} {names}", _FRESH_WORDS)
    return " ".join((*words, *fresh, speaker.search_angle)).strip() if words else state.topic


def excerpts_for(
    state: DebateState, turn: Turn, library: Library, budget_chars: int, only_new: bool
) -> list[Excerpt]:
    """The members' readings come first, and get two thirds of the room when searches compete for it."""
    assert state.framed
    if not library.numbers:
        return []
    latest, points = statement_to_answer(state, turn), points_of(state, turn)
    words = (state.framed.motion, turn.speaker.search_angle, *(point.text for point in points))
    query = " ".join((*words, latest.text if latest else ""))
    cited = [citation for s in state.statements for citation in s.citations] if only_new else []
    readings = library.readings
    own_finds = state.searches.get((turn.round, turn.speaker.id))
    # Searches made before a "new debate" were about something else.
    all_finds = [number for numbers in state.searches.values() for number in numbers]
    found = list(dict.fromkeys((own_finds or ()) if own_finds or turn.blind else all_finds))
    chosen = library.excerpts(readings, query, budget_chars * 2 // 3 if found else budget_chars, cited)
    room = budget_chars - sum(len(excerpt.text) for excerpt in chosen)
    chosen += library.excerpts(found, query, room, cited)
    return list(dict.fromkeys((*_asked_about(state, turn, library), *chosen)))


def _asked_about(state: DebateState, turn: Turn, library: Library) -> list[Excerpt]:
    """A reply such as "Where is that from?" shares no word with the passage that it means."""
    if not any(point.addressee == turn.speaker.id for point in points_of(state, turn)):
        return []
    own = statements_replied_to(state, turn) or [
        s for s in state.statements if s.speaker == turn.speaker.id and s.citations
    ]
    return library.cited(own[-1].citations) if own else []
