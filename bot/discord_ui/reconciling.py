"""Reads a thread after a doubtful send to learn what arrived, since webhook posts have no nonce."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import discord

from bot.discord_ui.markup import Part
from bot.discord_ui.sending import DEADLINE, NO_PINGS, is_passing
from bot.discord_ui.threads import parent_of
from bot.discord_ui.typing_indicator import HINT_PREFIX
from bot.discord_ui.webhooks import Webhooks
from bot.engine.store_port import LogStore

Words = tuple[str, ...]


class Reconciler:
    """Adopts or deletes our posts without receipts. One is sent at a time, so each is that one or a copy."""

    def __init__(self, discussion: str, store: LogStore, webhooks: Webhooks, application: int | None) -> None:
        self._discussion = discussion
        self._store = store
        self._webhooks = webhooks
        self._application = application
        self._watch_after: int | None = None
        self._watch_until = 0.0

    @property
    def expects_copies(self) -> bool:
        """Whether a send that we gave up on may still land, before or after its replacement."""
        return self._watch_after is not None

    async def adopt(
        self, thread: discord.Thread, parts: Sequence[Part], by_webhook: bool
    ) -> list[discord.Message]:
        """Returns the parts of a doubtful post that have arrived, in order, edited to their present words."""
        arrived = await self._look(thread, parts)
        for message, part in zip(arrived, parts, strict=False):
            # What it quotes may have been edited or erased since.
            if bool(message.webhook_id) == by_webhook and _words_in(message) not in ((), _words_of(part)):
                with _unless_refused():
                    await message.edit(
                        content=part.content or None, embed=part.embed, allowed_mentions=NO_PINGS
                    )
        if len(arrived) < len(parts):
            self._watch_until = time.monotonic() + DEADLINE
        self._stop_watching_if_due()
        return arrived

    async def sweep(self, thread: discord.Thread) -> None:
        await self._look(thread, ())
        self._stop_watching_if_due()

    def _stop_watching_if_due(self) -> None:
        if time.monotonic() > self._watch_until:
            self._watch_after = None

    async def _look(self, thread: discord.Thread, parts: Sequence[Part]) -> list[discord.Message]:
        """Deletes copies, and returns our other posts since the last receipt."""
        receipts = await self._store.receipts(self._discussion)
        recorded = {int(receipt.message_id) for receipt in receipts}
        if self._watch_after is None:
            # The last recorded post is included, since whoever ran this before may have sent it twice.
            earlier = (int(r.message_id) for r in receipts if r.seq < receipts[-1].seq)
            self._watch_after = max(earlier, default=thread.id)
        history = thread.history(after=discord.Object(self._watch_after), limit=None, oldest_first=True)
        posts = [message async for message in history if _is_post(message, self._application)]
        if all(post.id in recorded for post in posts):
            return []
        posts = [await self._in_full(thread, post, recorded) for post in posts]
        standing = {_words_in(post) for post in posts if post.id in recorded}
        last = max(recorded, default=0)
        arrived: list[discord.Message] = []
        for post in (post for post in posts if post.id not in recorded):
            words = _words_in(post)
            # Two notices in a row can rightly have the same words.
            is_due = post.id > last and len(arrived) < len(parts) and words == _words_of(parts[len(arrived)])
            if words and words in standing and not is_due:
                with _unless_refused():
                    await post.delete()
            elif post.id > last:
                arrived.append(post)
                standing.add(words)
        return arrived

    async def _in_full(
        self, thread: discord.Thread, post: discord.Message, recorded: set[int]
    ) -> discord.Message:
        """Refetches a post by its webhook, which alone may edit it, or read it without the content intent."""
        if not post.webhook_id or (post.id in recorded and _words_in(post)):
            return post
        if webhook := await self._webhooks.by_id(parent_of(thread), post.webhook_id):
            with suppress(discord.NotFound):
                return await webhook.fetch_message(post.id, thread=thread)
        return post


def _is_post(message: discord.Message, application: int | None) -> bool:
    """Whether a message came from the log, unlike a forum's starter, a hint, or an answer to someone."""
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


def _words_in(message: discord.Message) -> Words:
    """A message's texts, for comparison; empty if it cannot be read."""
    return _words(message.content, message.embeds)


def _words_of(part: Part) -> Words:
    return _words(part.content, [part.embed] if part.embed else [])


def _words(content: str, embeds: Sequence[discord.Embed]) -> Words:
    texts = (content, *(text for embed in embeds for text in (embed.title, embed.description)))
    return tuple(text.strip() for text in texts if text)


@contextmanager
def _unless_refused() -> Iterator[None]:
    try:
        yield
    except discord.HTTPException as error:
        if is_passing(error):
            raise
