"""What a format can ask the runner to do next, and the signals that report on it.

Unlike events, signals are not stored, and a front end may ignore them.
"""

from dataclasses import dataclass

from bot.core.cast import Persona
from bot.core.causes import Cause
from bot.core.events import Event


class Step:
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: Persona
    round: int
    """The round's number; 0 for an answer out of turn."""
    answers: tuple[int, ...] = ()
    blind: bool = False
    reveals: bool = False
    invites: bool = False
    searches: bool = False


@dataclass(frozen=True, slots=True)
class Speak(Step):
    turns: tuple[Turn, ...]
    """The turns to take. Several are written at the same time, and shown in this order."""


@dataclass(frozen=True, slots=True)
class Together(Step):
    """Parallel steps, each carried out and logged without waiting for the rest. More may join meanwhile."""

    steps: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Announce(Step):
    """Log an event that needs no model."""

    event: Event
    not_before: float = 0
    """The Unix time to wait for. Until then, an input can change the step."""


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
    """The wait's rough length; 0 when there is no telling."""
    detail: Cause | None = None


Signal = Working | Idle | Sentence | Retracted | Waiting
