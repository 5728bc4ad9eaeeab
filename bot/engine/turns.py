"""A queue in which servers take turns, however many debates each has waiting."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import zip_longest
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    """One ticket at a time is at the front."""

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
        """In the order in which they will be served."""
        for entries in zip_longest(*self._waiting.values()):
            yield from (entry[0] for entry in entries if entry)

    def _call_next(self) -> None:
        if self._front is None and self._waiting:
            _, self._front = next(iter(self._waiting.values()))[0]
            # A cancelled one is about to leave, and will then call the next.
            if not self._front.done():
                self._front.set_result(None)
