"""Turns what members do to messages in a discussion's thread into inputs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from functools import partial
from weakref import WeakValueDictionary

import discord

from bot.core.controls import MAX_CONTRIBUTION
from bot.core.discussion import Header
from bot.core.errors import CapError, MoothallError
from bot.core.events import Contributed, Member, ReferenceAdded
from bot.core.feature import formats
from bot.discord_ui.access import has_role, manages_threads, member_of, require_role
from bot.discord_ui.edit_posts import Reviser, until_delivered
from bot.discord_ui.message_readings import MessageReadings
from bot.discord_ui.messages import (
    Reading,
    attachments_of,
    audience_of,
    edited_words,
    is_from_member,
    is_long_post,
    is_unreadable,
    lone_link,
    readings_of,
    text_of,
    words_of,
)
from bot.discord_ui.output import DiscordContext
from bot.discord_ui.proxies import Original, Proxies
from bot.discord_ui.refusals import Refusals
from bot.discord_ui.webhooks import username
from bot.engine.privacy import Rewritten
from bot.engine.service import Service


class Listener:
    edit_seconds = 30.0
    """How long a member's further edits are gathered, since each one discards what was written ahead."""

    def __init__(self, service: Service, context: DiscordContext, reviser: Reviser) -> None:
        self._service = service
        self._context = context
        self._reviser = reviser
        self._proxies = Proxies()
        self._refusals = Refusals(service)
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._held_edits: dict[tuple[int, int], dict[int, discord.Message]] = {}
        self.readings = MessageReadings(service, context.tasks, self._refusals, self.discussion_in)

    @asynccontextmanager
    async def discussion_in(self, thread_id: int) -> AsyncIterator[Header | None]:
        """Yields a thread's discussion under a lock, so that a deletion never overtakes its message."""
        async with self._locks.setdefault(thread_id, asyncio.Lock()):
            headers = await self._service.retrying(lambda: self._service.in_threads([str(thread_id)]))
            yield headers[0] if headers else None

    async def created(self, message: discord.Message) -> None:
        is_foreign_webhook = self._is_foreign_webhook(message)
        if not (is_foreign_webhook or is_from_member(message)):
            return
        async with self.discussion_in(message.channel.id) as header:
            if header is None:
                return
            if not is_foreign_webhook:
                await self.take_in(header, message)
            elif original := self._proxies.reposted(message):
                await self._replace(header, original)

    async def edited(self, message: discord.Message) -> None:
        # Discord also reports a pin or a link's preview this way, and neither has a time of editing.
        if not message.edited_at or not (self._is_foreign_webhook(message) or is_from_member(message)):
            return
        key = message.channel.id, message.author.id
        is_gathering = key in self._held_edits
        self._held_edits.setdefault(key, {})[message.id] = message
        if is_gathering:
            return
        try:
            while held := self._held_edits[key]:
                self._held_edits[key] = {}
                async with self.discussion_in(message.channel.id) as header:
                    if header is None:
                        return
                    for each in held.values():
                        await self.follow_edit(header, each)
                await asyncio.sleep(self.edit_seconds)
        finally:
            del self._held_edits[key]

    async def follow_edit(self, header: Header, message: discord.Message) -> None:
        privacy, message_id, text = self._service.privacy, str(message.id), await edited_words(message)
        allowance = partial(
            self._service.discussions.allowance_error, header.place.server, member_of(message.author)
        )
        may_spend = not await self._service.retrying(allowance)
        await self.apply(lambda: privacy.edit_message(header.id, message_id, text, may_spend))
        cut_off = await self.readings.drop([message.id])
        state = await self._service.retrying(lambda: self._service.state(header.id))
        added = (r.event for r in state.records if isinstance(r.event, ReferenceAdded))
        attached = [each for each in added if each.message_id == message_id and each.author]
        readings = readings_of(message, header.format)
        if cut_off or len(attached) > len(readings):
            owner = cut_off[0] if cut_off else None
            author = Member(id=owner, name=message.author.display_name) if owner else attached[0].author
            assert author
            # The log does not say which file was removed, so those that remain are read again.
            await self.apply(lambda: privacy.erase_attachments(header.id, message_id))
            await self.readings.add(header, message, author, readings)

    async def deleted(self, thread_id: int, message_ids: Collection[int]) -> None:
        async with self.discussion_in(thread_id) as header:
            if header is None:
                return
            for original in filter(None, map(self._proxies.deleted, message_ids)):
                await self._replace(header, original)
            await self.readings.drop(list(message_ids))
            gone = set(map(str, message_ids))
            await self.apply(lambda: self._service.privacy.erase_messages(header.id, gone))
            # Whoever deletes a reference's card means to be rid of the reference.
            receipts = await self._service.retrying(lambda: self._service.receipts(header.id))
            if cards := {receipt.seq for receipt in receipts if receipt.message_id in gone}:
                await self.apply(lambda: self._service.privacy.remove_references(header.id, cards))

    async def take_in(
        self, header: Header, message: discord.Message, readings: list[Reading] | None = None
    ) -> None:
        """Logs a member's message. `readings` are those still to be read, if not all of them."""
        settings = await self._service.retrying(lambda: self._service.policies.settings(header.place.server))
        readings = readings_of(message, header.format) if readings is None else readings
        has_ended = header.status == "ended"
        try:
            if not has_role(message.author, settings):
                raise MoothallError("discord.unlisted_role")
            await self._service.retrying(
                lambda: self._take_in(header, message, [] if has_ended else readings)
            )
        except MoothallError as error:
            # Members may go on talking in the thread of a discussion that is over.
            if not has_ended or isinstance(error, CapError):
                await self._refusals.tell(header, message, error)

    async def apply(self, change: Callable[[], Awaitable[Rewritten | None]]) -> bool:
        """Makes the change in the log and in the thread. Returns whether the thread has it yet."""
        rewritten = await self._service.retrying(change)
        return rewritten is None or await self._reviser.revise(rewritten.revision)

    async def _take_in(self, header: Header, message: discord.Message, readings: list[Reading]) -> None:
        author, keeps_files = member_of(message.author), formats()[header.format].files
        if not (text_of(message) or message.attachments or self._context.client.intents.message_content):
            raise MoothallError("discord.unreadable")
        await require_role(self._service, header, message.author)
        text = text_of(message) if keeps_files else "" if lone_link(message) else await words_of(message)
        if not keeps_files and len(text) < MAX_CONTRIBUTION:
            # A long post is a reference too only if the point cannot hold all of it.
            readings = [each for each in readings if isinstance(each, str) or not is_long_post(each)]
        await self.readings.add(header, message, author, readings)
        if text:
            addressee, reply_to = await self._replied_to(header, message)
            point = Contributed(
                author=author,
                message_id=str(message.id),
                text=text,
                link=message.jump_url,
                addressee=addressee,
                reply_to=reply_to,
                audience=audience_of(message),
                awaits_file=bool(readings),
            )
            await self._service.discussions.contribute(header.id, point, manages_threads(message))
            self._proxies.heard(message.channel.id, point)
        if not keeps_files and any(map(is_unreadable, attachments_of(message))):
            raise MoothallError("discord.media")

    def _is_foreign_webhook(self, message: discord.Message) -> bool:
        return bool(message.webhook_id) and message.application_id != self._context.client.application_id

    async def _replied_to(self, header: Header, message: discord.Message) -> tuple[str, int]:
        """The ID of the persona and the `seq` of the event that a message replies to; "" and 0 if unknown."""
        if message.type is not discord.MessageType.reply or message.reference is None:
            return "", 0
        answered = message.reference.resolved
        if (
            formats()[header.format].replies_only
            and isinstance(answered, discord.Message)
            and answered.author.bot
        ):
            # Without its post's receipt, a note would be dropped as loose talk.
            await until_delivered(self._context, header.id, min(header.delivered + 1, header.last_seq))
        state = await self._service.state(header.id)
        for receipt in await self._service.receipts(header.id):
            if receipt.message_id == str(message.reference.message_id):
                post = self._context.post_for(state, state.record(receipt.seq))
                return post.speaker.id if post and post.speaker else "", receipt.seq
        # A reply can overtake the receipt.
        name = answered.author.name if isinstance(answered, discord.Message) and answered.webhook_id else None
        return next((persona.id for persona in state.cast if username(persona) == name), ""), 0

    async def _replace(self, header: Header, original: Original) -> None:
        """Swaps a point for its proxy's repost. The member's ID stays, so they can still have it erased."""
        repost, point = original.repost, original.point
        assert repost and point.author
        replacement = point.model_copy(
            update={
                "author": point.author.model_copy(update={"name": repost.author.name}),
                "message_id": str(repost.id),
                "text": text_of(repost),
                "link": repost.jump_url,
            }
        )
        privacy = self._service.privacy
        await self.readings.drop([int(point.message_id)])
        await self.apply(lambda: privacy.replace_message(header.id, point.message_id, replacement))
        if readings := readings_of(repost, header.format):
            await self.apply(lambda: privacy.erase_attachments(header.id, point.message_id))
            await self.readings.add(header, repost, point.author, readings)
