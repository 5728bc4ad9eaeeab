"""Tells a member why their message was not taken in, and as seldom as will do."""

import asyncio
from collections import deque
from contextlib import suppress
from datetime import timedelta

import discord

from bot.core.discussion import Header
from bot.core.errors import CapError, MoothallError
from bot.discord_ui.access import member_of
from bot.discord_ui.markup import to_messages
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, arguments
from bot.engine.service import Service
from bot.views.post import notice
from bot.views.strings import explain

# These would hold for a member's every message. Who was told stays in memory, out of the store.
_SAID_ONCE = ("discord.unreadable", "discord.unlisted_role", "discord.media", "discord.needs_role")
_REMEMBERED = 5000
# Older messages are found by a restart, which has forgotten who was told.
_FRESH = timedelta(minutes=5)


class Refusals:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._told: deque[tuple[str, int, str]] = deque(maxlen=_REMEMBERED)

    async def tell(self, header: Header, message: discord.Message, error: MoothallError) -> None:
        if error.key in _SAID_ONCE:
            telling = (header.id, message.author.id, error.key)
            if telling in self._told or message.created_at < discord.utils.utcnow() - _FRESH:
                return
            self._told.append(telling)
        is_allowance = isinstance(error, CapError) and error.cap == "member_day_calls"
        discussions, member = self._service.discussions, member_of(message.author)
        with suppress(MoothallError, *DISCORD_ERRORS):
            if is_allowance and not await discussions.is_first_refusal(header.place.server, member):
                return
            [part] = to_messages(notice(explain((await self._service.state(header.id)).language, error)))
            async with asyncio.timeout(DEADLINE):
                if is_allowance:
                    # A direct message is the one private answer to a message, and members can turn it off.
                    with suppress(discord.HTTPException):
                        await message.author.send(**arguments(part))
                        return
                await message.reply(**arguments(part))
