"""Starts a discussion from a command, in a thread of its own."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Final
from weakref import WeakValueDictionary

import discord

from bot.core.discussion import Place
from bot.core.errors import MoothallError
from bot.core.events import Event, Opening
from bot.core.language import shorten
from bot.core.sources import Document
from bot.core.spending import ServerSettings
from bot.discord_ui.markup import Part, to_messages
from bot.discord_ui.options import FRONT
from bot.discord_ui.permissions import Parent, permission_error
from bot.discord_ui.replies import Interaction, language_for
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, arguments, within
from bot.engine.service import Service
from bot.views.post import notice
from bot.views.posts import announcement_text

_NAME_LIMIT = 100
# Minutes. An idle debate's recap cannot be posted once its thread is archived.
ARCHIVE_AFTER: Final = 10080
OpenThread = Callable[[Parent, Opening], Awaitable[discord.Thread]]


def channel_of(interaction: Interaction) -> Parent:
    """The channel that would hold a new thread. In a forum, commands are always typed inside some post."""
    typed_in = interaction.channel
    channel_id = typed_in.parent_id if isinstance(typed_in, discord.Thread) else interaction.channel_id
    channel = interaction.guild.get_channel(channel_id or 0) if interaction.guild else None
    if not isinstance(channel, Parent):
        raise MoothallError("discord.wrong_channel")
    return channel


def place_of(interaction: Interaction) -> Place:
    """The channel that a command was used in, with the thread if it was in one."""
    channel = channel_of(interaction)
    thread = str(interaction.channel_id) if interaction.channel_id != channel.id else ""
    return Place(FRONT, str(channel.guild.id), str(channel.id), thread)


def home_for(interaction: Interaction, settings: ServerSettings, private: bool = False) -> Parent:
    """The channel for a new thread. The bot opens none that the member could not have opened."""
    channel, language = channel_of(interaction), language_for(interaction)
    require_listed(channel, settings)
    # First, since what Discord tells us about a channel hidden from the bot says nothing about the member.
    if error := permission_error(channel, language):
        raise error
    assert isinstance(interaction.user, discord.Member)
    held = channel.permissions_for(interaction.user)
    if not held.send_messages:
        raise MoothallError("discord.member_cannot_post", channel=channel.name)
    if not (private or held.create_public_threads or isinstance(channel, discord.ForumChannel)):
        raise MoothallError("discord.member_cannot_open", channel=channel.name)
    return channel


def require_listed(channel: Parent, settings: ServerSettings) -> None:
    if settings.channels and str(channel.id) not in settings.channels:
        raise MoothallError("discord.channel_not_allowed")


def require_public(interaction: Interaction) -> None:
    """Refuses what would carry a private thread's words out into its channel."""
    if isinstance(interaction.channel, discord.Thread) and interaction.channel.is_private():
        raise MoothallError("discord.private_thread")


def announcement(opened: Opening) -> Part:
    """The message that the thread hangs from. It has the thread's ID."""
    return to_messages(notice(announcement_text(opened)))[0]


def thread_name(opened: Opening) -> str:
    return shorten(opened.topic, _NAME_LIMIT)


async def open_thread(channel: Parent, opened: Opening) -> discord.Thread:
    name, starter = thread_name(opened), arguments(announcement(opened))
    try:
        if isinstance(channel, discord.ForumChannel):
            post = await channel.create_thread(
                name=name, applied_tags=tags_for(channel), auto_archive_duration=ARCHIVE_AFTER, **starter
            )
            return post.thread
        message = await channel.send(**starter)
        try:
            return await message.create_thread(name=name, auto_archive_duration=ARCHIVE_AFTER)
        except DISCORD_ERRORS:
            # discord.py repeats a request after a 5xx, and the first may have made the thread.
            with suppress(*DISCORD_ERRORS):
                return await message.fetch_thread()
            with suppress(*DISCORD_ERRORS):
                await message.delete()
            raise
    except discord.HTTPException as error:
        raise MoothallError("discord.not_opened", code=error.code or error.status) from None


def tags_for(forum: Parent) -> list[discord.ForumTag]:
    if not (isinstance(forum, discord.ForumChannel) and forum.flags.require_tag):
        return []
    usable = [tag for tag in forum.available_tags if not tag.moderated]
    if not usable:
        raise MoothallError("discord.no_tag", channel=forum.name)
    fitting = [
        tag for tag in usable if any(word in tag.name.casefold() for word in ("debate", "討論", "議論"))
    ]
    return (fitting or usable)[:1]


class Starter:
    """Opens a thread and starts a discussion in it."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._servers: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def start(
        self,
        channel: Parent,
        opening: Event,
        references: Sequence[Document] = (),
        make_thread: OpenThread = open_thread,
        begin: Callable[[Place], Awaitable[str]] | None = None,
    ) -> tuple[str, Place]:
        assert isinstance(opening, Opening) and opening.author
        server = str(channel.guild.id)
        # One at a time, or starts that pass the caps together would each leave an empty thread.
        async with self._servers.setdefault(channel.guild.id, asyncio.Lock()):
            await self._service.discussions.check_room(server, opening.author)
            thread = await within(make_thread(channel, opening), DEADLINE)
            place = Place(FRONT, server, str(channel.id), str(thread.id))
            try:
                if begin:
                    return await begin(place), place
                return await self._service.discussions.start(opening, place, references), place
            except MoothallError:
                with suppress(*DISCORD_ERRORS):
                    await within(thread.edit(archived=True), DEADLINE)
                raise
