"""The Discord client, which owns the engine's service and everything that talks to Discord."""

import asyncio
import logging
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from bot.core.discussion import Header
from bot.core.errors import MoothallError, StoreError
from bot.discord_ui.access import has_role, may_see
from bot.discord_ui.buttons import ActionButton, ActionMenu, Handler
from bot.discord_ui.closings import Closings
from bot.discord_ui.commands import sync_if_changed
from bot.discord_ui.identities import Identities
from bot.discord_ui.listening import Listener
from bot.discord_ui.options import FRONT, DiscordOptions
from bot.discord_ui.recovering import Recovery
from bot.discord_ui.replies import Interaction, acknowledge, reply_with_error
from bot.discord_ui.sending import NO_PINGS, GlobalGate
from bot.discord_ui.stage import Theatre, ThreadStage
from bot.discord_ui.starting import Starter
from bot.engine.parts import Parts
from bot.engine.service import Service
from bot.engine.tasks import Tasks

log = logging.getLogger(__name__)
_COGS = ("debate", "inquiry", "moothall", "persona", "research", "schedule", "threads")
_RETENTION_INTERVAL = 3600
_IDLE_INTERVAL = 600


class _Tree(app_commands.CommandTree["Moothall"]):
    async def on_error(self, interaction: Interaction, error: app_commands.AppCommandError, /) -> None:
        await reply_with_error(interaction, error)


class Moothall(commands.AutoShardedBot):
    def __init__(self, parts: Parts, options: DiscordOptions, message_content: bool) -> None:
        shards: dict[str, Any] = {
            "shard_count": options.shard_count,
            "shard_ids": list(options.shard_ids) or None,
        }
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            tree_cls=_Tree,
            intents=discord.Intents(guilds=True, guild_messages=True, message_content=message_content),
            allowed_mentions=NO_PINGS,
            allowed_contexts=app_commands.AppCommandContext(guild=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            max_messages=None,
            guild_ready_timeout=0.5,
            **shards,
        )
        self.options = options
        self.tasks = Tasks()
        self.buttons: dict[str, Handler] = {}
        self.theatre = Theatre(self, Identities(self, parts.presets), parts, options.pace)
        self.service = Service(parts, lambda header: ThreadStage(self.theatre, header))
        self.starter = Starter(self.service)
        self.listener = Listener(self.service, self.theatre)
        self.closings = Closings(self.service)
        self.recovery = Recovery(self.theatre, self.service, self.listener, self.closings)

    async def setup_hook(self) -> None:
        self.http._global_over = GlobalGate()
        self.add_dynamic_items(ActionButton, ActionMenu)
        for cog in _COGS:
            await self.load_extension(f"cogs.{cog}")
        await sync_if_changed(self.tree, self.service.store.memory)
        if self.options.retention_days:
            self.tasks.start(self._expire_text())
        if self.options.idle_hours:
            self.tasks.start(self._close_idle_debates())

    async def close(self) -> None:
        """discord.py calls this after a fatal close code too. The engine stops while it can still post."""
        await self.tasks.close()
        await self.service.close()
        await self.theatre.identities.close()
        await super().close()

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        if event == "shard_connect":
            self._notice_removals(args[0])
        super().dispatch(event, *args, **kwargs)

    def _notice_removals(self, shard: int) -> None:
        """A fresh connection first lists its servers as unavailable. discord.py keeps those that it omits."""
        for guild in list(self.guilds):
            if guild.shard_id == shard and not guild.unavailable:
                self._connection._remove_guild(guild)
                self.dispatch("guild_remove", guild)

    async def on_message(self, message: discord.Message, /) -> None:
        """There are no prefix commands to look for."""

    async def press(self, interaction: Interaction, action: str, subject: str) -> None:
        try:
            await self.buttons[action](interaction, subject)
        except Exception as error:
            await reply_with_error(interaction, error)

    def server_of(self, interaction: Interaction) -> str:
        if not self.options.allows(interaction.guild_id):
            raise MoothallError("discord.server_not_allowed")
        return str(interaction.guild_id)

    async def admit(self, interaction: Interaction) -> str:
        """For whatever can lead to a model call. Returns the server."""
        server = self.server_of(interaction)
        if not has_role(interaction.user, await self.service.policies.settings(server)):
            raise MoothallError("discord.role_not_allowed")
        return server

    async def discussion(self, interaction: Interaction, discussion: str | None = None) -> Header:
        """The one with that ID, or else this thread's. One that the member cannot see does not exist."""
        self.server_of(interaction)
        catalogue = self.service.store.catalogue
        if not discussion:
            headers = await catalogue.in_threads([str(interaction.channel_id)])
            if not headers:
                raise MoothallError("discord.not_a_debate")
            return headers[0]
        header = await catalogue.header(discussion.strip().lower())
        if header is None or not await may_see(interaction, self.service, header):
            raise MoothallError("errors.unknown_discussion", id=discussion[:40])
        return header

    async def enter(self, interaction: Interaction, discussion: str | None = None) -> Header:
        await acknowledge(interaction)
        return await self.discussion(interaction, discussion)

    async def preset_choices(self, typed: str) -> list[app_commands.Choice[str]]:
        names = [name for name in await self.service.parts.presets.names() if typed.strip().lower() in name]
        return [app_commands.Choice(name=name, value=name) for name in names[:25]]

    async def _expire_text(self) -> None:
        while True:
            try:
                await self.service.privacy.expire(FRONT, self.options.retention_days)
            except StoreError as error:
                log.warning("Old text could not be erased yet: %s", error.key)
            await asyncio.sleep(_RETENTION_INTERVAL)

    async def _close_idle_debates(self) -> None:
        while True:
            # First, so that what members wrote while the bot was down has been read.
            await asyncio.sleep(_IDLE_INTERVAL)
            servers = [str(g.id) for g in self.guilds if self.options.allows(g.id) and not g.unavailable]
            try:
                await self.service.debates.close_idle(FRONT, servers, self.options.idle_hours)
            except StoreError as error:
                log.warning("Idle debates could not be closed yet: %s", error.key)
