"""After an edit or an erasure, our own posts must stop quoting the old words too."""

import asyncio
import logging

import discord

from bot.core.discussion import Receipt
from bot.core.events import Ended, Passed, Spoke
from bot.core.state import State
from bot.discord_ui.markup import Part, render
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, NO_PINGS
from bot.discord_ui.stage import Theatre, labelled
from bot.engine.privacy import Rewritten
from bot.views.post import notice
from bot.views.strings import say

log = logging.getLogger(__name__)


async def revise_posts(theatre: Theatre, rewritten: Rewritten) -> None:
    """As far as Discord allows: it refuses edits in an archived thread, for one."""
    state, place = rewritten.state, rewritten.header.place
    affected = _affected(state, rewritten.seqs)
    receipts = [r for r in await theatre.parts.store.log.receipts(state.id) if r.seq in affected]
    if not receipts:
        return
    thread = theatre.client.get_partial_messageable(int(place.thread))
    for receipt in receipts:
        try:
            async with asyncio.timeout(DEADLINE):
                await _edit(theatre, thread, int(place.channel), receipt, _part(theatre, state, receipt))
        except DISCORD_ERRORS as error:
            log.info("A post of discussion %s could not be revised: %s", state.id, error)


def _affected(state: State, changed: frozenset[int]) -> set[int]:
    affected = set(changed)
    for record in state.records:
        event = record.event
        quoted = event.answers if isinstance(event, Spoke | Passed) else ()
        if changed.intersection(event.unanswered if isinstance(event, Ended) else quoted):
            affected.add(record.seq)
    return affected


def _part(theatre: Theatre, state: State, receipt: Receipt) -> Part:
    erased = notice(say(state.language, "debate.erased"))
    post = theatre.post_for(state, state.record(receipt.seq)) or erased
    parts = render(labelled(post, post.speaker) if post.speaker and not receipt.webhook_id else post)
    return parts[receipt.part] if receipt.part < len(parts) else render(erased)[0]


async def _edit(
    theatre: Theatre, thread: discord.PartialMessageable, channel_id: int, receipt: Receipt, part: Part
) -> None:
    message_id, content = int(receipt.message_id), part.content or None
    if not receipt.webhook_id:
        message = thread.get_partial_message(message_id)
        await message.edit(content=content, embed=part.embed, allowed_mentions=NO_PINGS)
        return
    # The server may belong to another shard, and so be missing from the cache.
    channel = theatre.client.get_channel(channel_id) or await theatre.client.fetch_channel(channel_id)
    assert isinstance(channel, discord.TextChannel | discord.ForumChannel)
    if webhook := await theatre.identities.by_id(channel, int(receipt.webhook_id)):
        await webhook.edit_message(
            message_id, content=content, embed=part.embed, thread=thread, allowed_mentions=NO_PINGS
        )
