"""Delivers a log to its stage: the log is the outbox, and one post is in flight at a time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

from bot.core.discussion import Receipt
from bot.engine.log import Log
from bot.engine.patience import backoff, until_stored
from bot.engine.ports import Clock
from bot.engine.stage import DeliveryDelayed, Stage
from bot.engine.store_port import LogStore

T = TypeVar("T")


class Courier:
    def __init__(
        self, log: Log, stage: Stage, store: LogStore, clock: Clock, is_idle: Callable[[], bool]
    ) -> None:
        self._log = log
        self._stage = stage
        self._store = store
        self._clock = clock
        self._is_idle = is_idle
        self._delivered = log.header.delivered
        # Whoever ran the discussion last may have sent the next post without recording it.
        self._doubtful_through = log.header.last_seq
        self._reading_until = 0.0

    @property
    def behind(self) -> bool:
        return self._delivered < self._log.state.last_seq

    @property
    def reading_seconds_left(self) -> float:
        return max(0.0, self._reading_until - asyncio.get_running_loop().time())

    def trust_undelivered(self) -> None:
        """For a log that has only just been created."""
        self._doubtful_through = 0

    async def deliver(self) -> None:
        """Until nothing is left. Raises `PlaceClosed` or `Lost`."""
        while self.behind:
            seq = self._delivered + 1
            receipts = await self._show(seq)
            state = self._log.state
            if seconds := await self._patiently(
                partial(self._stage.reading_seconds, state, state.record(seq))
            ):
                self._reading_until = asyncio.get_running_loop().time() + seconds
            await self.mark(seq, receipts)
            if receipts and self.behind:
                # No append has shown, since that post set out, that the backlog is still ours to post.
                await self._patiently(self._log.confirm_ours)

    async def mark(self, seq: int, receipts: Sequence[Receipt] = ()) -> None:
        state = self._log.state
        idle = seq == state.last_seq and self._is_idle()
        await self._patiently(partial(self._store.mark_delivered, state.id, seq, receipts, idle))
        self._delivered = seq

    async def _show(self, seq: int) -> Sequence[Receipt]:
        waits = backoff()
        while True:
            try:
                return await self._patiently(partial(self._offer, seq))
            except DeliveryDelayed:
                logging.getLogger(__name__).warning(
                    "Delivery to discussion %s is delayed", self._log.state.id
                )
            await self._clock.sleep(next(waits))
            await self._patiently(self._log.confirm_ours)

    async def _offer(self, seq: int) -> Sequence[Receipt]:
        while True:
            state, doubtful = self._log.state, seq <= self._doubtful_through
            self._doubtful_through = max(self._doubtful_through, seq)
            receipts = await self._stage.show(state, state.record(seq), doubtful)
            # Words erased meanwhile may be in this post, which has no receipt to be revised by yet.
            current = self._log.state
            if not receipts or current is state or current.records[:seq] == state.records[:seq]:
                return receipts

    async def _patiently(self, work: Callable[[], Awaitable[T]]) -> T:
        return await until_stored(work, self._clock, partial(self._stage.signal, self._log.state))
