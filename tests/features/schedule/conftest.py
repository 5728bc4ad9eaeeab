import asyncio
from datetime import datetime

import pytest

from bot.engine.ports import Clock
from bot.features.schedule.scheduler import Scheduler
from bot.features.schedule.store import SqlSchedules
from tests.discord_ui.conftest import empty_hall  # noqa: F401
from tests.standins.hall import has
from tests.standins.postgres import postgres  # noqa: F401


class Weekly:
    """A hall whose clock is set by hand. Its debates are on Fridays at 19:00 UTC, from 8 January 2027."""

    def __init__(self, hall):
        self.hall = hall
        self.server = str(hall.guild.id)
        self.set_clock("2027-01-04 09:00")

    def set_clock(self, moment):
        self.now = datetime.fromisoformat(f"{moment}Z").timestamp()

    async def ask(self, **options):
        call = await self.hall.organiser.command(self.hall.channel, "moothall schedule", **options)
        return (await call.reply(timeout=30)).text

    async def set_up(self, **options):
        usual = {"channel": self.hall.channel, "day": "friday", "time": "19:00", "timezone": "UTC"}
        return await self.ask(**usual | options)

    async def at(self, moment):
        self.set_clock(moment)
        await self.settled()

    async def settled(self):
        async with asyncio.timeout(20):
            while self.server in await SqlSchedules(self.hall.deps.store.database).due(self.now):
                await asyncio.sleep(0.01)

    async def open_vote(self, moment="2027-01-07 19:00", channel=None):
        await self.at(moment)
        return self.ballots(channel)[-1]

    def posts(self, channel=None):
        channel = channel or self.hall.channel
        return [thread.messages[0] for thread in channel.threads] if channel.is_forum else channel.messages

    def ballots(self, channel=None):
        """Open or closed."""
        return [message for message in self.posts(channel) if message.embeds]

    def saying(self, text, channel=None):
        return list(filter(has(text), self.posts(channel)))


@pytest.fixture
def unstarted(empty_hall, monkeypatch):  # noqa: F811
    weekly = Weekly(empty_hall)
    monkeypatch.setattr(Clock, "now", lambda clock: weekly.now)
    monkeypatch.setattr(Scheduler, "interval", 0.02)
    return weekly


@pytest.fixture
async def weekly(unstarted):
    await unstarted.hall.start_bot()
    return unstarted
