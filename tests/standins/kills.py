"""Kills a busy bot at random moments, then audits every thread. Shared by a test and a benchmark."""

import asyncio
import random
import signal
from collections import Counter
from dataclasses import dataclass

from bot.store import open_store
from tests.standins.audit import audit, is_rest, posts_in
from tests.standins.bot_process import PATIENCE, BotProcess, hall_without_bot

DEBATES_AT_ONCE = 3
ROUNDS = 3
# The two opening statements are written side by side.
CALLS_IN_FLIGHT = 2 * DEBATES_AT_ONCE


@dataclass(frozen=True)
class Outcome:
    kills: int
    kills_during_a_post: int
    debates: int
    statements: int
    messages_while_down: int
    statements_written_again: int
    most_written_again_after_a_kill: int


async def survive_kills(folder, kills, seed):
    """Raises `AssertionError` if anything was lost, doubled or out of order."""
    async with hall_without_bot() as hall:
        trial = _Trial(hall, random.Random(seed))
        async with BotProcess(hall.discord, hall.environment | {"MOOTHALL_CAPS": "off"}, folder) as bot:
            for _ in range(kills):
                await bot.start()
                await trial.kill_when_busy(bot)
            await bot.start()
            await hall.discord.until(trial.is_finished, PATIENCE)
            assert await bot.stop() == 0
            assert "Traceback" not in bot.output, bot.output
        async with open_store("", folder) as store:
            return trial.outcome([await audit(store, thread, ROUNDS) for thread in trial.threads])


class _Trial:
    def __init__(self, hall, chance):
        self._hall, self._chance = hall, chance
        self.threads = []
        self._messages = []
        self._kills = self._kills_during_a_post = 0
        self._written_in_life = {}
        hall.model.respond = self._respond
        # Slow answers widen the moment in which a post is stored but not yet recorded.
        for route in ("execute_webhook", "create_message"):
            hall.discord.faults.add(route, delay=0.05, after_storing=True, count=None)

    async def kill_when_busy(self, bot):
        discord = self._hall.discord
        posted = len(discord.requests_to("execute_webhook"))
        while sum(not any(map(is_rest, thread.messages)) for thread in self.threads) < DEBATES_AT_ONCE:
            self.threads.append(await self._hall.debate(rounds=ROUNDS))
        await discord.until(lambda: len(discord.requests_to("execute_webhook")) > posted, PATIENCE)
        await asyncio.sleep(self._chance.uniform(0, 0.6))
        sends = discord.requests_to("execute_webhook", "create_message")
        self._kills_during_a_post += any(request.status is None for request in sends)
        await bot.stop(signal.SIGKILL)
        self._kills += 1
        thread = self._chance.choice(self.threads[-DEBATES_AT_ONCE:])
        self._messages.append(await self._hall.ren.say(thread, f"And what about case {self._kills}?"))

    def is_finished(self):
        answered = (any(m.content in post.content for post in posts_in(m.channel)) for m in self._messages)
        return all(answered) and all(any(map(is_rest, thread.messages)) for thread in self.threads)

    def outcome(self, states):
        heard = [point.message_id for state in states for point in state.contributions.values()]
        assert sorted(heard) == sorted(str(message.id) for message in self._messages)
        kept = {spoke.text for state in states for spoke in state.statements}
        again = Counter(life for text, life in self._written_in_life.items() if text not in kept)
        assert max(again.values(), default=0) <= CALLS_IN_FLIGHT and not again[self._kills], again
        return Outcome(
            kills=self._kills,
            kills_during_a_post=self._kills_during_a_post,
            debates=len(states),
            statements=len(kept),
            messages_while_down=len(heard),
            statements_written_again=again.total(),
            most_written_again_after_a_kill=max(again.values(), default=0),
        )

    async def _respond(self, request):
        reply = self._hall.debater(request)
        if not request.schema:
            self._written_in_life[reply] = self._kills
        await asyncio.sleep(0.05)
        return reply
