"""Stores discussions, spending and small settings, in SQLite or PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bot.core.errors import SetupError
from bot.engine.store_port import Store
from bot.store.catalogue import SqlCatalogue, SqlExchanges
from bot.store.database import Database
from bot.store.key_values import SqlKeyValues
from bot.store.ledger import SqlLedger
from bot.store.log import SqlLog
from bot.store.postgres_url import parse_url
from bot.store.sqlite import Sqlite

DEADLINE = 10.0


@asynccontextmanager
async def open_store(url: str, home: Path, *, deadline: float = DEADLINE) -> AsyncIterator[Store]:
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
        yield Store(
            log=SqlLog(database),
            catalogue=SqlCatalogue(database),
            exchanges=SqlExchanges(database),
            ledger=SqlLedger(database),
            key_values=SqlKeyValues(database),
            database=database,
        )
    finally:
        await database.close()


def _postgres(url: str, deadline: float) -> Database:
    address = parse_url(url)
    try:
        from bot.store.postgres import Postgres
    except ModuleNotFoundError:
        raise SetupError("store.no_driver") from None
    return Postgres(address, deadline)
