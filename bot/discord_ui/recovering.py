"""Catches up with a server after a restart or a fresh connection, which replays nothing."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial

import discord

from bot.core.discussion import Header
from bot.core.errors import MoothallError
from bot.core.events import Authored, Contributed, Ended, ReferenceAdded, Resumed
from bot.core.feature import format_of, formats
from bot.core.state import State
from bot.discord_ui.edit_posts import Reviser
from bot.discord_ui.listening import Listener
from bot.discord_ui.messages import Reading, edited_words, is_from_member, readings_of, text_of
from bot.discord_ui.options import FRONT
from bot.discord_ui.output import DiscordContext
from bot.discord_ui.reconciling import is_hint
from bot.discord_ui.relayed import log_relayed, relayed_point
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, is_passing, within
from bot.discord_ui.threads import ThreadLifecycle, closure, find_thread, meaning_of
from bot.engine.outbox import DeliveryDelayed, PlaceClosed
from bot.engine.privacy import Rewritten
from bot.engine.service import Service
from bot.engine.tasks import backoff

log = logging.getLogger(__name__)
# Leaves most of Discord's request limit to the debates that are already going again.
_AT_ONCE = 8
# Version 1 did not log refusals, so its old points must not be taken for missed ones.
_RELAY_SECONDS = 86_400
_READING_SECONDS = 900
_HEARING_SECONDS = 8
_LATE_QUESTION_SECONDS = 3600


class Recovery:
    def __init__(
        self,
        context: DiscordContext,
        service: Service,
        listener: Listener,
        lifecycle: ThreadLifecycle,
        reviser: Reviser,
    ) -> None:
        self._context = context
        self._client = context.client
        self._service = service
        self._listener = listener
        self._lifecycle = lifecycle
        self._reviser = reviser
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._caught_up: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._started_at = discord.utils.utcnow()

    async def catch_up(self, guild: discord.Guild) -> None:
        """Recovers a server's unfinished discussions and open threads only, however many are stored."""
        threads = [str(thread.id) for thread in guild.threads if thread.owner_id == guild.me.id]

        async def candidates() -> list[Header]:
            return [
                *await self._service.unfinished(FRONT, [str(guild.id)]),
                *await self._service.in_threads(threads),
            ]

        headers = {header.id: header for header in await self._service.retrying(candidates)}
        await asyncio.gather(*map(self._keep_trying, headers.values()))
        self._caught_up[str(guild.id)].set()

    async def until_heard(self, header: Header) -> None:
        """Waits a little for messages and files that were sent earlier, which an end would shut out."""
        if not header.place.thread:
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(_HEARING_SECONDS):
                await self._caught_up[header.place.server].wait()
                async with self._listener.discussion_in(int(header.place.thread)):
                    pass
                await self._listener.readings.until_read(header.id)

    async def _keep_trying(self, header: Header) -> None:
        waits = backoff()
        while True:
            try:
                async with self._slots:
                    return await self._service.retrying(partial(self._recover, header))
            except PlaceClosed as reason:
                return await self._close(header, reason)
            except MoothallError as error:
                return log.warning("Discussion %s cannot go on: %s", header.id, error.key)
            except (DeliveryDelayed, *DISCORD_ERRORS) as error:
                if isinstance(error, discord.HTTPException) and not is_passing(error):
                    meaning = meaning_of(error, self._client, header.place, "en")
                    return await self._close(header, meaning or PlaceClosed("discord.no_access"))
                await asyncio.sleep(next(waits))

    async def _close(self, header: Header, reason: PlaceClosed) -> None:
        # Thousands at once would wait for the database past its deadline, and all try again.
        async with self._slots:
            await self._lifecycle.close(header, reason)

    async def _recover(self, header: Header) -> None:
        async with self._listener.discussion_in(int(header.place.thread)):
            async with asyncio.timeout(DEADLINE):
                thread = await find_thread(self._client, header.place)
                # From the start, since edits and deletions were missed too.
                messages = [message async for message in thread.history(limit=None, oldest_first=True)]
            was_live = self._service.is_live(header.id)
            async with self._service.held(header.id) as state:
                relayed = _relayed_unheard(state, messages)
                changes = await self._follow_changes(state, messages)
                for message, readings in _unheard(state, messages):
                    await self._take_in(header, message, readings)
                for point in relayed:
                    with suppress(MoothallError):
                        await log_relayed(self._service, header, point)
                # Last, since what was just taken in may call for an answer.
                if closed := closure(thread):
                    await self._service.shut_out(header.id, closed)
            # Only now, since revising waits for a post that is due, and none is sent while it is held.
            for rewritten in filter(None, changes):
                await self._reviser.revise(rewritten.revision)
            for message in self._edited(state, messages):
                await self._listener.follow_edit(header, message)
        for hint in filter(is_hint, messages):
            if not was_live or hint.created_at < self._started_at:
                with suppress(*DISCORD_ERRORS):
                    await within(hint.delete(), DEADLINE)

    async def _take_in(self, header: Header, message: discord.Message, readings: list[Reading]) -> None:
        settings = await self._service.policies.settings(header.place.server)
        needs_roles = settings.roles or await formats()[header.format].required_role(self._service, header.id)
        if message.guild and (needs_roles or str(message.author.id) != header.starter):
            # History, unlike the gateway, does not say which roles an author has.
            with suppress(discord.NotFound):
                message.author = await within(message.guild.fetch_member(message.author.id), DEADLINE)
        await self._listener.take_in(header, message, readings)

    async def _follow_changes(self, state: State, messages: list[discord.Message]) -> list[Rewritten | None]:
        """Applies missed edits and deletions to the log, before any prompt can hold the old words."""
        privacy = self._service.privacy
        changes = [
            partial(privacy.edit_message, state.id, str(message.id), await edited_words(message))
            for message in self._edited(state, messages)
        ]
        # An empty history means that we may not read it, not that everything was deleted.
        if messages and (gone := _logged(state) - {str(message.id) for message in messages}):
            changes.append(partial(privacy.erase_messages, state.id, gone))
        return [await self._service.retrying(change) for change in changes]

    def _edited(self, state: State, messages: list[discord.Message]) -> list[discord.Message]:
        logged, client = _logged(state), self._client
        return [
            message
            for message in messages
            if message.edited_at
            and str(message.id) in logged
            and message.application_id != client.application_id
            if client.intents.message_content or text_of(message)
        ]


def _logged(state: State) -> set[str]:
    """The messages whose words the log still holds."""
    events = (record.event for record in state.records)
    return {e.message_id for e in events if isinstance(e, Authored) and e.message_id and e.author}


def _relayed_unheard(state: State, messages: list[discord.Message]) -> list[Contributed]:
    """The `/debate say` points that were posted, but not logged before the bot died."""
    since = state.records[-1].at - _RELAY_SECONDS
    points = (relayed_point(message) for message in messages if message.created_at.timestamp() > since)
    return [point for point in points if point and point.message_id not in state.heard]


def _unheard(state: State, messages: list[discord.Message]) -> list[tuple[discord.Message, list[Reading]]]:
    """The members' messages that the log lacks in whole or in part, each with its unread readings."""
    added = Counter(r.event.message_id for r in state.records if isinstance(r.event, ReferenceAdded))
    turns = [
        (r.at, isinstance(r.event, Ended)) for r in state.records if isinstance(r.event, Ended | Resumed)
    ]
    # One that we have answered already held nothing that could be used.
    refused = {m.reference.message_id for m in messages if m.reference and m.guild and m.author == m.guild.me}
    erased = {
        r.event.message_id for r in state.records if isinstance(r.event, Authored) and not r.event.author
    }
    unheard = []
    for message in (each for each in messages if is_from_member(each) and each.id not in refused):
        written, message_id = message.created_at.timestamp(), str(message.id)
        was_ended = next((ended for at, ended in reversed(turns) if at <= written), False)
        if was_ended or state.ended:
            is_new = written > max(state.records[-1].at, time.time() - _LATE_QUESTION_SECONDS)
            if not (is_new and format_of(state).hears_after_end(state)):
                continue
        # An older one has been tried, and may be a picture without text.
        may_be_unread = written > state.records[-1].at - _READING_SECONDS
        readings = readings_of(message, state.opened.format)[added[message_id] :] if may_be_unread else []
        if message_id not in erased and (readings or message_id not in state.heard):
            unheard.append((message, readings))
    return unheard
