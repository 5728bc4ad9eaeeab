"""From a command to a running discussion in a thread of its own."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from weakref import WeakValueDictionary

import discord

from bot.core.discussion import Place
from bot.core.document import Document
from bot.core.errors import MoothallError
from bot.core.events import Event, Opening
from bot.discord_ui.opening import open_thread
from bot.discord_ui.options import FRONT
from bot.discord_ui.permissions import Parent
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS
from bot.engine.service import Service

OpenThread = Callable[[Parent, Opening], Awaitable[discord.Thread]]


class Starter:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._servers: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def start(
        self,
        channel: Parent,
        opening: Event,
        references: Sequence[Document] = (),
        make_thread: OpenThread = open_thread,
        begin: Callable[[Place], Awaitable[str]] | None = None,
    ) -> tuple[str, Place]:
        assert isinstance(opening, Opening) and opening.author
        server = str(channel.guild.id)
        # One at a time, or starts that pass the caps together would each leave an empty thread.
        async with self._servers.setdefault(channel.guild.id, asyncio.Lock()):
            await self._service.discussions.check_room(server, opening.author)
            thread = await asyncio.wait_for(make_thread(channel, opening), DEADLINE)
            place = Place(FRONT, server, str(channel.id), str(thread.id))
            try:
                if begin:
                    return await begin(place), place
                return await self._service.discussions.start(opening, place, references), place
            except MoothallError:
                with suppress(*DISCORD_ERRORS):
                    await asyncio.wait_for(thread.edit(archived=True), DEADLINE)
                raise
