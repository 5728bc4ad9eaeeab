"""Keeps within the two limits that Discord's headers do not announce. discord.py follows the others."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import aiohttp
from discord.webhook.async_ import AsyncDeferredLock

_REQUESTS_A_SECOND = 50


class OverallLimit:
    """Lets requests through in order, and within the bot's limit for a second.

    A request keeps its place until a second after its reply, since nobody knows when Discord counted it.
    """

    def __init__(self, share: float) -> None:
        """`share` is the part of the bot's shards that this process runs."""
        self._places = asyncio.Semaphore(max(1, int(_REQUESTS_A_SECOND * share)))

    async def enter(self) -> None:
        await self._places.acquire()

    def leave(self) -> None:
        asyncio.get_running_loop().call_later(1, self._places.release)

    def as_trace(self) -> aiohttp.TraceConfig:
        """The one hook that discord.py offers into its own session."""

        async def enter(session: object, context: Any, request: aiohttp.TraceRequestStartParams) -> None:
            # Answers to interactions carry no token, are exempt, and must never queue.
            context.counts = "Authorization" in request.headers
            if context.counts:
                await self.enter()

        async def leave(session: object, context: Any, outcome: object) -> None:
            if context.counts:
                self.leave()

        trace = aiohttp.TraceConfig()
        trace.on_request_start.append(enter)
        trace.on_request_end.append(leave)
        trace.on_request_exception.append(leave)
        return trace


class ChannelLimit:
    """Shares a channel's webhook posts among its threads, in the order in which they ask.

    The limit is reported but not documented. So posts past it go one at a time, and only once Discord has
    refused one, in any channel, do they wait for it.
    """

    posts, seconds = 30, 60.0

    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self._ended: deque[float] = deque(maxlen=self.posts)
        self._in_flight = 0

    @asynccontextmanager
    async def turn(self, is_confirmed: Callable[[], bool]) -> AsyncIterator[None]:
        async with AsyncExitStack() as at_the_front:
            await at_the_front.enter_async_context(self._queue)
            # A post past the limit must not overtake those within it, or they would all be refused.
            while self._is_full() and (self._in_flight or is_confirmed()):
                is_timed = self._ended and is_confirmed()
                await asyncio.sleep(self._ended[0] + self.seconds - time.monotonic() if is_timed else 0.1)
            if not self._is_full():
                await at_the_front.aclose()
            self._in_flight += 1
            try:
                yield
            finally:
                self._in_flight -= 1
                self._ended.append(time.monotonic())

    def _is_full(self) -> bool:
        while self._ended and self._ended[0] + self.seconds <= time.monotonic():
            self._ended.popleft()
        return len(self._ended) + self._in_flight >= self.posts


def mend_webhook_locks() -> None:
    """discord.py sleeps out a webhook's limit before it unlocks, so a cancelled post locks it for good."""

    async def release(self: AsyncDeferredLock, *exception: object) -> None:
        if self.delta:
            asyncio.get_running_loop().call_later(self.delta, self.lock.release)
        else:
            self.lock.release()

    AsyncDeferredLock.__aexit__ = release  # type: ignore[assignment, method-assign]
