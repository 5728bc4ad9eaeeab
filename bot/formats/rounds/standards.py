"""What one turn's statement is held to."""

from collections.abc import Sequence

from bot.core.events import Spoke
from bot.core.steps import Turn
from bot.evidence.library import Excerpt, Library
from bot.evidence.marks import without_marks
from bot.evidence.review import Reviewer
from bot.formats.rounds.brief import name_of, points_of, visible_statements
from bot.formats.rounds.gate import Standards
from bot.formats.rounds.repetition import Said
from bot.formats.rounds.state import DebateState

_RECENT_POINTS = 10
_RECENT_STATEMENTS = 12


def standards_for(
    state: DebateState, turn: Turn, library: Library, shown: Sequence[Excerpt], said: Said
) -> Standards:
    assert state.framed
    answered = points_of(state, turn)
    points = (*state.points[-_RECENT_POINTS:], *answered)
    framing = (state.topic, state.framed.motion, state.framed.position_for, state.framed.position_against)
    given = "\n".join((*framing, *state.orders, *(f"{name_of(point)} {point.text}" for point in points)))
    recent = visible_statements(state, turn)[-_RECENT_STATEMENTS:]
    # A rebuttal may repeat the figure that it answers.
    cited = library.cited(citation for statement in reversed(recent) for citation in statement.citations)
    return Standards(
        language=state.language,
        max_length=state.preset.max_length,
        speaker=turn.speaker.name,
        other_agents=tuple(other.name for other in state.preset.cast if other.id != turn.speaker.id),
        members=tuple(sorted({name_of(point) for point in points} - {""})),
        said=said,
        reviewer=Reviewer(library, (*shown, *cited), given, "\n".join(map(_own_words, recent))),
        marks_unsourced=state.preset.unsourced_figures == "mark",
        answering=tuple(map(name_of, answered)),
    )


def _own_words(statement: Spoke) -> str:
    """A false quotation does not lose its mark by being repeated."""
    text = without_marks(statement.text)
    for citation in statement.citations:
        if citation.result == "not_found" and citation.quote:
            text = text.replace(citation.quote, "\n")
    return text
