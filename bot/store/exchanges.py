"""Where each reply in a chat left its discussion."""

from collections.abc import Collection
from dataclasses import asdict, fields

from sqlalchemy import Connection, select

from bot.core.discussion import Exchange
from bot.store.database import Database
from bot.store.schema import discussions, exchanges

_ALL = select(*(exchanges.c[field.name] for field in fields(Exchange)))


class SqlExchanges:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, ids: Collection[str]) -> dict[str, Exchange]:
        query = _ALL.where(exchanges.c.id.in_(list(ids)))
        return await self._database.read(
            lambda connection: {row[0]: Exchange(*row) for row in connection.execute(query)}
        )

    async def save(self, exchange: Exchange) -> None:
        holder = select(discussions.c.id).where(discussions.c.id == exchange.discussion).with_for_update()

        def work(connection: Connection) -> None:
            if connection.scalar(holder):
                connection.execute(exchanges.delete().where(exchanges.c.id == exchange.id))
                connection.execute(exchanges.insert(), asdict(exchange))

        await self._database.write(work)
