"""What a speaker is given for one turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.events import Contributed, Spoke
from bot.core.model import ModelRequest
from bot.core.state import State
from bot.core.steps import Turn


@dataclass(frozen=True, slots=True)
class Excerpt:
    source: int
    """The reference's number, from 1."""
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Brief:
    requests: tuple[ModelRequest, ...]
    """Their replies, one after another, make the statement."""
    material: str
    """What was at hand, other than agents' words: only its figures may be given."""


def points_of(state: State, turn: Turn) -> list[Contributed]:
    return [state.contributions[seq] for seq in turn.answers]


def name_of(point: Contributed) -> str:
    return point.author.name if point.author else ""


def visible_statements(state: State, turn: Turn) -> Sequence[Spoke]:
    return () if turn.blind else state.statements


def statement_to_answer(state: State, turn: Turn) -> Spoke | None:
    """The latest from another debater; for the chair, from anyone else."""
    chairs = {speaker.id for speaker in state.preset.speakers if speaker.role == "chair"}
    ignored = chairs | {turn.speaker.id}
    return next((s for s in reversed(visible_statements(state, turn)) if s.speaker not in ignored), None)


def passage_query(state: State, turn: Turn) -> str:
    """The words by which this turn's passages are chosen."""
    assert state.framed
    latest = statement_to_answer(state, turn)
    points = (point.text for point in points_of(state, turn))
    return " ".join((state.framed.motion, *points, latest.text if latest else ""))
