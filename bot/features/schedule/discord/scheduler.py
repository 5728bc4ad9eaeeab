"""Asks the database what is due. It keeps no timers, so a restart or a jump of the clock needs no care."""

import asyncio
import logging
from contextlib import suppress

from bot.core.errors import StoreError
from bot.discord_ui.client import Moothall
from bot.discord_ui.sending import DISCORD_ERRORS
from bot.engine.outbox import DeliveryDelayed
from bot.features.schedule import rules
from bot.features.schedule.discord.weekly_tasks import WeeklyTasks
from bot.features.schedule.service import Schedules

log = logging.getLogger(__name__)
_AT_ONCE = 8
_LONGEST_RETRY_WAIT = 900


class Scheduler:
    interval = 10.0

    def __init__(self, bot: Moothall) -> None:
        self._bot = bot
        self._schedules = bot.service.of(Schedules)
        self._busy: set[str] = set()
        self._slots = asyncio.Semaphore(_AT_ONCE)
        # A draw can wait minutes for feeds and the model, which must not make other servers' debates late.
        self._drawing_slots = asyncio.Semaphore(_AT_ONCE)
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        await self._bot.wait_until_ready()
        while True:
            self._woken.clear()
            for server in await self._bot.service.retrying(self._schedules.due):
                if server not in self._busy and self._is_ours(int(server)):
                    self._busy.add(server)
                    self._bot.tasks.start(self._serve(server))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), self.interval)

    def _is_ours(self, server: int) -> bool:
        bot = self._bot
        on_our_shard = not bot.shard_ids or (server >> 22) % (bot.shard_count or 1) in bot.shard_ids
        return on_our_shard and bot.options.allows(server)

    async def _serve(self, server: str) -> None:
        wait = self.interval
        try:
            while True:
                try:
                    async with self._slots:
                        task = await self._do_next(server, may_draw=False)
                    if task is None:
                        return
                    if task == "draw":
                        async with self._drawing_slots:
                            await self._do_next(server, may_draw=True)
                    continue
                except (StoreError, DeliveryDelayed, *DISCORD_ERRORS) as error:
                    log.warning("The weekly debate in server %s is delayed: %s", server, type(error).__name__)
                except Exception:
                    log.exception("The weekly debate in server %s failed", server)
                await asyncio.sleep(wait)
                wait = min(wait * 2, _LONGEST_RETRY_WAIT)
        finally:
            self._busy.discard(server)

    async def _do_next(self, server: str, may_draw: bool) -> rules.Task | None:
        """Returns the task that was due, if any."""
        guild = self._bot.get_guild(int(server))
        if guild is None:
            await self._schedules.removed_from(server)
        if guild is None or guild.unavailable:
            return None
        schedule, now = await self._schedules.load(server), self._bot.service.now()
        task = rules.next_task(schedule, now)
        if task is None or task[1] > now:
            # Saved for its time, which is no longer the one that was stored.
            await self._schedules.change(server, lambda unchanged: unchanged)
            return None
        if may_draw or task[0] != "draw":
            await WeeklyTasks(self._bot, guild).carry_out(task[0], schedule)
        return task[0]
