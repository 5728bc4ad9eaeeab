"""A bare discord.py bot in a small server, on which the stand-in's own tests try its rules."""

import asyncio
import contextlib
from types import SimpleNamespace

import discord
from discord.ext import commands

from .server import LoopbackDiscord


class PlainBot(commands.AutoShardedBot):
    def __init__(self, *, message_content=True, **options):
        intents = discord.Intents(guilds=True, guild_messages=True, message_content=message_content)
        super().__init__(commands.when_mentioned, intents=intents, guild_ready_timeout=0.01, **options)
        self.heard = []
        self.interactions = asyncio.Queue()

    async def before_identify_hook(self, shard_id, *, initial=False):
        """The default sleeps for five seconds."""

    async def on_message(self, message):
        self.heard.append(message)

    async def on_interaction(self, interaction):
        self.interactions.put_nowait(interaction)


@contextlib.asynccontextmanager
async def running(server, **options):
    async with PlainBot(**options) as bot:
        await bot.login(server.token)
        bot.connection = asyncio.create_task(bot.connect())
        try:
            await server.until(bot.is_ready)
            yield bot
        finally:
            await bot.close()
            await asyncio.gather(bot.connection, return_exceptions=True)


@contextlib.asynccontextmanager
async def small_server(*, message_content=True, validate=True):
    """`channel` is the stand-in's record, and `general` is the same channel as discord.py sees it."""
    async with LoopbackDiscord(message_content=message_content, validate=validate) as server:
        guild = server.add_guild()
        channel, mika = guild.add_channel("general"), guild.add_member("Mika")
        with server.redirect_discord_py():
            async with running(server, message_content=message_content) as bot:
                general = bot.get_channel(channel.id)
                yield SimpleNamespace(
                    server=server, guild=guild, channel=channel, mika=mika, bot=bot, general=general
                )


async def error_code(awaitable):
    try:
        await awaitable
    except discord.HTTPException as error:
        return error.code
    raise AssertionError("Discord accepted the request")
