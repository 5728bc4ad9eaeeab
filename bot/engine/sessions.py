"""Discussions that are live in this process. One stays in memory only while it has work or users."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakMethod

from bot.core.causes import Cause
from bot.core.discussion import Header, Stored
from bot.core.errors import MoothallError
from bot.core.events import Ended, Event, Paused, Record
from bot.core.spending import Caps
from bot.core.state import State
from bot.engine.log import Log, Lost
from bot.engine.outbox import BeforeDelivery, Outbox, Output, PlaceClosed, PlaceGone
from bot.engine.ports import Clock
from bot.engine.runner import ClosingHandler, Runner, StepHandler
from bot.engine.store_port import LogStore
from bot.engine.tasks import Tasks, cancel_and_wait, until_stored

log = logging.getLogger(__name__)
_SHUTDOWN_GRACE = 5.0


class Session:
    """One live discussion: its log, and the tasks that take its steps and deliver its posts."""

    def __init__(
        self,
        log: Log,
        output: Output,
        handler: StepHandler[Any],
        store: LogStore,
        clock: Clock,
        before_delivery: BeforeDelivery,
        on_quiet: Callable[[], None],
    ) -> None:
        self.log = log
        self.output = output
        # Its parts must not hold it, or it would stay in memory until the next full garbage collection.
        self.outbox = Outbox(log, output, store, clock, lambda: log.next_step is None, before_delivery)
        self.runner = Runner(log, output, self.outbox, handler, clock, _weakly(self._send))
        self.is_shut_out = False
        self._handler = handler
        self._clock = clock
        self._on_quiet = on_quiet
        self._running: asyncio.Task[None] | None = None
        self._delivering: asyncio.Task[None] | None = None
        self._closed = False

    @property
    def state(self) -> State:
        return self.log.state

    @property
    def quiet(self) -> bool:
        return not _alive(self._running) and not _alive(self._delivering)

    async def submit(
        self, decide: Callable[[State], Event | None], *, redo: bool = False, caps: Caps | None = None
    ) -> Record | None:
        """Log an input. With `redo`, whatever is being written or was written ahead is never shown."""
        async with self.log.lock:
            epoch = self.log.header.epoch
            try:
                return await self.log.append_input(decide, redo=redo, caps=caps)
            finally:
                # Also when an earlier try turns out to have been committed, and this one is refused.
                if self.log.header.epoch != epoch:
                    await cancel_and_wait(self._running)

    async def rewrite(self, change: Callable[[Sequence[Record]], Sequence[Record]]) -> Sequence[Record]:
        async with self.log.lock:
            epoch = self.log.header.epoch
            changed = await self.log.rewrite(change)
            if changed and not self.log.still_counts(epoch):
                await cancel_and_wait(self._running)
        return changed

    async def shut_out(self, reason: PlaceClosed) -> None:
        """Pauses the discussion, or ends it if its place is gone, to stop spending while nothing can post."""
        cause = Cause.of(reason)

        def decide(state: State) -> Event | None:
            if isinstance(reason, PlaceGone) and not state.ended:
                return Ended(cause=cause)
            # Nothing lifts a pause after the end, so the wrap-up only waits until it is next opened.
            is_wrapping_up = state.ended and not isinstance(reason, PlaceGone)
            return Paused(cause=cause) if self.runner.has_work and not is_wrapping_up else None

        await self.submit(decide)
        if self.state.ended:
            self.is_shut_out = True
            await cancel_and_wait(self._running)
        if isinstance(reason, PlaceGone):
            await cancel_and_wait(self._delivering)
            await self.outbox.mark(self.state.last_seq)

    def start_work(self) -> None:
        if self._closed:
            return
        self._send()
        self.runner.nudge()
        if not _alive(self._running) and self.runner.has_work and not self.is_shut_out:
            self._running = asyncio.create_task(self._while_ours(self.runner.run))
            self._running.add_done_callback(self._finished)

    async def close(self, grace: float = 0) -> None:
        """Stops the session's work. A post in flight gets `grace` seconds to arrive and be recorded."""
        self._closed = True
        await cancel_and_wait(self._running)
        if grace and self._delivering:
            await asyncio.wait([self._delivering], timeout=grace)
        await cancel_and_wait(self._delivering)
        self._running = self._delivering = None  # A cancelled task's traceback leads back here.
        if isinstance(self._handler, ClosingHandler):
            await self._handler.close(self.state)
        await self.output.close()

    def _send(self) -> None:
        if not self._closed and not _alive(self._delivering) and self.outbox.behind:
            self._delivering = asyncio.create_task(self._while_ours(self._deliver))
            self._delivering.add_done_callback(self._finished)

    async def _while_ours(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except Lost as reason:
            log.info("Discussion %s no longer runs here: %s", self.state.id, reason.key)
            self._closed = True
            await cancel_and_wait(self._running, self._delivering)

    async def _deliver(self) -> None:
        try:
            await self.outbox.deliver()
        except PlaceClosed as reason:
            await self._give_up(reason)
        except Lost:
            raise
        except Exception:
            log.exception("Delivery to discussion %s failed", self.state.id)
            await self._give_up(PlaceClosed("errors.bug"))
        self.runner.nudge()

    async def _give_up(self, reason: PlaceClosed) -> None:
        await until_stored(partial(self.shut_out, reason), self._clock, lambda signal: None)

    def _finished(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and task.exception():
            log.error("Discussion %s stalled", self.state.id, exc_info=task.exception())
            # The runner would otherwise wait for a delivery that is not coming.
            if self._running:
                self._running.cancel()
        self._on_quiet()


def _weakly(method: Callable[[], None]) -> Callable[[], None]:
    reference = WeakMethod(method)

    def call() -> None:
        if alive := reference():
            alive()

    return call


def _alive(task: asyncio.Task[None] | None) -> bool:
    return task is not None and not task.done()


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
        new_handler: Callable[[Header], StepHandler[Any]],
        new_output: Callable[[Header], Output],
        before_delivery: BeforeDelivery,
    ) -> None:
        self.owner = secrets.token_hex(8)
        self._store = store
        self._clock = clock
        self._new_handler = new_handler
        self._new_output = new_output
        self._before_delivery = before_delivery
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
        """Opens a session, taking the discussion over if need be. Work starts when its last user leaves."""
        if self._closed:
            raise MoothallError("errors.shutting_down")
        entry = self._entries.setdefault(discussion, _Entry())
        entry.users += 1
        try:
            async with entry.loading:
                session = entry.session = entry.session or await self._load(discussion, created)
            session.is_shut_out = False
            yield session
        except Lost:
            await self.drop(discussion)
            raise
        finally:
            self._leave_and_start_work(discussion, entry)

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
        """Closes every session. Running discussions stay so in the store, and go on at the next start."""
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
            self._new_output(stored.header),
            self._new_handler(stored.header),
            self._store,
            self._clock,
            self._before_delivery,
            partial(self._evict_if_quiet, discussion),
        )
        if created:
            session.outbox.trust_undelivered()
        return session

    def _leave_and_start_work(self, discussion: str, entry: _Entry) -> None:
        entry.users -= 1
        if entry.session and not entry.users:
            entry.session.start_work()
        self._evict_if_quiet(discussion)

    def _evict_if_quiet(self, discussion: str) -> None:
        entry = self._entries.get(discussion)
        if entry is None or entry.users or (entry.session and not entry.session.quiet):
            return
        del self._entries[discussion]
        entry.gone.set()
        if entry.session:
            self._tasks.start(entry.session.close())
