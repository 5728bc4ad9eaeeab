"""What SQLite and PostgreSQL share: transactions that do not block the event loop, and the version check."""

import asyncio
import zlib
from collections.abc import Callable
from typing import Protocol, TypeVar

from sqlalchemy import BigInteger, Connection, Table, TextClause, bindparam, func, inspect, select, text

from bot.core.errors import SetupError, StoreError
from bot.store.schema import VERSION_TABLE, metadata

T = TypeVar("T")
Work = Callable[[Connection], T]
REVISIONS = ("0001", "0002")
"""Every file in `migrations/versions`, oldest first."""
_ADVISORY_LOCK = select(func.pg_advisory_xact_lock(bindparam("key", type_=BigInteger)))


def replace_into(table: Table) -> TextClause:
    names = table.c.keys()
    key = table.primary_key.columns.keys()
    changes = ", ".join(f"{name} = excluded.{name}" for name in names if name not in key)
    return text(
        f"INSERT INTO {table.name} ({', '.join(names)}) VALUES (:{', :'.join(names)}) "
        f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {changes}"
    ).bindparams(*(bindparam(column.name, type_=column.type) for column in table.c))


class Database(Protocol):
    location: str

    async def open(self) -> None: ...

    async def close(self) -> None: ...

    async def read(self, work: Work[T]) -> T:
        """Run `work` as one transaction, which sees one snapshot."""

    async def write(self, work: Work[T]) -> T:
        """Run `work` as one transaction, which an error rolls back. It may be rerun, but commits once."""

    async def purge(self) -> None: ...


def take_lock(connection: Connection, name: str) -> None:
    """Keep other writers that ask for `name` waiting until this one ends. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(_ADVISORY_LOCK, {"key": zlib.crc32(f"moothall {name}".encode(errors="replace"))})


async def wait_uninterrupted(future: asyncio.Future[T]) -> T:
    """Put off the caller's cancellation until `future` is done, so that no transaction outlives its caller.

    Cancelling `future` itself means that its time is up.
    """
    cancellation = None
    while not future.done():
        try:
            await asyncio.wait([future])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation is not None:
        if not future.cancelled():
            future.exception()  # Or asyncio would log it as never retrieved.
        raise cancellation
    if future.cancelled():
        raise StoreError("store.timeout")
    return future.result()


def is_current(connection: Connection, location: str) -> bool:
    """Whether the database has the latest tables. It only reads, and spares Alembic's slow import.

    Raises `SetupError` for a database that must be left alone.
    """
    inspector = inspect(connection)
    tables = set(inspector.get_table_names())
    if VERSION_TABLE in tables:
        revision = str(connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")))
        if revision not in REVISIONS:
            raise SetupError("store.newer_database", location=location)
        return revision == REVISIONS[-1]
    # Hosting providers put tables of their own into a new PostgreSQL database.
    if tables if connection.dialect.name == "sqlite" else tables & set(metadata.tables):
        raise SetupError("store.foreign", location=location)
    return False


def bring_up_to_date(connection: Connection, location: str) -> None:
    """Run the missing migrations. It blocks, and needs a write transaction."""
    take_lock(connection, "migration")
    if not is_current(connection, location):  # Another process may have got there first.
        from bot.store.migrations import upgrade

        upgrade(connection)
