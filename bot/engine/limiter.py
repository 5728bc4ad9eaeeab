"""Admits calls to one model: within its requests a minute and its slots, and fairly between servers."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import zip_longest
from typing import Generic, TypeVar

from bot.core.causes import Cause
from bot.core.spending import Reservation, WindowFull
from bot.core.steps import Signal, Waiting
from bot.engine.ports import Clock

T = TypeVar("T")
_WORTH_MENTIONING = 3.0
_FIRST_GUESS_SECONDS = 5.0


class FairQueue(Generic[T]):
    """A queue in which Discord servers take turns. One ticket at a time is at the front."""

    def __init__(self) -> None:
        self._waiting: dict[str, deque[tuple[T, asyncio.Future[None]]]] = {}
        self._front: asyncio.Future[None] | None = None

    @asynccontextmanager
    async def front(self, server: str, ticket: T) -> AsyncIterator[None]:
        called: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(server, deque()).append((ticket, called))
        self._call_next()
        try:
            await called
            yield
        finally:
            line = self._waiting[server]
            line.remove((ticket, called))
            if called is self._front or not line:
                del self._waiting[server]
                if line:
                    self._waiting[server] = line
            if called is self._front:
                self._front = None
            self._call_next()

    def tickets(self) -> Iterator[T]:
        """The waiting tickets, in the order in which they will be served."""
        for entries in zip_longest(*self._waiting.values()):
            yield from (entry[0] for entry in entries if entry)

    def _call_next(self) -> None:
        if self._front is None and self._waiting:
            _, self._front = next(iter(self._waiting.values()))[0]
            # A cancelled one is about to leave, and will then call the next.
            if not self._front.done():
                self._front.set_result(None)


@dataclass(eq=False, slots=True)
class Ticket:
    """A call's place in the queue."""

    discussion: str
    server: str
    signal: Callable[[Signal], None]
    told: bool = False


class Limiter:
    """Admits one model's calls. The sliding window is in the ledger, so it spans processes and restarts."""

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
        """Admits no call for `seconds`, since a used-up quota holds for every debate alike."""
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
