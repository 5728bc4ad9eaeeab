"""A clock, a model, a performer and a stage that tests move by hand."""

import asyncio
from collections import deque

from bot.core.discussion import Receipt
from bot.core.events import Statement
from bot.core.model import ModelInfo, Reply, Usage
from bot.engine.ports import Clock
from bot.features.debate.events import Framed
from bot.features.debate.rules import Frame
from tests.store.samples import NOON

USAGE = Usage(10, 5, 0.001)


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.002)


class FakeClock(Clock):
    """A sleep takes no time. While `running` is clear, it does not end."""

    def __init__(self):
        self.time = NOON
        self.sleeps = []
        self.running = asyncio.Event()
        self.running.set()

    def now(self):
        return self.time

    async def sleep(self, seconds):
        end = self.time + seconds
        self.sleeps.append(seconds)
        await asyncio.sleep(0)
        await self.running.wait()
        self.time = max(self.time, end)


class FakeModel:
    """Raises what is in `faults`, then replies. While `open` is clear, it does neither."""

    def __init__(self, clock, slots=0):
        self.info = ModelInfo("fake", "", 8192, slots=slots)
        self.faults = deque()
        self.calls = []
        self.open = asyncio.Event()
        self.open.set()
        self._clock = clock

    async def prepare(self):
        pass

    def price(self, input_tokens, output_tokens):
        return 0.01

    async def complete(self, request, on_text=None, on_reading=None):
        self.calls.append((request.user, self._clock.now() - NOON))
        await self.open.wait()
        if on_text:
            on_text("So")
        if self.faults:
            raise self.faults.popleft()
        return Reply("So", USAGE)


class FakeHandler:
    """Its statements are numbered as they are written. While `open` is clear, none is finished."""

    def __init__(self):
        self.begun = self.cancelled = 0
        self.open = asyncio.Event()
        self.open.set()

    async def perform(self, state, step, account, streams):
        if isinstance(step, Frame):
            return (Framed(motion="M", position_for="Yes", position_against="No"),)
        self.begun += 1
        [turn], text, seen = step.turns, str(self.begun), state.last_seq
        try:
            await self.open.wait()
        except asyncio.CancelledError:
            self.cancelled += 1
            raise
        return (
            Statement(speaker=turn.speaker.id, round=turn.round, text=text, answers=turn.answers, seen=seen),
        )


class FakeOutput:
    """Raises what is in `faults`. While `open` is clear, a post hangs after it has arrived."""

    streams = False
    burst_seconds = 0

    def __init__(self, pace=0):
        self.pace = pace
        self.shown = []
        self.signals = []
        self.faults = deque()
        self.open = asyncio.Event()
        self.open.set()

    @property
    def statements(self):
        return [event.text for event in self.shown if isinstance(event, Statement)]

    async def reading_seconds(self, state, record):
        return self.pace if isinstance(record.event, Statement) else 0

    async def show(self, state, record, doubtful):
        if self.faults:
            raise self.faults.popleft()
        self.shown.append(record.event)
        await self.open.wait()
        return [Receipt(record.seq, 0, str(record.seq))]

    def signal(self, state, signal):
        self.signals.append(signal)

    async def close(self):
        pass
