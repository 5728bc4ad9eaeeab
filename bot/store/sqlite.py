"""SQLite, with one thread that writes and one that reads."""

import asyncio
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from bot.core.errors import SetupError, StoreError
from bot.store.database import T, Work, to_the_end
from bot.store.sqlite_worker import SqliteThread, connect, result_code
from bot.store.versions import bring_up_to_date, is_current

_GATHERING_SECONDS = 0.02
# Other processes need the lock too, and the first of a batch waits for the last.
_LARGEST_BATCH = 32
PAGE_SIZE = 512  # The smallest, because erasable rows are padded by a page: see `schema`.


@dataclass(slots=True)
class _Job:
    work: Work[Any]
    until: float
    future: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class Batches:
    def __init__(self, worker: SqliteThread) -> None:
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


class Sqlite:
    def __init__(self, path: Path, deadline: float) -> None:
        self._path = path.absolute()
        self._deadline = deadline
        self.location = str(self._path)
        self._writer = SqliteThread(self._path, "BEGIN IMMEDIATE", deadline)
        self._reader = SqliteThread(self._path, "BEGIN", deadline)
        self._writes = Batches(self._writer)

    async def open(self) -> None:
        await self._writer.run(self._prepare, may_be_slow=True)

    async def close(self) -> None:
        await to_the_end(asyncio.create_task(self._close()))

    async def read(self, work: Work[T]) -> T:
        return await self._reader.run(partial(self._reader.transact, work))

    async def write(self, work: Work[T]) -> T:
        return await self._writes.run(work)

    async def purge(self) -> None:
        await to_the_end(asyncio.create_task(self._empty_write_ahead_log()))

    async def _empty_write_ahead_log(self) -> None:
        # A long reader, such as a backup, holds this up. Waiting here lets other writes pass meanwhile.
        until = time.monotonic() + self._deadline
        while await self._writer.run(partial(self._writer.pragma, "wal_checkpoint(TRUNCATE)")):
            if time.monotonic() > until:
                raise StoreError("store.locked")
            await asyncio.sleep(0.1)

    async def _close(self) -> None:
        await self._reader.close()
        self._writes.flush()
        await self._writer.close()

    def _prepare(self) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise SetupError("store.old_sqlite", found=sqlite3.sqlite_version)
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(mode=0o600)  # SQLite gives its other files the same mode.
        current = self._examine()
        self._writer.pragma(f"page_size = {PAGE_SIZE}")
        self._writer.pragma("journal_mode = WAL")
        if not current:
            self._writer.transact(partial(bring_up_to_date, location=self.location))

    def _examine(self) -> bool:
        """`is_current`, leaving every file as it was."""
        if self._path.stat().st_size == 1:  # SQLite would take it for an empty database.
            raise SetupError("store.foreign", location=self.location)
        # Closing a writable connection folds a log into the file; a read-only one leaves a new log behind.
        mode = "ro" if Path(f"{self._path}-wal").exists() else "rw"
        try:
            with closing(connect(self._path, mode)) as connection:
                connection.exec_driver_sql("BEGIN")
                return is_current(connection, self.location)
        except Exception as error:
            if result_code(error) != sqlite3.SQLITE_NOTADB:
                raise
        raise SetupError("store.foreign", location=self.location)
