"""Temporary signs of work in a thread: the typing indicator, and a note while the model makes us wait."""

import asyncio
import time
from contextlib import suppress

import discord

from bot.discord_ui.markup import escape
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, NO_PINGS, within
from bot.engine.tasks import Tasks

HINT_PREFIX = "-# ⏳ "
# Nobody feels kept waiting for less, and each request counts against Discord's limit.
_PATIENCE = 3.0
_TYPING_LASTS = 9.0
_SHORTEST_NOTED_WAIT = 2.0


class TypingIndicator:
    def __init__(self, thread: discord.abc.Messageable) -> None:
        self._thread = thread
        self._tasks = Tasks()
        self._timer: asyncio.TimerHandle | None = None
        self._typing: asyncio.Task[None] | None = None
        self._note: discord.Message | None = None
        self._noting = asyncio.Lock()
        self._has_note = False
        self._due_at = 0.0

    def working(self, due_in: float) -> None:
        self.idle()
        self._due_at = time.monotonic() + due_in
        # Most steps end sooner, and so need no task.
        self._timer = asyncio.get_running_loop().call_later(due_in + _PATIENCE, self._start_typing)

    def would_be_felt(self, wait: float) -> bool:
        """Whether a wait merits a note: not if it ends while members still read. 0 is an unknown length."""
        return not wait or (wait >= _SHORTEST_NOTED_WAIT and time.monotonic() + wait > self._due_at)

    def idle(self) -> None:
        for each in (self._timer, self._typing):
            if each:
                each.cancel()
        self._timer = self._typing = None

    def waiting(self, text: str) -> None:
        self.idle()
        self._has_note = True
        self._tasks.start(self._show_note(f"{HINT_PREFIX}{escape(text)}"))

    def clear(self) -> None:
        self.idle()
        if self._has_note:
            self._has_note = False
            self._tasks.start(self._remove_note())

    async def close(self) -> None:
        self.idle()
        with suppress(TimeoutError):
            await within(self._remove_note(), _PATIENCE)
        await self._tasks.close()

    def _start_typing(self) -> None:
        self._typing = self._tasks.start(self._type())

    async def _type(self) -> None:
        with suppress(*DISCORD_ERRORS):
            while True:
                await within(self._thread.typing(), DEADLINE)
                await asyncio.sleep(_TYPING_LASTS)

    async def _show_note(self, text: str) -> None:
        with suppress(*DISCORD_ERRORS):
            async with self._noting, asyncio.timeout(DEADLINE):
                if self._note:
                    await self._note.edit(content=text, allowed_mentions=NO_PINGS)
                else:
                    self._note = await self._thread.send(text, allowed_mentions=NO_PINGS, silent=True)

    async def _remove_note(self) -> None:
        with suppress(*DISCORD_ERRORS):
            async with self._noting, asyncio.timeout(DEADLINE):
                note, self._note = self._note, None
                if note:
                    await note.delete()
