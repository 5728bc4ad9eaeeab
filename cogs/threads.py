"""What happens in and to discussions' threads."""

import discord
from discord.ext import commands

from bot.discord_ui.client import Moothall

_HasPermissions = discord.abc.GuildChannel | discord.Role | discord.Member


class Threads(commands.Cog):
    """Hears Discord's events. Each listener hands its work to a task that the bot owns, and ends with it."""

    def __init__(self, bot: Moothall) -> None:
        self.bot = bot

    @commands.Cog.listener()
    async def on_message(self, message: discord.Message) -> None:
        if message.guild and self._may_be_ours(message.guild.id, message.channel.id):
            self.bot.tasks.start(self.bot.listener.created(message))

    @commands.Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if self._may_be_ours(event.guild_id, event.channel_id):
            self.bot.tasks.start(self.bot.listener.edited(event.message))

    @commands.Cog.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        if self._may_be_ours(event.guild_id, event.channel_id):
            self.bot.tasks.start(self.bot.listener.deleted(event.channel_id, [event.message_id]))

    @commands.Cog.listener()
    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        if self._may_be_ours(event.guild_id, event.channel_id):
            self.bot.tasks.start(self.bot.listener.deleted(event.channel_id, event.message_ids))

    @commands.Cog.listener()
    async def on_raw_thread_update(self, event: discord.RawThreadUpdateEvent) -> None:
        if not self._may_be_ours(event.guild_id, event.thread_id):
            return
        metadata, lifecycle = event.data["thread_metadata"], self.bot.lifecycle
        if (locked := metadata.get("locked", False)) or metadata["archived"]:
            self.bot.tasks.start(lifecycle.thread_closed(event.thread_id, locked))
        else:
            self.bot.tasks.start(lifecycle.thread_opened(event.thread_id))

    @commands.Cog.listener("on_guild_channel_update")
    @commands.Cog.listener("on_guild_role_update")
    @commands.Cog.listener("on_member_update")
    async def permissions_changed(self, _: object, changed: _HasPermissions) -> None:
        if self.bot.options.allows(changed.guild.id):
            self.bot.tasks.start(self.bot.lifecycle.permissions_changed(changed.guild.id))

    @commands.Cog.listener()
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        self.bot.tasks.start(self.bot.lifecycle.thread_deleted(event.thread_id))

    @commands.Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self.bot.tasks.start(self.bot.lifecycle.channel_deleted(channel.guild.id, channel.id))

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self.bot.tasks.start(self.bot.lifecycle.removed_from(guild.id))

    @commands.Cog.listener("on_guild_available")
    @commands.Cog.listener("on_guild_join")
    async def catch_up(self, guild: discord.Guild) -> None:
        if self.bot.options.allows(guild.id):
            self.bot.tasks.start(self.bot.recovery.catch_up(guild))

    def _may_be_ours(self, guild_id: int | None, channel_id: int) -> bool:
        """Whether a channel may be our thread, to spare the database. An archived one is not cached."""
        guild = self.bot.get_guild(guild_id or 0)
        if guild is None or not self.bot.options.allows(guild_id):
            return False
        channel = guild.get_channel_or_thread(channel_id)
        return channel is None or (isinstance(channel, discord.Thread) and channel.owner_id == guild.me.id)


async def setup(bot: Moothall) -> None:
    await bot.add_cog(Threads(bot))
