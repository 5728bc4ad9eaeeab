"""Revises our own posts after an edit or an erasure, so that they stop quoting the old words too."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import TypeVar

import discord

from bot.core.discussion import Receipt
from bot.core.events import Contributed, Record, Restarted
from bot.core.state import State
from bot.discord_ui.attachments import has_files, with_files
from bot.discord_ui.markup import Part, to_messages
from bot.discord_ui.opening import announcement
from bot.discord_ui.output import DiscordContext, labelled
from bot.discord_ui.permissions import Parent
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, NO_PINGS, arguments
from bot.engine.privacy import Rewritten
from bot.views.post import notice
from bot.views.strings import say

log = logging.getLogger(__name__)
T = TypeVar("T")
_LOOKS = (0.05, 0.2, 0.5, 1, 2, 2, 4, 5)


async def revise_posts(context: DiscordContext, rewritten: Rewritten, relayed: bool = False) -> None:
    """Edits affected posts where Discord allows. `relayed` also deletes erased `/debate say` points."""
    state, seqs, client = rewritten.state, rewritten.seqs, context.client
    affected = _affected(state, seqs)
    if (in_flight := rewritten.header.delivered + 1) in affected:
        await until_delivered(context, state.id, in_flight)
    receipts = [r for r in await context.deps.store.log.receipts(state.id) if r.seq in affected]
    if not (receipts or relayed):
        return
    attempt, thread_id = partial(_attempt, state.id), int(rewritten.header.place.thread)
    thread = client.get_channel(thread_id) or await attempt(partial(client.fetch_channel, thread_id))
    if not isinstance(thread, discord.Thread):
        return
    # Discord refuses edits in an archived thread, which is where old words usually are.
    was_archived = thread.archived and not thread.locked
    if was_archived:
        await attempt(partial(thread.edit, archived=False))
    for receipt in receipts:
        await attempt(partial(_edit, context, thread, state, receipt))
    if relayed:
        points = (state.record(seq).event for seq in seqs)
        erased = {point.message_id for point in points if isinstance(point, Contributed)}
        await attempt(partial(_delete_relayed, thread, erased))
    if 1 in seqs:
        await attempt(partial(_edit_announcement, client, thread, state))
        if not state.opened.topic:
            await attempt(partial(thread.edit, name=say(state.language, "debate.erased")))
    if was_archived:
        await attempt(partial(thread.edit, archived=True))


async def until_delivered(context: DiscordContext, discussion: str, seq: int) -> None:
    """Waits for post `seq`, which any process may be sending with old words. Later ones are made afresh."""
    for seconds in _LOOKS:
        header = await context.deps.store.catalogue.header(discussion)
        if header is None or header.delivered >= seq:
            return
        await asyncio.sleep(seconds)


async def _attempt(discussion: str, request: Callable[[], Awaitable[T]]) -> T | None:
    try:
        return await asyncio.wait_for(request(), DEADLINE)
    except DISCORD_ERRORS as error:
        log.info("The thread of discussion %s could not be fully revised: %s", discussion, error)
        return None


def _affected(state: State, changed: frozenset[int]) -> set[int]:
    affected = set(changed)
    for record in state.records:
        if changed.intersection(_quoted(state, record)) or has_files(state, record):
            affected.add(record.seq)
    return affected


def _quoted(state: State, record: Record) -> tuple[int, ...]:
    if isinstance(record.event, Restarted):
        # Once a point is erased, the log no longer says whether it was among those left unanswered.
        return tuple(seq for seq in state.contributions if seq < record.seq)
    return record.event.draws_on()


async def _part(context: DiscordContext, thread: discord.Thread, state: State, receipt: Receipt) -> Part:
    erased = notice(say(state.language, "debate.erased"))
    post = context.post_for(state, state.record(receipt.seq)) or erased
    post = labelled(post, post.speaker) if post.speaker and not receipt.webhook_id else post
    parts = to_messages(await with_files(context.deps, state, state.record(receipt.seq), post, thread))
    return parts[receipt.part] if receipt.part < len(parts) else to_messages(erased)[0]


async def _edit(context: DiscordContext, thread: discord.Thread, state: State, receipt: Receipt) -> None:
    part = await _part(context, thread, state, receipt)
    files = (
        {"attachments": arguments(part).get("files", [])}
        if has_files(state, state.record(receipt.seq))
        else {}
    )
    message_id, content = int(receipt.message_id), part.content or None
    if not receipt.webhook_id:
        message = thread.get_partial_message(message_id)
        await message.edit(content=content, embed=part.embed, allowed_mentions=NO_PINGS, **files)
        return
    channel = await _parent(context.client, thread)
    if webhook := await context.webhooks.by_id(channel, int(receipt.webhook_id)):
        await webhook.edit_message(
            message_id, content=content, embed=part.embed, thread=thread, allowed_mentions=NO_PINGS, **files
        )


async def _delete_relayed(thread: discord.Thread, message_ids: Collection[str]) -> None:
    """Deletes `/debate say` points. They are the bot's messages, so their author cannot."""
    if not message_ids:
        return
    async for message in thread.history(limit=None):
        if str(message.id) in message_ids and message.interaction_metadata:
            await message.delete()


async def _edit_announcement(client: discord.Client, thread: discord.Thread, state: State) -> None:
    parent = await _parent(client, thread)
    holder = thread if isinstance(parent, discord.ForumChannel) else parent
    content = announcement(state.opened).content
    await holder.get_partial_message(thread.id).edit(content=content, allowed_mentions=NO_PINGS)


async def _parent(client: discord.Client, thread: discord.Thread) -> Parent:
    """The thread's channel, fetched if need be: another shard's server is missing from the cache."""
    channel = client.get_channel(thread.parent_id) or await client.fetch_channel(thread.parent_id)
    assert isinstance(channel, Parent)
    return channel
