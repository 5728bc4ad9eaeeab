"""SQLite, with one thread that writes and one that reads, each on its own connection.

A whole transaction is one hop to a thread. An async driver hops several times for each statement,
and holds the write lock while it waits for the event loop.
"""

import asyncio
import errno
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from bot.core.errors import SetupError, StoreError
from bot.store.database import T, Work, bring_up_to_date, is_current, wait_uninterrupted

_PRAGMAS = (
    "secure_delete = ON",
    "synchronous = NORMAL",  # With a write-ahead log, a commit survives the process without an fsync.
    "temp_store = MEMORY",  # No member's text in temporary files.
    "wal_autocheckpoint = 8000",  # Pages: 4 MB.
)
_FAULTS = {
    sqlite3.SQLITE_BUSY: "store.locked",
    sqlite3.SQLITE_LOCKED: "store.locked",
    sqlite3.SQLITE_PROTOCOL: "store.locked",
    sqlite3.SQLITE_FULL: "store.full",
    sqlite3.SQLITE_CORRUPT: "store.damaged",
    sqlite3.SQLITE_NOTADB: "store.damaged",
    sqlite3.SQLITE_CANTOPEN: "store.unwritable",
    sqlite3.SQLITE_READONLY: "store.unwritable",
    sqlite3.SQLITE_PERM: "store.unwritable",
    sqlite3.SQLITE_IOERR: "store.disk",
}


def connect(path: Path, mode: str = "rw") -> Connection:
    def create() -> sqlite3.Connection:
        # The driver would not begin a transaction for reads or schema changes, so we begin our own.
        return sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, timeout=0.05, isolation_level=None)

    return create_engine("sqlite://", creator=create, poolclass=NullPool, hide_parameters=True).connect()


def result_code(error: Exception) -> int:
    return int(getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)) & 0xFF


class SqliteThread:
    """A thread with its own connection, which runs jobs in turn under a deadline."""

    def __init__(self, path: Path, begin: str, deadline: float) -> None:
        self._path = path
        self._begin = begin
        self._deadline = deadline
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._connection: Connection | None = None
        self._closed = False
        self._locked_out = False

    async def run(self, job: Callable[[], T], *, may_be_slow: bool = False) -> T:
        future = asyncio.get_running_loop().run_in_executor(self._thread, self.attempt, job, self.until())
        return await (wait_uninterrupted(future) if may_be_slow else self._watch(future))

    def until(self) -> float:
        """The deadline of a job that is asked for now."""
        if self._closed:
            raise StoreError("store.closed")
        return time.monotonic() + self._deadline

    def start(self, job: Callable[[], None]) -> None:
        """Queue a job that reports its own outcome."""
        self._thread.submit(job)

    def watchdog(self, give_up: Callable[[], object]) -> asyncio.TimerHandle:
        """The thread keeps the deadline itself, unless the disk hangs."""
        return asyncio.get_running_loop().call_later(self._deadline + 1, give_up)

    async def _watch(self, future: asyncio.Future[T]) -> T:
        watchdog = self.watchdog(future.cancel)
        try:
            return await wait_uninterrupted(future)
        finally:
            watchdog.cancel()

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            last = asyncio.get_running_loop().run_in_executor(self._thread, self._disconnect)
            self._thread.shutdown(wait=False)
            await asyncio.wait([last], timeout=self._deadline + 1)

    # The rest runs in the thread.

    def transact(self, work: Work[T]) -> T:
        # Straight to the driver: SQLAlchemy's bookkeeping would cost as much as another statement.
        driver = self._driver()
        driver.execute(self._begin)
        try:
            result = work(self._connected())
            driver.commit()
        except BaseException:
            driver.rollback()
            raise
        return result

    def pragma(self, setting: str) -> Any:
        row = self._driver().execute(f"PRAGMA {setting}").fetchone()
        return row and row[0]

    def attempt(self, job: Callable[[], T], until: float) -> T:
        # A job whose time ran out in the queue is not started, so a backlog fails together.
        failure = StoreError("store.locked" if self._locked_out else "store.timeout")
        while time.monotonic() < until:
            self._locked_out = False
            try:
                return job()
            except (DBAPIError, sqlite3.Error, OSError) as error:
                failure = _explain(error)
            self._locked_out = failure.key == "store.locked"
            if not self._locked_out:
                break
            time.sleep(0.002)
        raise failure  # Out here, it carries no cause that could quote a member's text.

    def _driver(self) -> Any:
        return self._connected().connection.driver_connection

    def _connected(self) -> Connection:
        if self._connection is None:
            self._connection = connect(self._path)
            self._connection.begin()  # Only in SQLAlchemy's books, so that Alembic leaves committing to us.
            try:
                for setting in _PRAGMAS:
                    self.pragma(setting)
            except sqlite3.Error:
                self._disconnect()
                raise
        return self._connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            with suppress(DBAPIError):
                connection.close()


def _explain(error: Exception) -> StoreError:
    if isinstance(error, OSError):
        return StoreError("store.full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "store.unwritable")
    if key := _FAULTS.get(result_code(error)):
        return StoreError(key)
    cause = getattr(error, "orig", error)
    return StoreError("store.failed", code=getattr(cause, "sqlite_errorname", type(cause).__name__))


# The more are writing, the longer they gather. Under load that saves a sixth of the process's CPU time.
_GATHERING_PER_WRITER, _LONGEST_GATHERING = 0.01, 0.05
# Other processes need the lock too, and the first of a batch waits for the last.
_LARGEST_BATCH = 32
PAGE_SIZE = 512  # The smallest, because erasable rows are padded by a page: see `schema`.


class _Uninterrupted(asyncio.Future[T]):
    """A task that is cancelled while it awaits this learns so only once it is done.

    Unlike `wait_uninterrupted`, it needs no second future, and a turn makes several writes.
    """

    def cancel(self, msg: Any = None) -> bool:
        return False


@dataclass(slots=True)
class _Job:
    work: Work[Any]
    until: float
    future: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class _BatchedWriter:
    """Gathers writes that arrive close together, so that they share one commit."""

    def __init__(self, worker: SqliteThread) -> None:
        self._worker = worker
        self._gathered: list[_Job] = []
        self._unanswered = 0
        self._gathering = 0.0

    async def run(self, work: Work[T]) -> T:
        loop, until = asyncio.get_running_loop(), self._worker.until()
        future = _Uninterrupted[T]()
        if not self._gathered:
            loop.call_later(self._gathering, self.flush)
        self._gathered.append(_Job(work, until, future))
        self._unanswered += 1
        try:
            return await future
        finally:
            self._unanswered -= 1

    def flush(self) -> None:
        jobs, self._gathered = self._gathered, []
        # A writer that is alone would wait for company in vain.
        writers = self._unanswered if self._unanswered > 1 else 0
        self._gathering = min(writers * _GATHERING_PER_WRITER, _LONGEST_GATHERING)
        for start in range(0, len(jobs), _LARGEST_BATCH):
            batch = jobs[start : start + _LARGEST_BATCH]
            watchdog = self._worker.watchdog(partial(_give_up, batch))
            batch[-1].future.add_done_callback(partial(_call_off, watchdog))
            self._worker.start(partial(self._commit, batch))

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
        """Try the jobs as one transaction. If any fails, all are rolled back and this returns False."""

        def work(connection: Connection) -> bool:
            for job in jobs:
                if time.monotonic() >= job.until:
                    raise StoreError("store.timeout")
                job.result = job.work(connection)
            return True

        with suppress(Exception):
            return self._worker.transact(work)
        return False


def _give_up(jobs: Sequence[_Job]) -> None:
    for job in jobs:
        if not job.future.done():
            job.future.set_exception(StoreError("store.timeout"))


def _call_off(watchdog: asyncio.TimerHandle, _: object) -> None:
    watchdog.cancel()


def _answer(jobs: Sequence[_Job]) -> None:
    def on_the_loop() -> None:
        for job in jobs:
            if job.future.done():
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
        self._writes = _BatchedWriter(self._writer)

    async def open(self) -> None:
        await self._writer.run(self._prepare, may_be_slow=True)

    async def close(self) -> None:
        await wait_uninterrupted(asyncio.create_task(self._close()))

    async def read(self, work: Work[T]) -> T:
        return await self._reader.run(partial(self._reader.transact, work))

    async def write(self, work: Work[T]) -> T:
        return await self._writes.run(work)

    async def purge(self) -> None:
        await wait_uninterrupted(asyncio.create_task(self._empty_write_ahead_log()))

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
        """Run `is_current` on a separate connection, leaving every file as it was."""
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
