"""A statement, with what stands above and below the agent's own words."""

from collections.abc import Sequence
from functools import partial

from bot.core.events import Spoke
from bot.core.state import State
from bot.core.steps import Turn
from bot.formats.rounds.state import DebateState
from bot.views.common import quotes
from bot.views.post import Card, Line, Post
from bot.views.sources import footnotes, grounding_notes
from bot.views.strings import say


def statement_post(state: DebateState, statement: Spoke) -> Post:
    text, speaker = partial(say, state.language), state.preset.persona(statement.speaker)
    lines = [*_head(state, statement.round, statement.answers, statement.searched), Line(statement.text)]
    if statement.grounded_by:
        lines += grounding_notes(state.language, statement.grounded_by)
    else:
        lines += footnotes(state, statement.text, statement.citations)
    if statement.invites:
        lines.append(Line(text("debate.invitation"), "note"))
    card = None
    if statement.reasons or statement.round in state.thinking_rounds:
        card = Card(
            text("debate.reasons"), (Line(statement.reasons or text("debate.no_reasons")),), speaker.colour
        )
    return Post(tuple(lines), speaker, card)


def turn_head(state: State, turn: Turn) -> tuple[Line, ...]:
    """For a statement that is streamed, and so begins before it is whole."""
    assert isinstance(state, DebateState)
    return _head(state, turn.round, turn.answers, bool(state.searches.get((turn.round, turn.speaker.id))))


def _head(state: DebateState, round_number: int, answers: Sequence[int], searched: bool) -> tuple[Line, ...]:
    if not round_number:
        return quotes(state, answers)
    heading = say(
        state.language, "debate.round", round=round_number, focus=state.preset.focus_of(round_number).title
    )
    return (Line(f"{heading} 🔍" if searched else heading, "note"), *quotes(state, answers))
