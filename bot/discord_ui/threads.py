"""A discussion's thread: finding it, and stopping the spending when it is locked, archived or deleted."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

import discord

from bot.core.discussion import Header, Place
from bot.core.errors import MoothallError
from bot.discord_ui.options import FRONT
from bot.discord_ui.permissions import Parent, permission_error
from bot.discord_ui.sending import THREAD_ARCHIVED, THREAD_LOCKED, UNKNOWN_CHANNEL, UNKNOWN_SERVER
from bot.engine.outbox import DeliveryDelayed, PlaceClosed, PlaceGone
from bot.engine.service import Service

_EVERY_ONE = 1_000_000


async def find_thread(client: discord.Client, place: Place) -> discord.Thread:
    guild = client.get_guild(int(place.server))
    if guild is None and client.is_ready():
        raise PlaceClosed("discord.removed")
    if guild is None or guild.unavailable:
        raise DeliveryDelayed
    # An archived thread is not in the cache.
    thread = guild.get_thread(int(place.thread)) or await client.fetch_channel(int(place.thread))
    assert isinstance(thread, discord.Thread)
    return thread


def parent_of(thread: discord.Thread) -> Parent:
    if thread.parent is None:
        raise PlaceClosed("discord.no_access")
    return thread.parent


def closure(thread: discord.Thread) -> PlaceClosed | None:
    if thread.locked:
        return PlaceClosed("discord.locked")
    return PlaceClosed("discord.archived") if thread.archived else None


def meaning_of(
    error: discord.HTTPException, client: discord.Client, place: Place, language: str
) -> PlaceClosed | None:
    """Why Discord's error means that the thread is closed to us; None if it refuses only this post."""
    if error.code == UNKNOWN_CHANNEL:
        return PlaceGone("discord.thread_deleted")
    if error.code == UNKNOWN_SERVER:
        return PlaceClosed("discord.removed")
    if error.code in (THREAD_LOCKED, THREAD_ARCHIVED):
        return PlaceClosed("discord.locked" if error.code == THREAD_LOCKED else "discord.archived")
    if error.status in (401, 403) and error.code < 200_000:  # From there up, the codes are AutoMod's.
        parent = client.get_channel(int(place.channel))
        named = permission_error(parent, language) if isinstance(parent, Parent) else None
        return PlaceClosed(named.key, **named.values) if named else PlaceClosed("discord.no_access")
    return None


class ThreadLifecycle:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def thread_closed(self, thread_id: int, locked: bool) -> None:
        reason = PlaceClosed("discord.locked" if locked else "discord.archived")
        await self._close(lambda: self._service.in_threads([str(thread_id)]), reason)

    async def thread_opened(self, thread_id: int) -> None:
        await self._deliver(lambda: self._service.in_threads([str(thread_id)]))

    async def permissions_changed(self, guild_id: int) -> None:
        await self._deliver(lambda: self._service.unfinished(FRONT, [str(guild_id)]))

    async def thread_deleted(self, thread_id: int) -> None:
        await self._close(
            lambda: self._service.in_threads([str(thread_id)]), PlaceGone("discord.thread_deleted")
        )

    async def channel_deleted(self, guild_id: int, channel_id: int) -> None:
        """Ends the discussions in a deleted channel, whose threads go with it but get no events."""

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

    async def _deliver(self, find: Callable[[], Awaitable[Sequence[Header]]]) -> None:
        """Sends what could not be posted, and finishes a recap. A paused debate waits to be continued."""

        async def take_up(discussion: str) -> None:
            async with self._service.held(discussion):
                pass

        for header in await self._service.retrying(find):
            if header.delivered < header.last_seq or header.status == "ended":
                with suppress(MoothallError):
                    await self._service.retrying(partial(take_up, header.id))

    async def _close(self, find: Callable[[], Awaitable[Sequence[Header]]], reason: PlaceClosed) -> None:
        for header in await self._service.retrying(find):
            await self.close(header, reason)
