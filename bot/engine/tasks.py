"""Background work: who owns a task, and waiting out a lost database."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from typing import Any, TypeVar

from bot.core.causes import Cause
from bot.core.errors import StoreError
from bot.core.steps import Signal, Waiting
from bot.engine.ports import Clock

log = logging.getLogger(__name__)
T = TypeVar("T")


async def cancel_and_wait(*tasks: asyncio.Task[Any] | None) -> None:
    others = [task for task in tasks if task and task is not asyncio.current_task()]
    for task in others:
        task.cancel()
    if others:
        await asyncio.wait(others)


class Tasks:
    """Owns background tasks. Unlike a task group, it outlives a failure: one debate must not end the rest."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._closed = False

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Runs the work as a task. After `close`, it is cancelled before it begins."""
        task = asyncio.create_task(work)
        if self._closed:
            task.cancel()
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def close(self) -> None:
        self._closed = True
        while self._running - {asyncio.current_task()}:
            await cancel_and_wait(*self._running)
            self._running = {task for task in self._running if not task.done()}

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and task.exception():
            log.error("A background task failed", exc_info=task.exception())


def backoff() -> Iterator[float]:
    seconds = 0.5
    while True:
        yield seconds
        seconds = min(seconds * 2, 30)


async def until_stored(work: Callable[[], Awaitable[T]], clock: Clock, signal: Callable[[Signal], None]) -> T:
    """Retries `work` until the database is back. Even a pause cannot be logged, so a signal tells members."""
    waits, told = backoff(), False
    while True:
        try:
            return await work()
        except StoreError as error:
            if not told:
                log.error("The database cannot be used (%s); waiting for it", error.key)
                signal(Waiting(Cause(key="waits.store"), 0, Cause.of(error)))
                told = True
        await clock.sleep(next(waits))
