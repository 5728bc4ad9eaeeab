"""What both databases offer: running a plain function as one transaction, without blocking the event loop."""

import asyncio
import zlib
from collections.abc import Callable
from typing import Protocol, TypeVar

from sqlalchemy import BigInteger, Connection, Table, TextClause, bindparam, func, select, text

from bot.core.errors import StoreError

T = TypeVar("T")
Work = Callable[[Connection], T]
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
        """`work` sees one snapshot."""

    async def write(self, work: Work[T]) -> T:
        """Whatever `work` raises rolls it back. It may be run more than once, but takes effect only once."""

    async def purge(self) -> None: ...


def take_turn(connection: Connection, name: str) -> None:
    """Keep other writers that ask for `name` waiting until this one ends. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(_ADVISORY_LOCK, {"key": zlib.crc32(f"moothall {name}".encode(errors="replace"))})


async def to_the_end(future: asyncio.Future[T]) -> T:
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
