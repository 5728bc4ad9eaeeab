"""Delivers a log to a front end's output, one post at a time, and stores the receipts."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Protocol, TypeVar

from bot.core.discussion import Place, Receipt
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Record
from bot.core.state import State
from bot.core.steps import Signal
from bot.engine.log import Log
from bot.engine.ports import Clock
from bot.engine.store_port import LogStore
from bot.engine.tasks import backoff, until_stored

T = TypeVar("T")
_LONGEST_WAIT_FOR_CHAT = 20.0
BeforeDelivery = Callable[[Place, State, Record], Awaitable[None]]


class DeliveryDelayed(Exception):
    """The post may or may not have arrived. It will be offered again, as doubtful."""


class PlaceClosed(MoothallError):
    """Nothing can be posted until someone acts: the thread is locked, say."""


class PlaceGone(PlaceClosed):
    """Nothing can ever be posted there again."""


class Output(Protocol):
    @property
    def streams(self) -> bool:
        """Whether it wants `Sentence` signals."""

    @property
    def burst_seconds(self) -> float:
        """How long after a member's message to wait for more, so that they are answered together."""

    async def reading_seconds(self, state: State, record: Record) -> float:
        """How long after this record the next statement should appear."""

    async def show(self, state: State, record: Record, doubtful: bool) -> Sequence[Receipt]:
        """Shows a record, and returns its receipts. Records come one at a time and in order.

        A doubtful one may have been shown already, in part or in words that have since been erased.
        """

    def signal(self, state: State, signal: Signal) -> None: ...

    async def close(self) -> None:
        """Tidies up when the discussion has nothing more to do for now."""


class Outbox:
    def __init__(
        self,
        log: Log,
        output: Output,
        store: LogStore,
        clock: Clock,
        is_idle: Callable[[], bool],
        before_delivery: BeforeDelivery,
    ) -> None:
        self._log = log
        self._output = output
        self._store = store
        self._clock = clock
        self._is_idle = is_idle
        self._before_delivery = before_delivery
        self._delivered = log.header.delivered
        # Whoever ran the discussion last may have sent the next post without recording it.
        self._doubtful_through = log.header.last_seq
        self._reading_until = 0.0
        self._chat_limit = 0.0

    @property
    def behind(self) -> bool:
        return self._delivered < self._log.state.last_seq

    @property
    def reading_seconds_left(self) -> float:
        return max(0.0, self._reading_until - asyncio.get_running_loop().time())

    def trust_undelivered(self) -> None:
        """Treats no undelivered post as doubtful, for a log that has only just been created."""
        self._doubtful_through = 0

    async def deliver(self) -> None:
        """Delivers records until none is left. Raises `PlaceClosed` or `Lost`."""
        while self.behind:
            seq = self._delivered + 1
            receipts = await self._show(seq)
            state = self._log.state
            if seconds := await self._retrying(
                partial(self._output.reading_seconds, state, state.record(seq))
            ):
                self._hold_back(seconds, for_chat=isinstance(state.record(seq).event, Contributed))
            await self.mark(seq, receipts)
            if receipts and self.behind:
                # No append has shown, since that post set out, that the backlog is still ours to post.
                await self._retrying(self._log.confirm_ours)

    async def mark(self, seq: int, receipts: Sequence[Receipt] = ()) -> None:
        state = self._log.state
        idle = seq == state.last_seq and self._is_idle()
        await self._retrying(partial(self._store.mark_delivered, state.id, seq, receipts, idle))
        self._delivered = seq

    def _hold_back(self, seconds: float, for_chat: bool) -> None:
        """Delays the next statement. However long members chat, they delay it only so much."""
        now = asyncio.get_running_loop().time()
        if for_chat:
            self._chat_limit = self._chat_limit or max(now, self._reading_until) + _LONGEST_WAIT_FOR_CHAT
            self._reading_until = min(max(self._reading_until, now + seconds), self._chat_limit)
        else:
            self._reading_until, self._chat_limit = now + seconds, 0.0

    async def _show(self, seq: int) -> Sequence[Receipt]:
        waits = backoff()
        while True:
            try:
                return await self._retrying(partial(self._offer, seq))
            except DeliveryDelayed:
                logging.getLogger(__name__).warning(
                    "Delivery to discussion %s is delayed", self._log.state.id
                )
            await self._clock.sleep(next(waits))
            await self._retrying(self._log.confirm_ours)

    async def _offer(self, seq: int) -> Sequence[Receipt]:
        while True:
            state, doubtful = self._log.state, seq <= self._doubtful_through
            self._doubtful_through = max(self._doubtful_through, seq)
            await self._before_delivery(self._log.header.place, state, state.record(seq))
            receipts = await self._output.show(state, state.record(seq), doubtful)
            # Words erased meanwhile may be in this post, which has no receipt to be revised by yet.
            current = self._log.state
            if not receipts or current is state or current.records[:seq] == state.records[:seq]:
                return receipts

    async def _retrying(self, work: Callable[[], Awaitable[T]]) -> T:
        return await until_stored(work, self._clock, partial(self._output.signal, self._log.state))
