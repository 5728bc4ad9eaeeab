"""The port through which a front end shows one discussion."""

from collections.abc import Sequence
from typing import Protocol

from bot.core.discussion import Receipt
from bot.core.errors import MoothallError
from bot.core.events import Record
from bot.core.signals import Signal
from bot.core.state import State


class DeliveryDelayed(Exception):
    """The post may or may not have arrived. It will be offered again, as doubtful."""


class PlaceClosed(MoothallError):
    """Nothing can be posted until someone acts: the thread is locked, say."""


class PlaceGone(PlaceClosed):
    """Nothing can ever be posted there again."""


class Stage(Protocol):
    @property
    def streams(self) -> bool:
        """Whether it wants `Sentence` signals."""

    @property
    def burst_seconds(self) -> float:
        """How long after a member's message to wait for more, so that they are answered together."""

    async def reading_seconds(self, state: State, record: Record) -> float:
        """How long after this record the next statement should appear."""

    async def show(self, state: State, record: Record, doubtful: bool) -> Sequence[Receipt]:
        """Records come one at a time and in order.

        A doubtful one may have been shown already, in part or in words that have since been erased.
        """

    def signal(self, state: State, signal: Signal) -> None: ...

    async def close(self) -> None:
        """The discussion has nothing more to do for now."""
