"""Whoever carries out a format's steps."""

from collections.abc import Sequence
from typing import Protocol, TypeVar, runtime_checkable

from bot.core.events import Event
from bot.core.state import State
from bot.core.steps import Step
from bot.engine.caller import Account

S = TypeVar("S", bound=State, contravariant=True)


class Performer(Protocol[S]):
    """One for each live discussion. It may cache, but all that matters must be in the log."""

    async def perform(self, state: S, step: Step, account: Account, streams: bool) -> Sequence[Event]:
        """At least one event. A `MoothallError` pauses the discussion with that cause."""


@runtime_checkable
class Closing(Protocol[S]):
    """A performer that holds something, such as a process."""

    async def close(self, state: S) -> None:
        """The discussion has nothing more to do for now."""
