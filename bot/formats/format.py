"""What a format is: a state, and pure functions of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from bot.core.events import Cause, Contributed, Ended, Event, Member, Record, Resumed
from bot.core.state import State
from bot.core.steps import Step
from bot.formats import controls

S = TypeVar("S", bound=State)


@dataclass(frozen=True)
class Format(Generic[S]):
    """`hear` and `resume` give the event to log, or raise a `MoothallError` that says why not."""

    begin: Callable[[str, Record], S]
    next_step: Callable[[S], Step | None]
    """Asked only while the discussion is neither paused nor ended."""
    hear: Callable[[S, Contributed, bool], Event]
    """A message, and whether its author may control the discussion."""
    resume: Callable[[S, Member | None, int | None], Resumed]
    """Who asks, and for how many more rounds."""
    end: Callable[[S, Member | None, Cause | None], Ended] = controls.end
    """Who asks, or else why."""
    wrap_up: Callable[[S], Step | None] = lambda state: None
    """The next step once it has ended."""
