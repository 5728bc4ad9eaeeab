"""Small values that outlive the process, and servers' settings."""

from pydantic import TypeAdapter
from sqlalchemy import bindparam, select

from bot.core.spending import ServerSettings
from bot.store.database import Database, replace_into
from bot.store.rows import from_json, to_json
from bot.store.schema import memory, server_settings

_RECALL = select(memory.c.value).where(memory.c.key == bindparam("key"))
_REMEMBER = replace_into(memory)
_SETTINGS = select(server_settings.c.body).where(server_settings.c.server == bindparam("server"))
_SAVE_SETTINGS = replace_into(server_settings)
_ADAPTER = TypeAdapter(ServerSettings)


class SqlKeyValues:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def recall(self, key: str) -> str | None:
        value: str | None = await self._database.read(
            lambda connection: connection.scalar(_RECALL, {"key": key})
        )
        return value

    async def remember(self, key: str, value: str) -> None:
        row = {"key": key, "value": value}
        await self._database.write(lambda connection: connection.execute(_REMEMBER, row).close())

    async def recall_all(self, prefix: str) -> list[str]:
        query = select(memory.c.value).where(memory.c.key.startswith(prefix, autoescape=True))
        return await self._database.read(lambda connection: list(connection.scalars(query)))

    async def remove(self, key: str) -> None:
        statement = memory.delete().where(memory.c.key == key)
        await self._database.write(lambda connection: connection.execute(statement).close())

    async def server_settings(self, server: str) -> ServerSettings:
        body = await self._database.read(lambda connection: connection.scalar(_SETTINGS, {"server": server}))
        return from_json(_ADAPTER, body or "{}")

    async def save_server_settings(self, server: str, settings: ServerSettings) -> None:
        row = {"server": server, "body": to_json(settings.model_dump())}
        await self._database.write(lambda connection: connection.execute(_SAVE_SETTINGS, row).close())
