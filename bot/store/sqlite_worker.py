"""A thread with its own SQLite connection.

A whole transaction is one hop to the thread. An async driver hops several times for each statement,
and holds the write lock while it waits for the event loop.
"""

import asyncio
import errno
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from bot.core.errors import StoreError
from bot.store.database import T, Work, to_the_end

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
        return await (to_the_end(future) if may_be_slow else self.watch(future))

    def until(self) -> float:
        """The deadline of a job that is asked for now."""
        if self._closed:
            raise StoreError("store.closed")
        return time.monotonic() + self._deadline

    def start(self, job: Callable[[], None]) -> None:
        """For a job that reports its own outcome."""
        self._thread.submit(job)

    async def watch(self, future: asyncio.Future[T]) -> T:
        # The thread keeps the deadline itself, unless the disk hangs.
        watchdog = asyncio.get_running_loop().call_later(self._deadline + 1, future.cancel)
        try:
            return await to_the_end(future)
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
