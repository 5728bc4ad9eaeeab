"""News of work in progress. Unlike events, signals are not stored, and a front end may ignore them."""

from dataclasses import dataclass

from bot.core.events import Cause
from bot.core.steps import Turn


@dataclass(frozen=True, slots=True)
class Working:
    """A model has been set to work. Members are still reading for `due_in` seconds."""

    due_in: float


@dataclass(frozen=True, slots=True)
class Idle:
    """The model's work is over, one way or another."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """The next checked piece of a statement, with the space before it."""

    turn: Turn
    text: str


@dataclass(frozen=True, slots=True)
class Retracted:
    """The sentences sent so far will not become a statement."""


@dataclass(frozen=True, slots=True)
class Waiting:
    cause: Cause
    seconds: float
    """A rough figure; 0 when there is no telling."""
    detail: Cause | None = None


Signal = Working | Idle | Sentence | Retracted | Waiting
