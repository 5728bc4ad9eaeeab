"""Carries out steps side by side, for a runner that logs each result as it comes."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from bot.core.events import Event, Paused
from bot.core.steps import Step
from bot.engine.tasks import cancel_and_wait

Results = Sequence[Event]


class Crew:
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
