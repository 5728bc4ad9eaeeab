"""Threads that only invited members, and those with Manage Threads, can see."""

import asyncio

import discord

from bot.core.errors import MoothallError
from bot.core.events import Opening
from bot.core.language import shorten
from bot.discord_ui.permissions import Parent, name_of
from bot.discord_ui.sending import DISCORD_ERRORS
from bot.engine.store_port import Memory
from bot.views.strings import say

_NAME_LIMIT = 100
_LOOKUP_SECONDS = 2.5


def require_private_threads(channel: Parent, member: discord.Member, language: str) -> None:
    if channel.type is not discord.ChannelType.text:
        raise MoothallError("inquiry.private_needs_text_channel")
    if not channel.permissions_for(channel.guild.me).create_private_threads:
        permission = say(language, "inquiry.create_private_threads")
        raise MoothallError(
            "discord.missing_permissions", permissions=permission, channel=name_of(channel, language)
        )
    if not channel.permissions_for(member).create_private_threads:
        raise MoothallError("inquiry.member_cannot_go_private", channel=channel.name)


async def open_private_thread(memory: Memory, channel: Parent, opened: Opening) -> discord.Thread:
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
    await memory.remember(f"private:{thread.id}", "yes")
    return thread


async def is_private(memory: Memory, thread: str) -> bool:
    return await memory.recall(f"private:{thread}") is not None


async def is_invited(client: discord.Client, thread: str, user: int) -> bool:
    """In doubt, no."""
    try:
        await asyncio.wait_for(client.http.get_thread_member(thread, user), _LOOKUP_SECONDS)
    except DISCORD_ERRORS:
        return False
    return True
