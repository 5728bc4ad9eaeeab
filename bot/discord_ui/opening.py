"""Opens a public thread for a new discussion."""

from contextlib import suppress
from typing import Final

import discord

from bot.core.errors import MoothallError
from bot.core.events import Opening
from bot.core.language import shorten
from bot.core.policy import ServerSettings
from bot.discord_ui.markup import Part, render
from bot.discord_ui.permissions import Parent, permission_error
from bot.discord_ui.replies import Interaction, language_for
from bot.discord_ui.sending import DISCORD_ERRORS, arguments
from bot.views.post import notice
from bot.views.posts import announcement_text

_NAME_LIMIT = 100
# Minutes. An idle debate's recap cannot be posted once its thread is archived.
ARCHIVE_AFTER: Final = 10080


def channel_of(interaction: Interaction) -> Parent:
    """The channel that would hold a new thread. In a forum, commands are always typed inside some post."""
    typed_in = interaction.channel
    channel_id = typed_in.parent_id if isinstance(typed_in, discord.Thread) else interaction.channel_id
    channel = interaction.guild.get_channel(channel_id or 0) if interaction.guild else None
    if not isinstance(channel, Parent):
        raise MoothallError("discord.wrong_channel")
    return channel


def home_for(interaction: Interaction, settings: ServerSettings) -> Parent:
    channel = channel_of(interaction)
    require_listed(channel, settings)
    # First, since what Discord tells us about a channel hidden from the bot says nothing about the member.
    if error := permission_error(channel, language_for(interaction)):
        raise error
    if (
        isinstance(interaction.user, discord.Member)
        and not channel.permissions_for(interaction.user).send_messages
    ):
        raise MoothallError("discord.member_cannot_post", channel=channel.name)
    return channel


def require_listed(channel: Parent, settings: ServerSettings) -> None:
    if settings.channels and str(channel.id) not in settings.channels:
        raise MoothallError("discord.channel_not_allowed")


def announcement(opened: Opening) -> Part:
    """The message that the thread hangs from. It has the thread's ID."""
    return render(notice(announcement_text(opened)))[0]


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
