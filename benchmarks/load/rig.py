"""The loopback Discord and model run in this process, and whatever is measured runs in its own."""

import asyncio
import os
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import psutil

from benchmarks.load.model import Debate, Model, reading_of, topic_of
from bot.core.spending import Caps
from tests.standins.discord import LoopbackDiscord
from tests.standins.models import LoopbackOpenAI

BOT = ("-m", "bot", "run")
RELAY = (str(Path(__file__).with_name("relay.py")),)
PATIENCE = 120
DEBATES_PER_SERVER = 5
# Raised and not lifted, so that checking them is part of the cost.
_CAPS = {f"MOOTHALL_CAP_{name.upper()}": "1000000" for name in Caps.model_fields}


class Subject:
    """A process with its children."""

    def __init__(self, pid):
        self._process = psutil.Process(pid)

    def cpu_seconds(self):
        return sum(sum(process.cpu_times()[:4]) for process in self._family())

    def megabytes(self):
        return sum(process.memory_info().rss for process in self._family()) / 1e6

    def _family(self):
        return self._process, *self._process.children(recursive=True)


class Rig:
    def __init__(self, discord, model, model_url, folder, debates):
        self.discord, self.model, self.folder = discord, model, folder
        self.calls = []
        self._model_url = model_url
        servers = -(-debates // DEBATES_PER_SERVER)
        self._channels = [discord.add_guild().add_channel() for _ in range(servers)]

    @asynccontextmanager
    async def running(self, program, pace=0, home="home"):
        environment = {
            **{name: os.environ[name] for name in ("PATH", "HOME", "SYSTEMROOT") if name in os.environ},
            **_CAPS,
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "DISCORD_TOKEN": self.discord.token,
            "MOOTHALL_DISCORD_API_URL": self.discord.api_url,
            "MOOTHALL_DISCORD_GATEWAY_URL": self.discord.gateway_url,
            "MOOTHALL_MODEL": "openai:scripted",
            "OPENAI_BASE_URL": self._model_url,
            "MOOTHALL_HOME": str(self.folder / home),
            "MOOTHALL_PACE": str(pace),
            "MOOTHALL_SEARCH": "none",
            "MOOTHALL_CONTEXT_TOKENS": "128000",
            "MOOTHALL_LOG_LEVEL": "WARNING",
        }
        process = await asyncio.create_subprocess_exec(
            sys.executable, *program, env=environment, cwd=self.folder, stdout=asyncio.subprocess.DEVNULL
        )
        try:
            await self.discord.wait_ready(PATIENCE)
            yield Subject(process.pid)
        finally:
            if process.returncode is None:
                process.terminate()
            await process.wait()
            await self.discord.wait_disconnected(PATIENCE)

    async def command(self, member, channel, name, **options):
        call = await member.command(channel, name, **options)
        self.calls.append(call)
        return await call.reply(PATIENCE)

    async def start_debate(self, rounds, with_reading=False):
        """Of those with a reading, every other one is in Japanese."""
        number = len(self.model.debates)
        channel = self._channels[number % len(self._channels)]
        debate = self.model.debates[number] = Debate(channel.guild.add_member(f"Member {number}"))
        japanese = with_reading and number % 2 == 1
        topic, options = topic_of(number, japanese), {"rounds": rounds}
        if with_reading:
            debate.reading = reading_of(number, japanese)
            paragraphs = (" ".join(debate.reading[n : n + 5]) for n in range(0, len(debate.reading), 5))
            options["file"] = ("reading.txt", "\n\n".join(paragraphs).encode())
        reply = await self.command(debate.member, channel, "debate start", topic=topic, **options)
        assert "/channels/" in reply.text, reply.text
        debate.thread = next(thread for thread in channel.threads if thread.name == topic)
        return debate

    async def finish_debate(self, rounds):
        """Holds one from its start to its recap."""
        debate = await self.start_debate(rounds)
        await debate.thread.wait_for(lambda m: any(b.label == "Finish" for b in m.buttons), PATIENCE)
        await self.command(debate.member, debate.thread, "debate stop")
        await debate.thread.wait_for(lambda m: "Recap" in m.text, PATIENCE)
        return debate


async def until(condition):
    """Polls: a wake-up at every request would make this process the bottleneck."""
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.01)


@asynccontextmanager
async def open_rig(debates, model_seconds=0):
    model = Model(model_seconds)
    with tempfile.TemporaryDirectory() as folder:
        async with LoopbackDiscord(validate=False) as discord, LoopbackOpenAI(model, record=False) as server:
            discord.ack_deadline = PATIENCE  # A late acknowledgement is measured, not refused.
            yield Rig(discord, model, server.url, Path(folder), debates)
            assert not discord.violations, discord.violations[:5]
