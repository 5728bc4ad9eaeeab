"""What a format can ask the runner to do next."""

from dataclasses import dataclass

from bot.core.cast import Persona
from bot.core.events import Event


class Step:
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: Persona
    round: int
    """0 for an answer out of turn."""
    answers: tuple[int, ...] = ()
    blind: bool = False
    reveals: bool = False
    invites: bool = False
    searches: bool = False


@dataclass(frozen=True, slots=True)
class Speak(Step):
    turns: tuple[Turn, ...]
    """More than one are written at the same time, and shown in this order."""


@dataclass(frozen=True, slots=True)
class Together(Step):
    """Each is carried out, and logged, without waiting for the others. More may join meanwhile."""

    steps: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Announce(Step):
    """Log an event that needs no model."""

    event: Event
    not_before: float = 0
    """Unix time. Until then, an input can change the step."""
