"""Writes that come at about the same time share one trip to the thread, and one commit.

Those two cost more than the statements do. Nobody hears of a result before it is committed.
"""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection

from bot.core.errors import StoreError
from bot.store.database import T, Work
from bot.store.sqlite_worker import Worker

_GATHERING_SECONDS = 0.02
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
        self._gathered: list[_Job] = []
        self._unanswered = 0
        self._is_busy = False

    async def run(self, work: Work[T]) -> T:
        loop, until = asyncio.get_running_loop(), self._worker.until()
        future: asyncio.Future[T] = loop.create_future()
        if not self._gathered:
            loop.call_later(_GATHERING_SECONDS if self._is_busy else 0, self.flush)
        self._gathered.append(_Job(work, until, future))
        self._unanswered += 1
        try:
            return await self._worker.watch(future)
        finally:
            self._unanswered -= 1

    def flush(self) -> None:
        jobs, self._gathered = self._gathered, []
        # A writer that is alone would wait for company in vain.
        self._is_busy = self._unanswered > 1
        for start in range(0, len(jobs), _LARGEST_BATCH):
            self._worker.start(partial(self._commit, jobs[start : start + _LARGEST_BATCH]))

    # The rest runs in the worker's thread.

    def _commit(self, jobs: Sequence[_Job]) -> None:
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
