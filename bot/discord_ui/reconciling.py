"""Webhook posts have no nonce. After a doubtful send, the thread itself says what arrived."""

from collections.abc import Sequence
from contextlib import suppress

import discord

from bot.core.discussion import Receipt
from bot.discord_ui.hints import HINT_PREFIX
from bot.discord_ui.identities import Identities
from bot.discord_ui.threads import parent_of


async def unrecorded_posts(
    thread: discord.Thread, receipts: Sequence[Receipt], identities: Identities, application: int | None
) -> list[discord.Message]:
    """Our posts since the last receipt, in order, after deleting any that copies the one before it.

    One post is in flight at a time, so these can only be the first parts of the next event.
    """
    last = int(receipts[-1].message_id) if receipts else thread.id
    history = thread.history(after=discord.Object(last - 1), limit=None, oldest_first=True)
    posts = [message async for message in history if _is_post(message, application)]
    if len(posts) > 1:
        posts = await _without_copies(thread, posts, identities)
    return [message for message in posts if message.id > last]


def _is_post(message: discord.Message, application: int | None) -> bool:
    """Whether it came from the log, unlike a forum's starter, a hint, or an answer to someone."""
    assert message.guild
    me = message.guild.me.id
    if message.type is not discord.MessageType.default or message.interaction_metadata:
        return False
    if message.webhook_id:
        return message.application_id == application
    return message.author.id == me and message.id != message.channel.id and not is_hint(message)


def is_hint(message: discord.Message) -> bool:
    return (
        message.guild is not None
        and message.author == message.guild.me
        and message.content.startswith(HINT_PREFIX)
    )


async def _without_copies(
    thread: discord.Thread, posts: Sequence[discord.Message], identities: Identities
) -> list[discord.Message]:
    kept, previous = [], None
    for post in posts:
        message = post
        if post.webhook_id and (webhook := await identities.by_id(parent_of(thread), post.webhook_id)):
            # Only its webhook may delete it, or read it without the message-content intent.
            with suppress(discord.NotFound):
                message = await webhook.fetch_message(post.id, thread=thread)
        words = (message.content, *((embed.title, embed.description) for embed in message.embeds))
        if words == previous and words != ("",):
            with suppress(discord.NotFound, discord.Forbidden):
                await message.delete()
        else:
            kept.append(post)
        previous = words
    return kept
