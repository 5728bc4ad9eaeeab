"""Stops the spending when a thread is locked, archived or deleted, or the bot is removed."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from bot.core.discussion import Header
from bot.core.errors import MoothallError
from bot.discord_ui.options import FRONT
from bot.engine.outbox import PlaceClosed, PlaceGone
from bot.engine.service import Service

_EVERY_ONE = 1_000_000


class ThreadLifecycle:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def thread_closed(self, thread_id: int, locked: bool) -> None:
        reason = PlaceClosed("discord.locked" if locked else "discord.archived")
        await self._close(lambda: self._service.in_threads([str(thread_id)]), reason)

    async def thread_deleted(self, thread_id: int) -> None:
        await self._close(
            lambda: self._service.in_threads([str(thread_id)]), PlaceGone("discord.thread_deleted")
        )

    async def channel_deleted(self, guild_id: int, channel_id: int) -> None:
        """Its threads go with it, and get no events of their own."""

        async def in_channel() -> list[Header]:
            headers = await self._service.history(str(guild_id), _EVERY_ONE)
            return [header for header in headers if header.place.channel == str(channel_id)]

        await self._close(in_channel, PlaceGone("discord.thread_deleted"))

    async def removed_from(self, guild_id: int) -> None:
        await self._close(
            lambda: self._service.unfinished(FRONT, [str(guild_id)]), PlaceClosed("discord.removed")
        )

    async def close(self, header: Header, reason: PlaceClosed) -> None:
        with suppress(MoothallError):
            await self._service.retrying(lambda: self._service.shut_out(header.id, reason))
            if isinstance(reason, PlaceGone):
                await self._service.retrying(lambda: self._service.privacy.erase_members(header.id))

    async def _close(self, find: Callable[[], Awaitable[Sequence[Header]]], reason: PlaceClosed) -> None:
        for header in await self._service.retrying(find):
            await self.close(header, reason)
