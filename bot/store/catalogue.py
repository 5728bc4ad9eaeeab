"""Finds discussions: by their thread, activity or members, or by a reply in a chat."""

from collections.abc import Collection
from dataclasses import asdict, fields

from sqlalchemy import Connection, Executable, exists, select

from bot.core.discussion import Exchange, Header, Place
from bot.core.events import Event
from bot.store.database import Database
from bot.store.rows import HEADER, event_from, header_from
from bot.store.schema import (
    HAS_AUTHOR,
    IS_AUTHORED,
    IS_UNFINISHED,
    IS_WAITING_DEBATE,
    discussions,
    events,
    exchanges,
)

_own = discussions.c
_HEADERS = select(*HEADER)
_BATCH = 500  # Both databases limit a statement's parameters.


class SqlCatalogue:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def header(self, discussion: str) -> Header | None:
        found = await self._headers(_HEADERS.where(_own.id == discussion))
        return found[0] if found else None

    async def in_threads(self, threads: Collection[str]) -> list[Header]:
        wanted = list(set(threads))
        batches = (wanted[start : start + _BATCH] for start in range(0, len(wanted), _BATCH))
        found = await self._headers(*(_HEADERS.where(_own.thread.in_(batch)) for batch in batches))
        return sorted(found, key=_by_start)

    async def unfinished(self, front: str, servers: Collection[str]) -> list[Header]:
        # Servers are picked here, or the planner might walk their finished discussions by its other index.
        wanted = set(servers)
        found = await self._headers(_HEADERS.where(IS_UNFINISHED, _own.front == front))
        return sorted((header for header in found if header.place.server in wanted), key=_by_start)

    async def history(self, server: str | None, limit: int, offset: int = 0) -> list[Header]:
        query = _HEADERS if server is None else _HEADERS.where(_own.server == server)
        return await self._headers(query.order_by(_own.active_at.desc(), _own.id).limit(limit).offset(offset))

    async def latest_in_channel(self, place: Place, kind: str, limit: int) -> list[tuple[Header, Event]]:
        is_of_kind = events.c.body.startswith(f'{{"kind":"{kind}"', autoescape=True)
        recent = (
            _HEADERS.where(_own.server == place.server, _own.channel == place.channel, _own.status == "ended")
            .where(exists().where(events.c.discussion == _own.id, is_of_kind))
            # The server's index has this order, so the search ends with the last that is wanted.
            .order_by(_own.active_at.desc())
            .limit(limit)
        )
        of_kind = select(events.c.version, events.c.body).order_by(events.c.seq.desc()).limit(1)
        of_kind = of_kind.where(is_of_kind)

        def work(connection: Connection) -> list[tuple[Header, Event]]:
            headers = sorted(map(header_from, connection.execute(recent).all()), key=_by_start, reverse=True)
            return [
                (header, event_from(*row))
                for header in headers
                for row in connection.execute(of_kind.where(events.c.discussion == header.id))
            ]

        return await self._database.read(work)

    async def involving(self, member: str) -> list[str]:
        query = select(events.c.discussion).distinct().where(HAS_AUTHOR, events.c.author == member)
        return sorted(await self._ids(query))

    async def idle(self, front: str, servers: Collection[str], before: float) -> list[str]:
        wanted = set(servers)
        found = await self._headers(_HEADERS.where(IS_WAITING_DEBATE, _own.front == front))
        idle = (header for header in found if header.active_at < before and header.place.server in wanted)
        return [header.id for header in sorted(idle, key=_by_start)]

    async def stale(self, front: str, before: float, limit: int) -> list[str]:
        query = select(_own.id).where(IS_AUTHORED, _own.front == front, _own.active_at < before)
        return await self._ids(query.order_by(_own.active_at).limit(limit))

    async def _headers(self, *queries: Executable) -> list[Header]:
        def work(connection: Connection) -> list[Header]:
            return [header_from(row) for query in queries for row in connection.execute(query)]

        return await self._database.read(work)

    async def _ids(self, query: Executable) -> list[str]:
        return await self._database.read(lambda connection: list(connection.scalars(query)))


def _by_start(header: Header) -> tuple[float, str]:
    return header.started_at, header.id


_EXCHANGES = select(*(exchanges.c[field.name] for field in fields(Exchange)))


class SqlExchanges:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, ids: Collection[str]) -> dict[str, Exchange]:
        query = _EXCHANGES.where(exchanges.c.id.in_(list(ids)))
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
