"""`moothall run` as a process of its own."""

import asyncio
import contextlib
import os
import signal
import sys
from pathlib import Path

from tests.standins.debater import Debater
from tests.standins.discord import LoopbackDiscord
from tests.standins.hall import Hall
from tests.standins.models import LoopbackOpenAI

ROOT = Path(__file__).parents[2]
PATIENCE = 90
_INHERITED = ("PATH", "SYSTEMROOT", "MOOTHALL_TEST_")


class BotProcess:
    """It can be started again and again. It sees only `environment`, and reaches only loopback."""

    def __init__(self, discord, environment, folder, shard=None):
        self._discord, self._folder, self._shard = discord, folder, shard
        self._log = folder / f"bot-{shard or 0}.log"
        self._process = None
        self.environment = {
            **{name: value for name, value in os.environ.items() if name.startswith(_INHERITED)},
            "PYTHONPATH": os.pathsep.join(map(str, (ROOT / "tests" / "guard", ROOT))),
            "MOOTHALL_HOME": str(folder),
            "MOOTHALL_CACHE": str(folder),
            "MOOTHALL_SEARCH": "none",
            **environment,
        }
        if shard is not None:
            self.environment["MOOTHALL_SHARD_COUNT"] = str(discord.shard_count)
            self.environment["MOOTHALL_SHARD_IDS"] = str(shard)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *exception):
        if self._process and self._process.returncode is None:
            await self.stop(signal.SIGKILL)

    @property
    def output(self):
        """Of every run so far."""
        return self._log.read_text()

    @property
    def pid(self):
        return self._process.pid

    async def start(self):
        with self._log.open("a") as log:
            command = (sys.executable, "-m", "bot", "run")
            self._process = await asyncio.create_subprocess_exec(
                *command, cwd=self._folder, env=self.environment, stdout=log, stderr=log
            )
        shards = None if self._shard is None else [self._shard]
        ready = asyncio.create_task(self._discord.wait_ready(PATIENCE, shards=shards))
        exited = asyncio.create_task(self._process.wait())
        await asyncio.wait([ready, exited], return_when=asyncio.FIRST_COMPLETED)
        if exited.done():
            ready.cancel()
            raise AssertionError(f"The bot exited:\n{self.output}")
        exited.cancel()
        await ready

    async def stop(self, how=signal.SIGTERM):
        self._process.send_signal(how)
        return await self.exit_status()

    async def exit_status(self):
        status = await asyncio.wait_for(self._process.wait(), PATIENCE)
        await self._discord.wait_disconnected(shard=self._shard)
        return status


class ForkedBot(BotProcess):
    """Each start is a process of its own, forked from one that has only imported the code."""

    _child = None

    async def __aenter__(self):
        pipe = asyncio.subprocess.PIPE
        with self._log.open("a") as log:
            command = (sys.executable, "-m", "tests.standins.preloaded")
            self._parent = await asyncio.create_subprocess_exec(
                *command, cwd=self._folder, env=self.environment, stdin=pipe, stdout=pipe, stderr=log
            )
        return self

    async def __aexit__(self, *exception):
        if self._child:
            await self.stop(signal.SIGKILL)
        self._parent.stdin.close()
        await self._parent.wait()

    async def launch(self):
        self._parent.stdin.write(b"\n")
        self._child = int(await self._parent.stdout.readline())

    async def start(self):
        await self.launch()
        await self._discord.wait_ready(PATIENCE)

    async def stop(self, how=signal.SIGTERM):
        child, self._child = self._child, None
        os.kill(child, how)
        status = int(await asyncio.wait_for(self._parent.stdout.readline(), PATIENCE))
        await self._discord.wait_disconnected()
        return status


@contextlib.asynccontextmanager
async def hall_without_bot(**discord_options):
    """Give its `environment` to a `BotProcess`."""
    debater = Debater()
    async with LoopbackDiscord(**discord_options) as discord, LoopbackOpenAI(respond=debater) as model:
        discord.ack_deadline = PATIENCE
        yield Hall(discord, model, debater)
        assert not discord.violations, discord.violations
