"""What every message that we send has in common."""

import asyncio
from io import BytesIO
from typing import Any

import aiohttp
import discord

from bot.discord_ui.buttons import view_of
from bot.discord_ui.markup import Part

DEADLINE = 60.0
NO_PINGS = discord.AllowedMentions.none()
NETWORK_ERRORS = (aiohttp.ClientError, OSError, TimeoutError, discord.RateLimited)
DISCORD_ERRORS = (discord.HTTPException, *NETWORK_ERRORS)

UNKNOWN_CHANNEL, UNKNOWN_SERVER, UNKNOWN_WEBHOOK = 10003, 10004, 10015
TOO_MANY_WEBHOOKS = (30007, 30058)
BAD_WEBHOOK_TOKEN, THREAD_ARCHIVED, THREAD_LOCKED = 50027, 50083, 160005


class GlobalGate(asyncio.Event):
    """discord.py holds every request back during a global 429, until the one that met it has slept.

    If that one is cancelled, as typing often is, nothing would ever be sent again.
    """

    longest_shut = 5.0

    def __init__(self) -> None:
        super().__init__()
        self.set()

    def clear(self) -> None:
        super().clear()
        asyncio.get_running_loop().call_later(self.longest_shut, self.set)


def arguments(part: Part, subject: str = "") -> dict[str, Any]:
    """For any of discord.py's `send` methods, which differ in what they take for "none"."""
    found: dict[str, Any] = {"allowed_mentions": NO_PINGS}
    if part.content:
        found["content"] = part.content
    if part.embed:
        found["embed"] = part.embed
    else:
        # A link in a member's or a model's text gets no preview.
        found["suppress_embeds"] = True
    if part.buttons or part.menus:
        found["view"] = view_of(part.buttons, part.menus, subject)
    if part.files:
        found["files"] = [discord.File(BytesIO(file.content), file.name) for file in part.files]
    return found


def is_passing(error: BaseException) -> bool:
    if isinstance(error, discord.HTTPException):
        return error.status >= 500 or error.status == 429
    return isinstance(error, NETWORK_ERRORS)
