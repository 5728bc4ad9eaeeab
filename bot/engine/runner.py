"""Takes a discussion's steps, one after another, and logs each result when its time has come."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeVar, runtime_checkable

from bot.core.causes import Cause
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Event, Paused, Statement
from bot.core.feature import format_of
from bot.core.state import State
from bot.core.steps import Announce, Idle, Signal, Speak, Step, Together, Working
from bot.engine.caller import Account
from bot.engine.log import Log
from bot.engine.outbox import Outbox, Output
from bot.engine.ports import Clock
from bot.engine.tasks import cancel_and_wait, until_stored

S = TypeVar("S", bound=State, contravariant=True)
Results = Sequence[Event]
log = logging.getLogger(__name__)
_LONGEST_BURST = 4
_SECONDS_FOR_A_FILE = 15


class StepHandler(Protocol[S]):
    """Carries out one live discussion's steps. It may cache, but all that matters must be in the log."""

    async def perform(self, state: S, step: Step, account: Account, streams: bool) -> Sequence[Event]:
        """Carries out a step, giving at least one event. A `MoothallError` pauses with that cause."""


@runtime_checkable
class ClosingHandler(Protocol[S]):
    """A step handler that holds something, such as a process."""

    async def close(self, state: S) -> None:
        """Releases what it holds, when the discussion has nothing more to do for now."""


class ParallelSteps:
    def __init__(
        self, perform: Callable[[Step], Coroutine[Any, Any, Results]], on_done: Callable[[], None]
    ) -> None:
        self._perform = perform
        self._on_done = on_done
        self._working: dict[Step, tuple[int, asyncio.Task[Results]]] = {}

    def collect(self, steps: Sequence[Step], epoch: int) -> tuple[int, Results] | None:
        """A finished step's results, with the epoch in which it began. With none, starts what is new.

        A pause comes last, since it would throw away the replies that are being paid for.
        """
        finished = {step: task.result() for step, (_, task) in self._working.items() if task.done()}
        for step, results in finished.items():
            if not isinstance(results[0], Paused):
                return self._working.pop(step)[0], results
        if finished and len(finished) == len(self._working):
            step, results = finished.popitem()
            began, self._working = self._working[step][0], {}
            return began, results
        for step in () if finished else steps:
            if step not in self._working:
                task = asyncio.create_task(self._perform(step))
                task.add_done_callback(lambda _: self._on_done())
                self._working[step] = epoch, task
        return None

    async def dismiss(self) -> None:
        working, self._working = self._working, {}
        await cancel_and_wait(*(task for _, task in working.values()))


class Runner:
    def __init__(
        self,
        log: Log,
        output: Output,
        outbox: Outbox,
        handler: StepHandler[Any],
        clock: Clock,
        on_append: Callable[[], None],
    ) -> None:
        self.step: Step | None = None
        """The step being performed."""
        self._log = log
        self._output = output
        self._outbox = outbox
        self._handler = handler
        self._clock = clock
        self._on_append = on_append
        self._changed = asyncio.Event()
        # Not a method, which the account would make into a reference cycle.
        self._signal: Callable[[Signal], None] = lambda signal: output.signal(log.state, signal)
        self._account = Account(log.header.id, log.header.place.server, self._signal)

    @property
    def has_work(self) -> bool:
        return self._log.next_step is not None

    def nudge(self) -> None:
        """Wakes the runner, when the log has grown or its delivery has caught up."""
        self._changed.set()

    async def run(self) -> None:
        """Takes steps until the discussion has nothing to do."""
        parallel = ParallelSteps(
            lambda step: until_stored(partial(self._try, step), self._clock, self._signal), self.nudge
        )
        try:
            await self._run(parallel)
        finally:
            await parallel.dismiss()

    async def _run(self, parallel: ParallelSteps) -> None:
        while step := self._log.next_step:
            if self._outbox.behind:
                await self._doze(None)
            elif self._log.drafts:
                await self._release(self._log.header.epoch, self._log.drafts)
            elif isinstance(step, Speak) and (
                seconds := self._burst_seconds_left() or self._file_seconds_left(step)
            ):
                await self._doze(seconds)
            elif isinstance(step, Announce):
                await self._announce(step)
            elif isinstance(step, Together):
                await self._share_out(step, parallel)
            else:
                epoch = self._log.header.epoch
                await self._release(epoch, await self._perform(step))

    async def _share_out(self, step: Together, parallel: ParallelSteps) -> None:
        if finished := parallel.collect(step.steps, self._log.header.epoch):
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
            """Logs the event, unless an input that may change it, such as a last vote, came first."""
            if self._log.state.last_seq == seen:
                await self._log.append_result(epoch, step.event, (), seen)

        await self._write(unless_overtaken)

    async def _perform(self, step: Step) -> Sequence[Event]:
        self.step = step
        self._signal(Working(self._outbox.reading_seconds_left))
        try:
            return await until_stored(partial(self._try, step), self._clock, self._signal)
        finally:
            self.step = None
            self._signal(Idle())

    async def _try(self, step: Step) -> Sequence[Event]:
        state = self._log.state
        payers = {member.id for member in format_of(state).payers(state, step) if member}
        account = replace(self._account, members=tuple(sorted(payers)))
        try:
            return await self._handler.perform(state, step, account, self._output.streams)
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
        seconds = self._outbox.reading_seconds_left if first.paced else 0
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
        """Whether to rewrite a draft, so that the very next statement answers a member who spoke meanwhile.

        The rewrite takes the point up, so it is never rewritten in its turn.
        """
        step = self._log.next_step
        has_points = isinstance(step, Speak) and bool(step.turns[0].answers)
        return isinstance(draft, Statement) and not draft.answers and has_points

    def _burst_seconds_left(self) -> float:
        state, burst = self._log.state, self._output.burst_seconds
        if not state.pending:
            return 0
        oldest, newest = state.record(min(state.pending)).at, state.record(max(state.pending)).at
        until = min(newest + burst, oldest + _LONGEST_BURST * burst)
        return min(max(0.0, until - self._clock.now()), burst)

    def _file_seconds_left(self, step: Speak) -> float:
        """How long an answer may still wait for the file that came with its question."""
        state = self._log.state
        read = {added.message_id for added in state.references.values()}
        asked_at = [
            state.record(seq).at
            for seq in step.turns[0].answers
            if state.contributions[seq].awaits_file and state.contributions[seq].message_id not in read
        ]
        return max(0.0, min(asked_at, default=0) + _SECONDS_FOR_A_FILE - self._clock.now())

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
