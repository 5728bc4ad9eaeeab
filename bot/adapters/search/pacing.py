"""Keeps the calls to one service within its limits."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.engine.ports import Clock

FIRST_REST = 30
LONGEST_OWN_REST = 3600
LONGEST_ASKED_REST = 86_400
# The service counts arrivals, which can lie closer together than departures.
_MARGIN = 0.1


@dataclass(frozen=True, slots=True)
class Rate:
    calls: int
    seconds: float
    at_once: int


class NoTurn(Exception):
    """The call could not start in time within the service's limits."""


class LoopClock(Clock):
    """The event loop's clock, which changes to the time of day do not move."""

    def now(self) -> float:
        return asyncio.get_running_loop().time()


class Pacer:
    def __init__(self, rate: Rate, clock: Clock) -> None:
        self._rate = rate
        self._clock = clock
        self._slots = asyncio.Semaphore(rate.at_once)
        self._starts: deque[float] = deque(maxlen=rate.calls)
        self._resting_until = float("-inf")
        self._next_rest = FIRST_REST

    @asynccontextmanager
    async def turn(self, within: float) -> AsyncIterator[None]:
        """Waits until a call may start. Raises `NoTurn` as soon as that would take over `within` seconds."""
        latest = self._clock.now() + within
        self._wait_needed(latest)
        try:
            async with asyncio.timeout(within):
                await self._slots.acquire()
        except TimeoutError:
            raise NoTurn from None
        try:
            while (wait := self._wait_needed(latest)) > 0:
                await self._clock.sleep(wait)
            self._starts.append(self._clock.now())
            yield
        finally:
            self._slots.release()

    def rest(self, seconds: float | None) -> None:
        """Pauses all calls. Without a time from the service, each pause in a row is twice as long."""
        now = self._clock.now()
        if seconds is None:
            if now < self._resting_until:
                return
            seconds, self._next_rest = self._next_rest, min(self._next_rest * 2, LONGEST_OWN_REST)
        self._resting_until = max(self._resting_until, now + min(seconds, LONGEST_ASKED_REST))

    def succeeded(self) -> None:
        self._next_rest = FIRST_REST

    def _wait_needed(self, latest: float) -> float:
        ready = self._resting_until
        if len(self._starts) == self._rate.calls:
            ready = max(ready, self._starts[0] + self._rate.seconds + _MARGIN)
        if ready > latest:
            raise NoTurn
        return ready - self._clock.now()
