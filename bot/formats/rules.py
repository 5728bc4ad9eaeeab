"""Every format, by the name in its opening event."""

from collections.abc import Sequence
from typing import Any

from bot.core.events import Opening, Record
from bot.core.state import State
from bot.core.steps import Step
from bot.formats.format import Format
from bot.formats.inquiry.format import INQUIRY
from bot.formats.research.flow import RESEARCH
from bot.formats.rounds.format import ROUNDS

FORMATS: dict[str, Format[Any]] = {"rounds": ROUNDS, "inquiry": INQUIRY, "research": RESEARCH}


def format_of(state: State) -> Format[State]:
    return FORMATS[state.opened.format]


def fold(discussion: str, records: Sequence[Record]) -> State:
    first, *rest = records
    assert isinstance(first.event, Opening)
    state: State = FORMATS[first.event.format].begin(discussion, first)
    for record in rest:
        state.apply(record)
    return state


def next_step(state: State) -> Step | None:
    if state.paused:
        return None
    return format_of(state).wrap_up(state) if state.ended else format_of(state).next_step(state)
