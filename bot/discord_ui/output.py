"""Shows one discussion in its thread, each post exactly once."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import discord

from bot.core.cast import Persona
from bot.core.discussion import Header, Receipt
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Ended, Record, Resumed, Statement
from bot.core.feature import format_of
from bot.core.language import length_of
from bot.core.state import State
from bot.core.steps import Idle, Signal, Waiting, Working
from bot.discord_ui.attachments import with_files, without_files
from bot.discord_ui.markup import Part, to_messages
from bot.discord_ui.reconciling import Reconciler
from bot.discord_ui.sending import (
    BAD_WEBHOOK_TOKEN,
    DEADLINE,
    DISCORD_ERRORS,
    UNKNOWN_CHANNEL,
    UNKNOWN_WEBHOOK,
    arguments,
    is_passing,
    is_refused_name,
    within,
)
from bot.discord_ui.threads import closure, find_thread, meaning_of, parent_of
from bot.discord_ui.typing_indicator import TypingIndicator
from bot.discord_ui.webhooks import Webhooks, username
from bot.engine.dependencies import Dependencies
from bot.engine.outbox import DeliveryDelayed
from bot.engine.tasks import Tasks
from bot.views.post import Line, Post, display_name, notice
from bot.views.posts import post_for
from bot.views.status import describe_wait
from bot.views.strings import say

# Words, or characters, a second.
_READING_SPEED = {"en": 4.0, "ja": 10.0}
_SHORTEST_READ, _LONGEST_READ = 4.0, 25.0
_LAST_LOOK_SECONDS = 3.0
_CHAT_SECONDS = 8.0
HEARD = "👀"


class _NoWebhook(DeliveryDelayed):
    """Its name was refused, or even a fresh webhook failed. The next try is the bot's own, with a label."""


@dataclass(frozen=True, slots=True)
class DiscordContext:
    """What every thread's output shares."""

    client: discord.Client
    webhooks: Webhooks
    deps: Dependencies
    pace: float | None
    tasks: Tasks

    def post_for(self, state: State, record: Record) -> Post | None:
        reads_messages = self.client.intents.message_content
        join = say(state.language, "discord.join" if reads_messages else "discord.join_by_command")
        post = post_for(state, record, join)
        if post and format_of(state).awaits_message(record.event) and not reads_messages:
            return replace(post, lines=(*post.lines, Line(say(state.language, "discord.turn_by_command"))))
        return post


class ThreadOutput:
    streams = False
    burst_seconds = 2.0

    def __init__(self, context: DiscordContext, header: Header) -> None:
        self._context = context
        self._place = header.place
        self._typing = TypingIndicator(context.client.get_partial_messageable(int(header.place.thread)))
        self._reconciler = Reconciler(
            header.id, context.deps.store.log, context.webhooks, context.client.application_id
        )
        self._webhooks_failed_at = 0
        self._deadline: asyncio.Timeout

    async def reading_seconds(self, state: State, record: Record) -> float:
        if not (isinstance(record.event, Statement) or _holds_back(state, record)):
            return 0
        pace = (await self._context.deps.policies.settings(self._place.server)).pace
        pace = self._context.pace if pace is None else pace
        if not isinstance(record.event, Statement):
            return _CHAT_SECONDS if pace is None else min(pace, _CHAT_SECONDS)
        if pace is not None:
            return pace
        length = length_of(f"{record.event.text} {record.event.reasons}", state.language)
        return min(max(length / _READING_SPEED[state.language], _SHORTEST_READ), _LONGEST_READ)

    def signal(self, state: State, signal: Signal) -> None:
        match signal:
            case Working(due_in):
                self._typing.working(due_in)
            case Idle():
                self._typing.idle()
            case Waiting(seconds=seconds) if self._typing.would_be_felt(seconds):
                self._typing.waiting(describe_wait(state.language, signal))

    async def show(self, state: State, record: Record, doubtful: bool) -> Sequence[Receipt]:
        post = self._context.post_for(state, record)
        if isinstance(record.event, Contributed) and format_of(state).acknowledges(state, record.event):
            self._context.tasks.start(self._acknowledge(record.event))
        if post is None:
            return ()
        try:
            async with asyncio.timeout(DEADLINE) as self._deadline:
                return await self._deliver(state, record, post, doubtful)
        except DISCORD_ERRORS as error:
            if isinstance(error, discord.HTTPException) and not is_passing(error):
                raise meaning_of(error, self._context.client, self._place, state.language) or error from None
            raise DeliveryDelayed from None

    async def close(self) -> None:
        await self._typing.close()
        if self._reconciler.expects_copies:
            with suppress(MoothallError, DeliveryDelayed, *DISCORD_ERRORS):
                async with asyncio.timeout(_LAST_LOOK_SECONDS):
                    await self._reconciler.sweep(await find_thread(self._context.client, self._place))

    async def _acknowledge(self, point: Contributed) -> None:
        thread = self._context.client.get_channel(int(self._place.thread))
        if not (point.link and isinstance(thread, discord.Thread) and thread.parent):
            return
        if thread.permissions_for(thread.guild.me).add_reactions:
            with suppress(*DISCORD_ERRORS):
                message = thread.get_partial_message(int(point.message_id))
                await within(message.add_reaction(HEARD), DEADLINE)

    async def _deliver(self, state: State, record: Record, post: Post, doubtful: bool) -> list[Receipt]:
        thread = await find_thread(self._context.client, self._place)
        # Posting reopens an archived thread, which only a member's command should do.
        if (closed := closure(thread)) and (thread.locked or not _is_asked_for(state, record)):
            raise closed
        self._typing.clear()
        if post.speaker and not await self._context.webhooks.webhook_for(parent_of(thread), post.speaker):
            post = await self._labelled(state, thread, post, post.speaker)
        if post.speaker and self._webhooks_failed_at == record.seq:
            post = labelled(post, post.speaker)
        post = await with_files(self._context.deps, state, record, post, thread)
        parts, arrived = to_messages(post), []
        if doubtful:
            arrived = await self._reconciler.adopt(thread, parts, by_webhook=post.speaker is not None)
        elif self._reconciler.expects_copies:
            await self._reconciler.sweep(thread)
        try:
            for part in parts[len(arrived) :]:
                arrived.append(await self._send(state, thread, post.speaker, part))
        except _NoWebhook:
            self._webhooks_failed_at = record.seq
            raise
        return [
            Receipt(record.seq, n, str(sent.id), str(sent.webhook_id or "")) for n, sent in enumerate(arrived)
        ]

    async def _send(
        self, state: State, thread: discord.Thread, speaker: Persona | None, part: Part
    ) -> discord.Message:
        try:
            if speaker:
                return await self._send_as(speaker, thread, part, state.id)
            return await thread.send(**arguments(part, state.id))
        except discord.HTTPException as error:
            if is_passing(error) or meaning_of(error, self._context.client, self._place, state.language):
                raise
            if part.files:
                return await self._send(state, thread, speaker, without_files(part, state.language))
            # Sending it again would change nothing, and the debate must not hang on it.
            [refusal] = to_messages(notice(say(state.language, "discord.refused", code=error.code)))
            return await thread.send(**arguments(refusal))

    async def _send_as(
        self, speaker: Persona, thread: discord.Thread, part: Part, subject: str, may_refresh: bool = True
    ) -> discord.Message:
        webhooks = self._context.webhooks
        webhook = await webhooks.webhook_for(parent_of(thread), speaker)
        if webhook is None:
            raise DeliveryDelayed  # The next try posts it with a label.
        try:
            # Waiting behind the channel's other threads is no fault.
            self._deadline.reschedule(None)
            async with webhooks.turn(thread.parent_id):
                self._deadline.reschedule(asyncio.get_running_loop().time() + DEADLINE)
                sent: discord.Message = await webhook.send(
                    username=username(speaker), thread=thread, wait=True, **arguments(part, subject)
                )
        except discord.HTTPException as error:
            if is_refused_name(error):
                webhooks.note_refused(speaker)
                raise _NoWebhook from None
            # A webhook that was moved does not know this thread.
            if error.code not in (UNKNOWN_WEBHOOK, BAD_WEBHOOK_TOKEN, UNKNOWN_CHANNEL):
                raise
            webhooks.forget(thread.parent_id)
            if not may_refresh:
                raise _NoWebhook from None
            return await self._send_as(speaker, thread, part, subject, may_refresh=False)
        return sent

    async def _labelled(self, state: State, thread: discord.Thread, post: Post, speaker: Persona) -> Post:
        receipts = await self._context.deps.store.log.receipts(state.id)
        plain = (post_for(state, state.record(r.seq)) for r in receipts if not r.webhook_id)
        explained = any(earlier and earlier.speaker for earlier in plain)
        parent, post = parent_of(thread), labelled(post, speaker)
        key = "webhooks_full" if parent.permissions_for(parent.guild.me).manage_webhooks else "no_webhooks"
        key = "name_refused" if self._context.webhooks.refuses(speaker) else key
        why = Line(say(state.language, f"discord.{key}", channel=parent.name), "note")
        return post if explained else replace(post, lines=(*post.lines, why))


def labelled(post: Post, speaker: Persona) -> Post:
    return replace(post, speaker=None, lines=(Line(display_name(speaker), "heading"), *post.lines))


def _is_asked_for(state: State, record: Record) -> bool:
    later = (r.event for r in state.records[record.seq - 1 :])
    return any(isinstance(event, Resumed | Ended) and event.author for event in later)


def _holds_back(state: State, record: Record) -> bool:
    """Whether it is members' talk that the next statement should not break into. A question cannot wait."""
    is_chat = isinstance(record.event, Contributed) and record.event.intent == "chat"
    return is_chat and not any(point.addressee for point in state.pending.values())
