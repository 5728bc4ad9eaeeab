"""Tells a member, in a reply, why their message did not reach the agents."""

import asyncio
from collections import deque
from contextlib import suppress
from datetime import timedelta

import discord

from bot.core.errors import MoothallError
from bot.discord_ui.markup import render
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, arguments
from bot.engine.service import Service
from bot.views.post import notice
from bot.views.strings import explain

# These would hold for a member's every message. Who was told stays in memory, out of the store.
_SAID_ONCE = ("discord.unreadable", "discord.unlisted_role", "discord.media", "research.needs_role")
_REMEMBERED = 5000
# Older messages are found by a restart, which has forgotten who was told.
_FRESH = timedelta(minutes=5)


class Refusals:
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
            [part] = render(notice(explain(language, error)))
            await asyncio.wait_for(message.reply(**arguments(part)), DEADLINE)
