"""Turns what members do to messages in a discussion's thread into inputs."""

import asyncio
import re
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from weakref import WeakValueDictionary

import discord

from bot.core.discussion import Header
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Member, ReferenceAdded
from bot.core.feature import formats
from bot.discord_ui.access import has_role, manages_threads, member_of, require_role
from bot.discord_ui.attachments import upload_of
from bot.discord_ui.edit_posts import revise_posts, until_delivered
from bot.discord_ui.markup import to_messages
from bot.discord_ui.output import DiscordContext
from bot.discord_ui.proxies import Original, Proxies
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, arguments
from bot.discord_ui.webhooks import username
from bot.engine.privacy import Rewritten
from bot.engine.service import Service
from bot.views.post import notice
from bot.views.strings import explain

# These would hold for a member's every message. Who was told stays in memory, out of the store.
_SAID_ONCE = ("discord.unreadable", "discord.unlisted_role", "discord.media", "discord.needs_role")
_REMEMBERED = 5000
# Older messages are found by a restart, which has forgotten who was told.
_FRESH = timedelta(minutes=5)
_SPEECH = (discord.MessageType.default, discord.MessageType.reply)
_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_MEDIA = ("image/", "audio/", "video/")


class Refusals:
    """Tells members why a message was not taken in."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._told: deque[tuple[str, int, str]] = deque(maxlen=_REMEMBERED)

    async def tell(self, discussion: str, message: discord.Message, error: MoothallError) -> None:
        if error.key in _SAID_ONCE:
            telling = (discussion, message.author.id, error.key)
            if telling in self._told or message.created_at < discord.utils.utcnow() - _FRESH:
                return
            self._told.append(telling)
        with suppress(MoothallError, *DISCORD_ERRORS):
            language = (await self._service.state(discussion)).language
            [part] = to_messages(notice(explain(language, error)))
            await asyncio.wait_for(message.reply(**arguments(part)), DEADLINE)


def is_from_member(message: discord.Message) -> bool:
    return message.type in _SPEECH and not message.author.bot and not message.webhook_id


def text_of(message: discord.Message) -> str:
    forwarded = (snapshot.content for snapshot in message.message_snapshots)
    return _CUSTOM_EMOJI.sub(r"\1", "\n".join((message.clean_content, *forwarded))).strip()


def documents_of(message: discord.Message, format: str) -> list[discord.Attachment]:
    if formats()[format].files:
        return list(message.attachments)
    return [each for each in message.attachments if not (each.content_type or "").startswith(_MEDIA)]


class Listener:
    def __init__(self, service: Service, context: DiscordContext) -> None:
        self._service = service
        self._context = context
        self._proxies = Proxies()
        self._refusals = Refusals(service)
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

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
            if header is None or header.status == "ended":
                return
            if not is_foreign_webhook:
                await self.take_in(header, message)
            elif original := self._proxies.reposted(message):
                await self._replace(header, original)

    async def edited(self, message: discord.Message) -> None:
        # Discord also reports a pin or a link's preview this way, and neither has a time of editing.
        if not message.edited_at or not (self._is_foreign_webhook(message) or is_from_member(message)):
            return
        async with self.discussion_in(message.channel.id) as header:
            if header:
                await self.follow_edit(header, message)

    async def follow_edit(self, header: Header, message: discord.Message) -> None:
        privacy, message_id = self._service.privacy, str(message.id)
        await self.apply(lambda: privacy.edit_message(header.id, message_id, text_of(message)))
        state = await self._service.retrying(lambda: self._service.state(header.id))
        added = (r.event for r in state.records if isinstance(r.event, ReferenceAdded))
        attached = [each for each in added if each.message_id == message_id and each.author]
        if len(attached) > len(documents_of(message, header.format)) and (author := attached[0].author):
            # The log does not say which file was removed, so those that remain are read again.
            await self.apply(lambda: privacy.erase_attachments(header.id, message_id))
            await self._add_documents(header, message, author)

    async def deleted(self, thread_id: int, message_ids: Collection[int]) -> None:
        async with self.discussion_in(thread_id) as header:
            if header is None:
                return
            for original in filter(None, map(self._proxies.deleted, message_ids)):
                await self._replace(header, original)
            gone = set(map(str, message_ids))
            await self.apply(lambda: self._service.privacy.erase_messages(header.id, gone))

    async def take_in(self, header: Header, message: discord.Message) -> None:
        settings = await self._service.retrying(lambda: self._service.policies.settings(header.place.server))
        try:
            if not has_role(message.author, settings):
                raise MoothallError("discord.unlisted_role")
            await self._service.retrying(lambda: self._take_in(header, message))
        except MoothallError as error:
            await self._refusals.tell(header.id, message, error)

    async def apply(self, change: Callable[[], Awaitable[Rewritten | None]]) -> None:
        if rewritten := await self._service.retrying(change):
            await revise_posts(self._context, rewritten)

    async def _take_in(self, header: Header, message: discord.Message) -> None:
        text, author = text_of(message), member_of(message.author)
        if not text and not message.attachments and not self._context.client.intents.message_content:
            raise MoothallError("discord.unreadable")
        await require_role(self._service, header, message.author)
        # First, so that the answer to the message can draw on them.
        refusals = await self._add_documents(header, message, author)
        if len(message.attachments) > len(documents_of(message, header.format)):
            refusals.append(MoothallError("discord.media"))
        if text:
            addressee, reply_to = await self._replied_to(header, message)
            point = Contributed(
                author=author,
                message_id=str(message.id),
                text=text,
                link=message.jump_url,
                addressee=addressee,
                reply_to=reply_to,
            )
            await self._service.discussions.contribute(header.id, point, manages_threads(message))
            self._proxies.heard(message.channel.id, point)
        if refusals:
            raise refusals[0]

    def _is_foreign_webhook(self, message: discord.Message) -> bool:
        return bool(message.webhook_id) and message.application_id != self._context.client.application_id

    async def _add_documents(
        self, header: Header, message: discord.Message, author: Member
    ) -> list[MoothallError]:
        """Adds a message's attachments to the discussion, and returns why any could not be added."""
        refusals = []
        for attachment in documents_of(message, header.format):
            try:
                upload = await upload_of(self._service, header.format, attachment)
                await self._service.retrying(
                    partial(self._service.attach, header, author, upload, str(message.id))
                )
            except MoothallError as error:
                refusals.append(error)
        return refusals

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
        await self.apply(lambda: privacy.replace_message(header.id, point.message_id, replacement))
        if documents_of(repost, header.format):
            await self.apply(lambda: privacy.erase_attachments(header.id, point.message_id))
            await self._add_documents(header, repost, point.author)
