"""Starts the winner's debate, going on from wherever an earlier attempt was cut off."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import discord

from bot.core.discussion import Place
from bot.core.document import Document
from bot.core.errors import Conflict, FetchError, MoothallError
from bot.core.events import Member, Opening
from bot.core.schedule import Ballot
from bot.discord_ui.client import Moothall
from bot.discord_ui.opening import ARCHIVE_AFTER, announcement, open_thread, thread_name
from bot.discord_ui.permissions import Parent
from bot.discord_ui.schedule.channels import find_post, last_message, reopened
from bot.engine.stage import DeliveryDelayed
from bot.formats.schedule.rules import noted
from bot.views.strings import say

log = logging.getLogger(__name__)


async def start_debate(
    bot: Moothall, server: str, ballot: Ballot, find_channel: Callable[[], Awaitable[Parent]]
) -> None:
    assert bot.user and ballot.winner
    service = bot.service
    starter = Member(id=str(bot.user.id), name=say(ballot.language, "schedule.starter"))
    articles = await _article(bot, ballot)

    async def go_on() -> None:
        """With a debate that an earlier attempt stored, perhaps without its article."""
        async with service.held(ballot.id) as state:
            for article in [] if state.references else articles:
                with suppress(MoothallError):
                    await service.discussions.add_reference(ballot.id, starter, article)

    async def begin(place: Place) -> str:
        # Giving up on the database would archive the thread of a debate that it may have stored.
        try:
            await service.patiently(
                partial(service.discussions.start, opened, place, articles, discussion=ballot.id)
            )
        except Conflict:
            await service.patiently(go_on)
        return ballot.id

    if header := await service.store.catalogue.header(ballot.id):
        place = header.place
        await go_on()
    else:
        channel = await find_channel()
        # A motion from the server's own list may be in the other language.
        opened = await service.debates.plan(server, starter, ballot.winner.text, locale=ballot.language)
        _, place = await bot.starter.start(channel, opened, (), partial(_thread, bot, ballot), begin)
    await service.schedules.change(server, partial(noted, ballot=ballot.id, thread=place.thread))


async def _article(bot: Moothall, ballot: Ballot) -> list[Document]:
    if not (ballot.winner and ballot.winner.url):
        return []
    try:
        return [await bot.service.parts.reader.read_url(ballot.winner.url)]
    except FetchError as error:
        log.info("Discussion %s starts without its article: %s", ballot.id, error.key)
        return []


async def _thread(bot: Moothall, ballot: Ballot, channel: Parent, opened: Opening) -> discord.Thread:
    content = announcement(opened).content
    if message := await find_post(channel, ballot.sent_after, lambda sent: sent.content == content):
        if isinstance(message.channel, discord.Thread):
            return await reopened(message.channel)
        with suppress(discord.NotFound):
            return await reopened(await message.fetch_thread())
        return await message.create_thread(name=thread_name(opened), auto_archive_duration=ARCHIVE_AFTER)
    sending = partial(noted, ballot=ballot.id, sent_after=last_message(channel))
    await bot.service.schedules.change(str(channel.guild.id), sending)
    try:
        return await open_thread(channel, opened)
    except MoothallError as error:
        # No member is there to try again when Discord itself is in trouble.
        if error.values.get("code") in (429, *range(500, 600)):
            raise DeliveryDelayed from None
        raise
