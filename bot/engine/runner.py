"""Takes a discussion's steps, one after another, and logs each result when its time has come."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from bot.core.errors import MoothallError, StoreError
from bot.core.events import Cause, Evaluated, Event, Paused, Spoke
from bot.core.signals import Idle, Signal, Working
from bot.core.steps import Announce, Speak, Step, Together
from bot.engine.caller import Account
from bot.engine.courier import Courier
from bot.engine.crew import Crew
from bot.engine.log import Log
from bot.engine.patience import until_stored
from bot.engine.performer import Performer
from bot.engine.ports import Clock
from bot.engine.stage import Stage
from bot.formats.rules import next_step

log = logging.getLogger(__name__)
_LONGEST_BURST = 4


class Runner:
    def __init__(
        self,
        log: Log,
        stage: Stage,
        courier: Courier,
        performer: Performer[Any],
        clock: Clock,
        on_append: Callable[[], None],
    ) -> None:
        self.step: Step | None = None
        """The one being performed."""
        self._log = log
        self._stage = stage
        self._courier = courier
        self._performer = performer
        self._clock = clock
        self._on_append = on_append
        self._changed = asyncio.Event()
        # Not a method, which the account would make into a reference cycle.
        self._signal: Callable[[Signal], None] = lambda signal: stage.signal(log.state, signal)
        self._account = Account(log.header.id, log.header.place.server, self._signal)

    @property
    def has_work(self) -> bool:
        return next_step(self._log.state) is not None

    def nudge(self) -> None:
        """The log has grown, or its delivery has caught up."""
        self._changed.set()

    async def run(self) -> None:
        """Until the discussion has nothing to do."""
        crew = Crew(
            lambda step: until_stored(partial(self._try, step), self._clock, self._signal), self.nudge
        )
        try:
            await self._run(crew)
        finally:
            await crew.dismiss()

    async def _run(self, crew: Crew) -> None:
        while step := next_step(self._log.state):
            if self._courier.behind:
                await self._doze(None)
            elif self._log.drafts:
                await self._release(self._log.header.epoch, self._log.drafts)
            elif isinstance(step, Speak) and (seconds := self._burst_seconds_left()):
                await self._doze(seconds)
            elif isinstance(step, Announce):
                await self._announce(step)
            elif isinstance(step, Together):
                await self._share_out(step, crew)
            else:
                epoch = self._log.header.epoch
                await self._release(epoch, await self._perform(step))

    async def _share_out(self, step: Together, crew: Crew) -> None:
        if finished := crew.collect(step.steps, self._log.header.epoch):
            return await self._release(*finished)
        self._signal(Working(0))
        try:
            await self._doze(None)
        finally:
            self._signal(Idle())

    async def _announce(self, step: Announce) -> None:
        if (seconds := step.not_before - self._clock.now()) > 0:
            await self._doze(seconds)
            return
        epoch, seen = self._log.header.epoch, self._log.state.last_seq

        async def unless_overtaken() -> None:
            """An input that had the lock first, such as a last vote, may change what is announced."""
            if self._log.state.last_seq == seen:
                await self._log.append_result(epoch, step.event, (), seen)

        await self._write(unless_overtaken)

    async def _perform(self, step: Step) -> Sequence[Event]:
        self.step = step
        self._signal(Working(self._courier.reading_seconds_left))
        try:
            return await until_stored(partial(self._try, step), self._clock, self._signal)
        finally:
            self.step = None
            self._signal(Idle())

    async def _try(self, step: Step) -> Sequence[Event]:
        try:
            return await self._performer.perform(self._log.state, step, self._account, self._stage.streams)
        except StoreError:
            raise
        except MoothallError as error:
            return (Paused(cause=Cause.of(error)),)
        except Exception:
            log.exception("A step of discussion %s failed", self._log.header.id)
            return (Paused(cause=Cause(key="errors.bug")),)

    async def _release(self, epoch: int, results: Sequence[Event]) -> None:
        """Logs the first result, or keeps them all as drafts while members are still reading."""
        first = results[0]
        seconds = self._courier.reading_seconds_left if isinstance(first, Spoke | Evaluated) else 0
        if not seconds:
            after = self._log.state.last_seq
            await self._write(partial(self._log.append_result, epoch, first, results[1:], after))
        elif self._should_rewrite(first):
            await self._write(partial(self._log.keep_drafts, epoch, ()))
        elif results != self._log.drafts:
            await self._write(partial(self._log.keep_drafts, epoch, results))
        else:
            await self._doze(seconds)

    def _should_rewrite(self, draft: Event) -> bool:
        """A member has spoken meanwhile, and the very next statement can still answer.

        The rewrite takes the point up, so it is never rewritten in its turn.
        """
        return isinstance(draft, Spoke) and not draft.answers and bool(self._log.state.pending)

    def _burst_seconds_left(self) -> float:
        state, burst = self._log.state, self._stage.burst_seconds
        if not state.pending:
            return 0
        oldest, newest = state.record(min(state.pending)).at, state.record(max(state.pending)).at
        until = min(newest + burst, oldest + _LONGEST_BURST * burst)
        return min(max(0.0, until - self._clock.now()), burst)

    async def _write(self, write: Callable[[], Awaitable[None]]) -> None:
        async def locked() -> None:
            async with self._log.lock:
                await write()

        await until_stored(locked, self._clock, self._signal)
        # Saving drafts can lengthen the log too, by finding an input whose commit was in doubt.
        self._on_append()

    async def _doze(self, seconds: float | None) -> None:
        self._changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()
