"""Threads that only invited members, and those with Manage Threads, can see."""

import discord

from bot.core.errors import MoothallError
from bot.core.events import Opening
from bot.core.language import shorten
from bot.discord_ui.permissions import Parent, channel_name
from bot.engine.service import Service
from bot.views.strings import say

_NAME_LIMIT = 100


def require_private_threads(channel: Parent, member: discord.Member, language: str) -> None:
    if channel.type is not discord.ChannelType.text:
        raise MoothallError("inquiry.private_needs_text_channel")
    if not channel.permissions_for(channel.guild.me).create_private_threads:
        permission = say(language, "inquiry.create_private_threads")
        raise MoothallError(
            "discord.missing_permissions", permissions=permission, channel=channel_name(channel, language)
        )
    if not channel.permissions_for(member).create_private_threads:
        raise MoothallError("inquiry.member_cannot_go_private", channel=channel.name)


async def open_private_thread(service: Service, channel: Parent, opened: Opening) -> discord.Thread:
    """Nothing is posted in the channel."""
    assert isinstance(channel, discord.TextChannel) and opened.author
    try:
        thread = await channel.create_thread(
            name=shorten(opened.topic, _NAME_LIMIT), type=discord.ChannelType.private_thread
        )
        await thread.add_user(discord.Object(int(opened.author.id)))
    except discord.HTTPException as error:
        raise MoothallError("discord.not_opened", code=error.code or error.status) from None
    # Before the discussion exists. Discord cannot be asked later, once the thread is deleted.
    await service.mark_private(str(thread.id))
    return thread
