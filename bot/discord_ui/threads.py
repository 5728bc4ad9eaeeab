"""Finds a discussion's thread, and says what Discord's refusals mean for it."""

import discord

from bot.core.discussion import Place
from bot.discord_ui.permissions import Parent, permission_error
from bot.discord_ui.sending import THREAD_ARCHIVED, THREAD_LOCKED, UNKNOWN_CHANNEL, UNKNOWN_SERVER
from bot.engine.outbox import DeliveryDelayed, PlaceClosed, PlaceGone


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
    """None when it is the post that Discord refuses, not the place."""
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


def link_to(place: Place, message_id: str = "") -> str:
    return place.link(message_id)
