"""The whole bot, in this process, between a loopback Discord and a loopback model server."""

import asyncio
import contextlib
import json
import os
import subprocess
from pathlib import Path

import discord

from bot.config import load_settings
from bot.core.feature import replay
from bot.discord_ui.client import run_bot
from bot.discord_ui.listening import Listener
from bot.discord_ui.output import ThreadOutput
from bot.startup import discord_options, open_dependencies
from tests.standins.debater import Debater
from tests.standins.discord import LoopbackDiscord
from tests.standins.models import LoopbackOpenAI
from tests.standins.models.script import Hang

TOPIC = "Should universities allow AI tools in exams?"


def is_statement(message):
    return bool(message.webhook_id) and not message.author_name.startswith("📊")


def has(text):
    return lambda message: text in message.text


def is_rest(message):
    return any(button.label in ("Finish", "終える") for button in message.buttons)


class Hall:
    def __init__(self, server, model, debater):
        self.discord, self.model, self.debater = server, model, debater
        self.guild = server.add_guild()
        self.channel = self.guild.add_channel("general")
        self.mika = self.guild.add_member("Mika")
        self.ren = self.guild.add_member("Ren")
        self.organiser = self.guild.add_member("Organiser", permissions=["manage_guild", "manage_threads"])
        self.announced = []
        self.deps = self.task = None
        self.environment = {
            "DISCORD_TOKEN": server.token,
            "MOOTHALL_DISCORD_API_URL": server.api_url,
            "MOOTHALL_DISCORD_GATEWAY_URL": server.gateway_url,
            "MOOTHALL_MODEL": "openai:scripted",
            "OPENAI_BASE_URL": model.url,
            "MOOTHALL_PACE": "0",
            "MOOTHALL_SEARCH": "none",
            "MOOTHALL_ALLOW_HOSTS": "127.0.0.1",
        }

    async def start_bot(self, **variables):
        """Keyword arguments are settings, which stay for later starts."""
        self.environment |= variables
        self.task = asyncio.create_task(self._run())
        ready = asyncio.create_task(self.discord.wait_ready(timeout=100))
        await asyncio.wait([self.task, ready], return_when=asyncio.FIRST_COMPLETED)
        if self.task.done():
            ready.cancel()
            self.task.result()
        await ready

    async def stop_bot(self):
        if self.task and not self.task.done():
            self.task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await self.task
            await self.discord.wait_disconnected()

    async def debate(self, topic=TOPIC, *, by=None, channel=None, **options):
        """Starts one, and returns its thread."""
        channel = channel or self.channel
        call = await (by or self.mika).command(channel, "debate start", topic=topic, **options)
        reply = await call.reply(timeout=30)
        assert "/channels/" in reply.text, reply.text
        return await channel.next_thread()

    async def rested_debate(self, topic=TOPIC, **options):
        thread = await self.debate(topic, **options)
        await thread.wait_for(is_rest)
        return thread

    async def ask(self, member, channel, command, **options):
        """The text of the answer to a command."""
        return (await (await member.command(channel, command, **options)).reply()).text

    async def press(self, member, message, label):
        """The text of the answer to a button."""
        return (await (await member.click(message, label)).reply()).text

    async def hanging_debate(self, topic=TOPIC, **options):
        """Both openings are asked for, and the model never gives them."""
        self.model.queue(Hang(), Hang())
        asked = self.model.count
        thread = await self.debate(topic, **options)
        await self.model.received(asked + 2)
        await thread.wait_for(lambda message: message.buttons)
        return thread

    async def answered(self, member, thread, text, **options):
        """A member's message, and the statement that takes it up."""
        message = await member.say(thread, text, **options)
        return message, await thread.wait_for(has(message.jump_url))

    async def state(self, thread):
        [header] = await self.deps.store.catalogue.in_threads([str(thread.id)])
        return replay(header.id, (await self.deps.store.log.load(header.id)).records)

    async def points(self, thread):
        """The members' words that the store holds."""
        return [point.text for point in (await self.state(thread)).contributions.values() if point.text]

    def on_disk(self, text):
        """Whether any of the database's files holds it."""
        files = [path for path in Path(os.environ["MOOTHALL_HOME"]).rglob("*") if path.is_file()]
        assert files
        # Closing a file drops every POSIX lock that the process has on it, so another one reads them.
        content = subprocess.run(["cat", *files], capture_output=True, check=False).stdout
        return any(form.encode() in content for form in (text, json.dumps(text)[1:-1]))

    async def _run(self):
        settings = load_settings(environ=dict(os.environ) | self.environment)
        async with open_dependencies(settings) as self.deps:
            await self.deps.speaker.prepare()
            await run_bot(
                self.deps, discord_options(settings), lambda key, **v: self.announced.append((key, v))
            )


@contextlib.asynccontextmanager
async def open_hall(monkeypatch, **discord_options):
    monkeypatch.setattr(ThreadOutput, "burst_seconds", 0.2)
    monkeypatch.setattr(Listener, "edit_seconds", 0.2)
    # discord.py waits five seconds before every identify but the first.
    monkeypatch.setattr(discord.Client, "before_identify_hook", lambda *_, **__: asyncio.sleep(0))
    debater = Debater()
    async with LoopbackDiscord(**discord_options) as server, LoopbackOpenAI(respond=debater) as model:
        hall = Hall(server, model, debater)
        with server.redirect_discord_py():
            try:
                yield hall
            finally:
                await hall.stop_bot()
        assert not server.violations, server.violations
        assert not server.pings, server.pings
