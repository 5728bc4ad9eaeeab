"""A discussion that is live in this process. It owns the two tasks that advance and deliver it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any
from weakref import WeakMethod

from bot.core.events import Cause, Ended, Event, Paused, Record
from bot.core.policy import Caps
from bot.core.state import State
from bot.engine.courier import Courier
from bot.engine.log import Log, Lost
from bot.engine.patience import until_stored
from bot.engine.performer import Closing, Performer
from bot.engine.ports import Clock
from bot.engine.runner import Runner
from bot.engine.stage import PlaceClosed, PlaceGone, Stage
from bot.engine.store_port import LogStore
from bot.engine.tasks import cancel_and_wait
from bot.formats.rules import next_step

log = logging.getLogger(__name__)


class Session:
    def __init__(
        self,
        log: Log,
        stage: Stage,
        performer: Performer[Any],
        store: LogStore,
        clock: Clock,
        on_quiet: Callable[[], None],
    ) -> None:
        self.log = log
        self.stage = stage
        # Its parts must not hold it, or it would stay in memory until the next full garbage collection.
        self.courier = Courier(log, stage, store, clock, lambda: next_step(log.state) is None)
        self.runner = Runner(log, stage, self.courier, performer, clock, _weakly(self._send))
        self._performer = performer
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
            if changed := await self.log.rewrite(change):
                await cancel_and_wait(self._running)
        return changed

    async def shut_out(self, reason: PlaceClosed) -> None:
        """Stop spending, since nothing can be posted."""
        cause = Cause.of(reason)

        def decide(state: State) -> Event | None:
            if isinstance(reason, PlaceGone) and not state.ended:
                return Ended(cause=cause)
            return Paused(cause=cause) if self.runner.has_work else None

        await self.submit(decide)
        if isinstance(reason, PlaceGone):
            await cancel_and_wait(self._delivering)
            await self.courier.mark(self.state.last_seq)

    def wake(self) -> None:
        if self._closed:
            return
        self._send()
        self.runner.nudge()
        if not _alive(self._running) and self.runner.has_work:
            self._running = asyncio.create_task(self._while_ours(self.runner.run))
            self._running.add_done_callback(self._finished)

    async def close(self, grace: float = 0) -> None:
        """A post in flight gets `grace` seconds to arrive and be recorded."""
        self._closed = True
        await cancel_and_wait(self._running)
        if grace and self._delivering:
            await asyncio.wait([self._delivering], timeout=grace)
        await cancel_and_wait(self._delivering)
        self._running = self._delivering = None  # A cancelled task's traceback leads back here.
        if isinstance(self._performer, Closing):
            await self._performer.close(self.state)
        await self.stage.close()

    def _send(self) -> None:
        if not self._closed and not _alive(self._delivering) and self.courier.behind:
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
            await self.courier.deliver()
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
