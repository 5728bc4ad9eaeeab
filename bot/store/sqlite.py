"""SQLite, with one thread that writes and one that reads."""

import asyncio
import sqlite3
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from bot.core.errors import SetupError, StoreError
from bot.store.database import T, Work, to_the_end
from bot.store.sqlite_batches import Batches
from bot.store.sqlite_worker import Worker, connect, result_code
from bot.store.versions import bring_up_to_date, is_current

PAGE_SIZE = 512  # The smallest, because erasable rows are padded by a page: see `schema`.


class Sqlite:
    def __init__(self, path: Path, deadline: float) -> None:
        self._path = path.absolute()
        self._deadline = deadline
        self.location = str(self._path)
        self._writer = Worker(self._path, "BEGIN IMMEDIATE", deadline)
        self._reader = Worker(self._path, "BEGIN", deadline)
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
