"""Transactions that are waiting together share one commit, so that a backlog makes each of them cheaper.

Nothing waits for company, and nobody hears of a result before it is committed.
"""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection

from bot.core.errors import StoreError
from bot.store.database import T, Work
from bot.store.sqlite_worker import Worker

# Other processes need the lock too, and the first of a batch waits for the last.
_LARGEST_BATCH = 32


@dataclass(slots=True)
class _Job:
    work: Work[Any]
    until: float
    future: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class Batches:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._waiting: deque[_Job] = deque()

    async def run(self, work: Work[T]) -> T:
        until = self._worker.until()
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Job(work, until, future))
        self._worker.start(self._take_batch)
        return await self._worker.watch(future)

    # The rest runs in the worker's thread.

    def _take_batch(self) -> None:
        jobs = [self._waiting.popleft() for _ in range(min(len(self._waiting), _LARGEST_BATCH))]
        if len(jobs) > 1 and self._commit_together(jobs):
            _answer(jobs)
            return
        for job in jobs:
            try:
                job.result = self._worker.attempt(partial(self._worker.transact, job.work), job.until)
            except Exception as error:
                job.error = error
            _answer([job])

    def _commit_together(self, jobs: Sequence[_Job]) -> bool:
        """If anything fails all is rolled back, and each job then succeeds or fails by itself."""

        def work(connection: Connection) -> bool:
            for job in jobs:
                if time.monotonic() >= job.until:
                    raise StoreError("store.timeout")
                job.result = job.work(connection)
            return True

        with suppress(Exception):
            return self._worker.transact(work)
        return False


def _answer(jobs: Sequence[_Job]) -> None:
    def on_the_loop() -> None:
        for job in jobs:
            if job.future.cancelled():
                continue
            if job.error:
                job.future.set_exception(job.error)
            else:
                job.future.set_result(job.result)

    jobs[0].future.get_loop().call_soon_threadsafe(on_the_loop)
