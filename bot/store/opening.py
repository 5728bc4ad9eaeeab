"""Chooses the database and puts the store together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bot.core.errors import SetupError
from bot.store.catalogue import SqlCatalogue
from bot.store.database import Database
from bot.store.exchanges import SqlExchanges
from bot.store.key_values import SqlKeyValues
from bot.store.ledger import SqlLedger
from bot.store.log import SqlLog
from bot.store.postgres_url import parse_url
from bot.store.sqlite import Sqlite
from bot.store.versions import stored_revision

DEADLINE = 10.0


class SqlStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.location = database.location
        self.log = SqlLog(database)
        self.catalogue = SqlCatalogue(database)
        self.exchanges = SqlExchanges(database)
        self.ledger = SqlLedger(database)
        self.memory = SqlKeyValues(database)

    async def ping(self) -> None:
        """Raise `StoreError` unless the database answers."""
        await self.database.read(stored_revision)


@asynccontextmanager
async def open_store(url: str, home: Path, *, deadline: float = DEADLINE) -> AsyncIterator[SqlStore]:
    """PostgreSQL at `url`, or SQLite in `home` if it is empty. No call takes much over `deadline` seconds.

    Raises `SetupError` for a database that can never be used, `StoreError` for one that cannot be used now.
    """
    database: Database
    if url.strip():
        database = await asyncio.to_thread(_postgres, url.strip(), deadline)
    else:
        database = Sqlite(home / "moothall.db", deadline)
    try:
        await database.open()
        yield SqlStore(database)
    finally:
        await database.close()


def _postgres(url: str, deadline: float) -> Database:
    address = parse_url(url)
    try:
        from bot.store.postgres import Postgres
    except ModuleNotFoundError:
        raise SetupError("store.no_driver") from None
    return Postgres(address, deadline)
