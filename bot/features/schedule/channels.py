"""The schedule's channel: whether it can be used, and what we have already posted in it."""

from collections.abc import Callable
from contextlib import suppress

import discord

from bot.core.causes import Cause
from bot.core.errors import MoothallError
from bot.core.spending import ServerSettings
from bot.discord_ui.markup import Part
from bot.discord_ui.opening import ARCHIVE_AFTER, require_listed, tags_for
from bot.discord_ui.permissions import Parent, permission_error
from bot.discord_ui.sending import arguments
from bot.features.schedule.state import Schedule

# A post in doubt was sent straight after the message that the search starts from.
_LOOK_THROUGH = 100


def usable_channel(guild: discord.Guild, channel_id: str, settings: ServerSettings, language: str) -> Parent:
    channel = guild.get_channel(int(channel_id))
    if not isinstance(channel, Parent):
        raise MoothallError("schedule.channel_gone")
    require_listed(channel, settings)
    if error := permission_error(channel, language):
        raise error
    tags_for(channel)
    return channel


def trouble_ahead(
    guild: discord.Guild, schedule: Schedule, settings: ServerSettings, language: str
) -> Cause | None:
    """The problem with its channel, if any, that would pause the schedule when its time comes."""
    try:
        if schedule.status == "on":
            usable_channel(guild, schedule.channel, settings, language)
    except MoothallError as error:
        return Cause.of(error)
    return None


def can_post(channel: Parent) -> bool:
    held = channel.permissions_for(channel.guild.me)
    return held.view_channel and held.send_messages


def last_message(channel: Parent) -> str:
    """The ID of the channel's latest message. Unlike a time, no jump of our clock disturbs it."""
    threads = channel.threads if isinstance(channel, discord.ForumChannel) else ()
    return str(max(channel.id, channel.last_message_id or 0, *(thread.id for thread in threads)))


async def send_post(channel: Parent, part: Part, title: str, subject: str, nonce: str) -> discord.Message:
    """Sends a message. In a forum it is a post of its own, called `title`."""
    if isinstance(channel, discord.TextChannel):
        return await channel.send(nonce=nonce, **arguments(part, subject))
    made = await channel.create_thread(
        name=title,
        applied_tags=tags_for(channel),
        auto_archive_duration=ARCHIVE_AFTER,
        **arguments(part, subject),
    )
    return made.message


async def find_post(
    channel: Parent, after: str | None, is_it: Callable[[discord.Message], bool]
) -> discord.Message | None:
    """Finds a post that we sent after that message, if it did arrive."""
    if after is None:
        return None
    me = channel.guild.me.id
    if isinstance(channel, discord.TextChannel):
        async for message in channel.history(limit=_LOOK_THROUGH, after=discord.Object(int(after))):
            if message.author.id == me and is_it(message):
                return message
        return None
    threads = await channel.guild.active_threads()
    threads += [thread async for thread in channel.archived_threads(limit=_LOOK_THROUGH)]
    for thread in threads:
        if thread.parent_id == channel.id and thread.owner_id == me and thread.id > int(after):
            with suppress(discord.NotFound):
                if is_it(message := await thread.fetch_message(thread.id)):
                    return message
    return None


async def reopened(thread: discord.Thread) -> discord.Thread:
    return await thread.edit(archived=False) if thread.archived else thread
