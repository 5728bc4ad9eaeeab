"""Waiting out trouble that may pass: a lost database, or a front end that does not answer."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

from bot.core.errors import StoreError
from bot.core.events import Cause
from bot.core.signals import Signal, Waiting
from bot.engine.ports import Clock

log = logging.getLogger(__name__)
T = TypeVar("T")


def backoff() -> Iterator[float]:
    seconds = 0.5
    while True:
        yield seconds
        seconds = min(seconds * 2, 30)


async def until_stored(work: Callable[[], Awaitable[T]], clock: Clock, signal: Callable[[Signal], None]) -> T:
    """Nothing can be logged meanwhile, not even a pause, so members are told by a signal."""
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
