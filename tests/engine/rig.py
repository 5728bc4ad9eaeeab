"""One process's sessions around a three-round debate, "d", that has a single speaker."""

import asyncio

from bot.core.discussion import Place
from bot.core.events import Record
from bot.engine.sessions import Sessions
from tests.engine.fakes import FakeClock, FakeHandler, FakeOutput
from tests.store.samples import NO_CAPS, NOON, PRESET, opened


async def create_debate(store):
    first = opened().model_copy(update={"preset": PRESET.model_copy(update={"judge": None, "rubric": None})})
    await store.log.create("d", Place("discord", "s", "c", "t"), Record(1, NOON, first), "nobody", NO_CAPS)


async def logged(store):
    return [record.event for record in (await store.log.load("d")).records]


class Process:
    def __init__(self, store, pace=0):
        self.clock, self.handler, self.output = FakeClock(), FakeHandler(), FakeOutput(pace)
        self.sessions = Sessions(
            store.log,
            self.clock,
            lambda header: self.handler,
            lambda header: self.output,
            lambda *_: asyncio.sleep(0),
        )

    @property
    def drafts(self):
        session = self.sessions.live("d")
        return session.log.drafts if session else ()

    async def take_up(self):
        async with self.sessions.open("d"):
            pass

    async def submit(self, event, **options):
        async with self.sessions.open("d") as session:
            await session.submit(lambda state: event, **options)

    async def settle(self):
        await asyncio.wait_for(self.sessions.until_quiet("d"), 30)
