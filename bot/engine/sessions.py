"""Keeps a discussion in memory only while it has something to do, or someone is using it."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bot.core.discussion import Header, Stored
from bot.core.errors import MoothallError
from bot.engine.log import Log, Lost
from bot.engine.performer import Performer
from bot.engine.ports import Clock
from bot.engine.session import Session
from bot.engine.stage import Stage
from bot.engine.store_port import LogStore
from bot.engine.tasks import Tasks

_SHUTDOWN_GRACE = 5.0


@dataclass(slots=True)
class _Entry:
    session: Session | None = None
    users: int = 0
    loading: asyncio.Lock = field(default_factory=asyncio.Lock)
    gone: asyncio.Event = field(default_factory=asyncio.Event)


class Sessions:
    def __init__(
        self,
        store: LogStore,
        clock: Clock,
        new_performer: Callable[[Header], Performer[Any]],
        new_stage: Callable[[Header], Stage],
    ) -> None:
        self.owner = secrets.token_hex(8)
        self._store = store
        self._clock = clock
        self._new_performer = new_performer
        self._new_stage = new_stage
        self._entries: dict[str, _Entry] = {}
        self._tasks = Tasks()
        self._closed = False

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, discussion: str) -> bool:
        return discussion in self._entries

    def live(self, discussion: str) -> Session | None:
        entry = self._entries.get(discussion)
        return entry.session if entry else None

    @asynccontextmanager
    async def open(self, discussion: str, created: Stored | None = None) -> AsyncIterator[Session]:
        """Takes the discussion over if need be. What is due starts when its last user leaves."""
        if self._closed:
            raise MoothallError("errors.shutting_down")
        entry = self._entries.setdefault(discussion, _Entry())
        entry.users += 1
        try:
            async with entry.loading:
                session = entry.session = entry.session or await self._load(discussion, created)
            yield session
        except Lost:
            await self.drop(discussion)
            raise
        finally:
            entry.users -= 1
            if entry.session and not entry.users:
                entry.session.wake()
            self._evict_if_quiet(discussion)

    async def until_quiet(self, discussion: str) -> None:
        while entry := self._entries.get(discussion):
            await entry.gone.wait()

    async def drop(self, discussion: str, grace: float = 0) -> None:
        entry = self._entries.get(discussion)
        if entry and (session := entry.session):
            entry.session = None
            await session.close(grace)
            self._evict_if_quiet(discussion)

    async def close(self) -> None:
        """Running discussions stay "running" in the store, and go on at the next start."""
        self._closed = True
        await asyncio.gather(*(self.drop(discussion, _SHUTDOWN_GRACE) for discussion in list(self._entries)))
        await self._tasks.close()

    async def _load(self, discussion: str, created: Stored | None) -> Session:
        stored = created or await self._store.claim(discussion, self.owner)
        if stored is None:
            raise MoothallError("errors.unknown_discussion", id=discussion)
        if self._closed:
            raise MoothallError("errors.shutting_down")
        session = Session(
            Log(self._store, self._clock, stored),
            self._new_stage(stored.header),
            self._new_performer(stored.header),
            self._store,
            self._clock,
            partial(self._evict_if_quiet, discussion),
        )
        if created:
            session.courier.trust_undelivered()
        return session

    def _evict_if_quiet(self, discussion: str) -> None:
        entry = self._entries.get(discussion)
        if entry is None or entry.users or (entry.session and not entry.session.quiet):
            return
        del self._entries[discussion]
        entry.gone.set()
        if entry.session:
            self._tasks.start(entry.session.close())
