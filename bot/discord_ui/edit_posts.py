"""Revises our own posts after an edit or an erasure, so that they stop quoting the old words too."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

import discord

from bot.core.discussion import Header, Receipt
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Authored, Record, Restarted
from bot.core.state import State
from bot.discord_ui.attachments import has_files, with_files
from bot.discord_ui.markup import Part, to_messages
from bot.discord_ui.opening import announcement
from bot.discord_ui.output import DiscordContext, labelled
from bot.discord_ui.permissions import Parent
from bot.discord_ui.sending import (
    DEADLINE,
    DISCORD_ERRORS,
    NO_PINGS,
    REFUSED_CONTENT,
    REFUSED_UPLOAD,
    UNKNOWN_CHANNEL,
    UNKNOWN_MESSAGE,
    UNKNOWN_WEBHOOK,
    arguments,
    within,
)
from bot.engine.revisions import Revision
from bot.engine.service import Service
from bot.views.post import notice
from bot.views.strings import say

log = logging.getLogger(__name__)
T = TypeVar("T")
# In intervals. Discord blocks an address whose requests it has to refuse too often.
_LONGEST_GAP = 16
_LOOKS = (0.05, 0.2, 0.5, 1, 2, 2, 4, 5)


class _Uneditable(Exception):
    """The post's webhook is gone, so only someone with Manage Messages can be rid of it."""


class _PutOff(Exception):
    """The bot lacks a permission, which it may be given again."""


class Reviser:
    """Revises posts, and tries again, across restarts, for as long as Discord puts it off."""

    interval = 60.0

    def __init__(self, context: DiscordContext, service: Service) -> None:
        self._context = context
        self._service = service
        self._revisions = service.privacy.revisions
        self._under_way: set[str] = set()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def revise(self, revision: Revision) -> bool:
        """Whether the old words are now gone from the screen."""
        self._under_way.add(revision.id)
        try:
            # One at a time, or a slow pass would put back words that a later one has taken out.
            async with self._locks.setdefault(revision.discussion, asyncio.Lock()):
                return await self._service.retrying(partial(self._revise, revision))
        finally:
            self._under_way.discard(revision.id)

    async def keep_trying(self) -> None:
        """Takes up what is unfinished, also from `moothall forget`. Each failure doubles its wait."""
        await self._context.client.wait_until_ready()
        tries: Counter[str] = Counter()
        while True:
            unfinished = await self._service.retrying(self._revisions.unfinished)
            tries = Counter({revision.id: tries[revision.id] + 1 for revision in unfinished})
            for revision in unfinished:
                is_due = tries[revision.id].bit_count() == 1 or tries[revision.id] % _LONGEST_GAP == 0
                if is_due and revision.id not in self._under_way and await self._is_ours(revision):
                    # A task of its own, so that a fault in it is logged and does not end this loop.
                    await asyncio.wait([self._context.tasks.start(self.revise(revision))])
            await asyncio.sleep(self.interval)

    async def _is_ours(self, revision: Revision) -> bool:
        header = await self._service.retrying(partial(self._service.header, revision.discussion))
        return header is None or self._context.client.get_guild(int(header.place.server)) is not None

    async def _revise(self, revision: Revision) -> bool:
        header = await self._service.header(revision.discussion)
        attempt = _Attempt(revision)
        if header:
            await self._edit_thread(header, revision, attempt)
        if attempt.is_put_off:
            await self._revisions.save(revision.model_copy(update={"done": tuple(attempt.done)}))
        else:
            await self._revisions.finish(revision)
        return not (attempt.is_put_off or attempt.is_impossible)

    async def _edit_thread(self, header: Header, revision: Revision, attempt: "_Attempt") -> None:
        context, client = self._context, self._context.client
        try:
            state = await self._service.state(header.id)
        except MoothallError as error:
            if isinstance(error, StoreError):
                raise
            return
        affected = _affected(state, frozenset(revision.seqs))
        if header.delivered + 1 in affected:
            is_posted = await until_delivered(context, state.id, header.delivered + 1)
            attempt.is_put_off = not is_posted and self._service.is_live(state.id)
        receipts = [r for r in await self._service.receipts(state.id) if r.seq in affected]
        if not (receipts or revision.relayed):
            return
        thread_id = int(header.place.thread)
        thread = client.get_channel(thread_id) or await attempt(partial(client.fetch_channel, thread_id))
        if not isinstance(thread, discord.Thread):
            return
        # Discord refuses edits in an archived thread, which is where old words usually are.
        if was_archived := thread.archived and not thread.locked:
            await attempt(partial(thread.edit, archived=False))
        if 1 in revision.seqs:
            await attempt(partial(_edit_announcement, client, thread, state), "announcement")
        for receipt in receipts:
            await attempt(partial(_edit, context, thread, state, receipt), receipt.message_id)
        if revision.relayed:
            points = (state.record(seq).event for seq in revision.seqs)
            erased = {
                p.message_id for p in points if isinstance(p, Authored) and p.message_id and not p.author
            }
            await attempt(partial(_delete_relayed, thread, erased), "copies")
        if not state.opened.topic and 1 in revision.seqs:
            await attempt(partial(thread.edit, name=say(state.language, "debate.erased")), "name")
        if was_archived:
            with suppress(*DISCORD_ERRORS):
                await within(thread.edit(archived=True), DEADLINE)


class _Attempt:
    """One pass over a revision's requests. One that fails does not stop the rest."""

    def __init__(self, revision: Revision) -> None:
        self._discussion = revision.discussion
        self.done = set(revision.done)
        self.is_put_off = self.is_impossible = False

    async def __call__(self, request: Callable[[], Awaitable[T]], name: str = "") -> T | None:
        """Makes the request, unless one with that name has been made before."""
        if name and name in self.done:
            return None
        result = None
        try:
            result = await within(request(), DEADLINE)
        except _Uneditable:
            self.is_impossible = True
            return None
        except (_PutOff, *DISCORD_ERRORS) as error:
            if (code := getattr(error, "code", 0)) in REFUSED_CONTENT:
                self.is_impossible = True
                return None
            if code not in (UNKNOWN_MESSAGE, UNKNOWN_CHANNEL):
                log.info("The thread of discussion %s cannot be revised yet: %s", self._discussion, error)
                self.is_put_off = True
                return None
        self.done.add(name)
        return result


async def until_delivered(context: DiscordContext, discussion: str, seq: int) -> bool:
    """Waits for post `seq`, which any process may be sending with old words. Later ones are made afresh."""
    for seconds in _LOOKS:
        header = await context.deps.store.catalogue.header(discussion)
        if header is None or header.delivered >= seq:
            return True
        await asyncio.sleep(seconds)
    return False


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
    part, message = await _part(context, thread, state, receipt), int(receipt.message_id)
    edit: Callable[..., Awaitable[object]] = thread.get_partial_message(message).edit
    if receipt.webhook_id:
        channel = await _parent(context.client, thread)
        if not (webhook := await context.webhooks.by_id(channel, int(receipt.webhook_id))):
            return await _delete_instead(thread, message)
        edit = partial(webhook.edit_message, message, thread=thread)
    edit = partial(edit, content=part.content or None, embed=part.embed, allowed_mentions=NO_PINGS)
    try:
        if not has_files(state, state.record(receipt.seq)):
            await edit()
        else:
            await edit(attachments=arguments(part).get("files", []))
    except discord.HTTPException as error:
        if error.code in REFUSED_UPLOAD:
            await edit(attachments=[])
        elif error.code == UNKNOWN_WEBHOOK:
            context.webhooks.forget(thread.parent_id)
            await _delete_instead(thread, message)
        else:
            raise


async def _delete_instead(thread: discord.Thread, message: int) -> None:
    """For a post whose webhook cannot be had."""
    held = thread.permissions_for(thread.guild.me) if thread.parent else discord.Permissions.none()
    if not held.manage_webhooks:
        raise _PutOff
    if not held.manage_messages:
        raise _Uneditable
    await thread.get_partial_message(message).delete()


async def _delete_relayed(thread: discord.Thread, message_ids: Collection[str]) -> None:
    """Deletes `/debate say` points. They are the bot's messages, so their author cannot."""
    if not message_ids:
        return
    if thread.parent and not thread.permissions_for(thread.guild.me).read_message_history:
        raise _PutOff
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
