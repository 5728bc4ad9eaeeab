"""Admits calls to one model: within its requests a minute and its slots, and fairly between servers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.core.events import Cause
from bot.core.signals import Signal, Waiting
from bot.core.spending import Reservation, WindowFull
from bot.engine.ports import Clock
from bot.engine.turns import FairQueue

_WORTH_MENTIONING = 3.0
_FIRST_GUESS_SECONDS = 5.0


@dataclass(eq=False, slots=True)
class Ticket:
    discussion: str
    server: str
    signal: Callable[[Signal], None]
    told: bool = False


class Limiter:
    """The sliding window itself is in the ledger, so that processes share it and restarts remember it."""

    def __init__(self, clock: Clock, per_minute: int, slots: int) -> None:
        self.per_minute = per_minute
        self._clock = clock
        self._slots = slots
        self._queue: FairQueue[Ticket] = FairQueue()
        self._active: list[Ticket] = []
        self._slot_freed = asyncio.Event()
        self._opens_at = 0.0
        self._call_seconds = _FIRST_GUESS_SECONDS

    def hold_back(self, seconds: float) -> None:
        """The provider says that its quota is used up, which holds for every debate alike."""
        self._opens_at = max(self._opens_at, self._clock.now() + seconds)

    @asynccontextmanager
    async def admitted(
        self, ticket: Ticket, reserve: Callable[[], Awaitable[Reservation | WindowFull]]
    ) -> AsyncIterator[Reservation]:
        if self.per_minute or self._slots or self._opens_at > self._clock.now():
            # Runs once this ticket has its place in the queue.
            asyncio.get_running_loop().call_soon(self._tell_waiters)
            async with self._queue.front(ticket.server, ticket):
                reservation = await self._wait_for(reserve)
        else:
            reservation = await self._wait_for(reserve)
        self._active.append(ticket)
        started = self._clock.now()
        try:
            yield reservation
        finally:
            self._call_seconds += (self._clock.now() - started - self._call_seconds) / 4
            self._active.remove(ticket)
            self._slot_freed.set()

    async def _wait_for(self, reserve: Callable[[], Awaitable[Reservation | WindowFull]]) -> Reservation:
        while self._slots and len(self._active) >= self._slots:
            self._slot_freed.clear()
            await self._slot_freed.wait()
        while True:
            while (seconds := self._opens_at - self._clock.now()) > 0:
                self._tell_waiters()
                await self._clock.sleep(seconds)
            answer = await reserve()
            if isinstance(answer, Reservation):
                return answer
            self.hold_back(answer.seconds)

    def _tell_waiters(self) -> None:
        closed_for = self._opens_at - self._clock.now()
        discussions = {ticket.discussion for ticket in self._active}
        for ahead, ticket in enumerate(self._queue.tickets()):
            discussions.add(ticket.discussion)
            if closed_for > 0:
                key, seconds = "waits.rate", closed_for + ahead * 60 / (self.per_minute or 60)
            elif self._slots and len(discussions) > 1:
                calls_first = ahead + len(self._active) - self._slots + 1
                key, seconds = "waits.busy", calls_first * self._call_seconds / self._slots
            else:
                continue
            if not ticket.told and seconds >= _WORTH_MENTIONING:
                ticket.told = True
                ticket.signal(Waiting(Cause(key=key), seconds))
