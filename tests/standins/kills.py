"""Kills a busy bot at random moments, then audits all that it did. Shared by a test and a benchmark."""

import asyncio
import random
import signal
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from bot.core.events import Contributed, Ended, ReferenceAdded
from bot.core.feature import next_step, replay
from bot.core.steps import Announce
from bot.features.debate.events import SideTaken, Voted
from bot.features.inquiry.events import Asked, Task
from bot.features.schedule import rules
from bot.features.schedule.state import Schedule, Timing
from bot.features.schedule.store import SqlSchedules
from bot.store import open_store
from bot.store.schema import quiz_progress, readings, schedule_votes
from tests.standins.audit import audit, audit_posts
from tests.standins.bot_process import PATIENCE, ForkedBot, hall_without_bot
from tests.standins.busy_members import ROUNDS, BusyMembers
from tests.standins.classroom import Classroom
from tests.standins.course import Tutor
from tests.standins.web import TITLE, Site

_LONGEST_LIFE = 1.6
_ACTIONS_IN_A_LIFE = 5
_KILLED_WHILE_STARTING = 0.1
_LONG_LIVES = 0.2
# Longer than a file is read before the bot says so.
_QUIET_SECONDS = 5


class _EveryPart(Tutor, Classroom):
    pass


async def survive_kills(folder, kills, seed):
    """Counts what was done. Raises `AssertionError` if anything was lost, doubled or out of order."""
    async with hall_without_bot(validate=False) as hall, Site() as site:
        trial = _Trial(hall, site, folder, random.Random(seed))
        settings = {"MOOTHALL_CAPS": "off", "MOOTHALL_FEEDS_EN": site.url("/no-feed")}
        async with ForkedBot(hall.discord, hall.environment | settings, folder) as bot:
            for _ in range(kills):
                await trial.live_once(bot)
            await bot.start()
            await trial.until_quiet()
            assert await bot.stop() == 0
            assert "Traceback" not in bot.output, bot.output
        return await trial.audit()


class _Trial:
    def __init__(self, hall, site, folder, chance):
        self._hall, self._folder, self._chance = hall, folder, chance
        self._members = BusyMembers(hall, site, chance)
        self._counts = Counter()
        self._speaker = _EveryPart()
        self._ballots, self._won = {}, set()
        hall.model.respond = self._respond
        # Slow answers widen the moment in which a post is stored but not yet recorded.
        for route in ("execute_webhook", "create_message", "interaction_callback"):
            hall.discord.faults.add(route, delay=0.05, after_storing=True, count=None)

    async def live_once(self, bot):
        discord, chance, members = self._hall.discord, self._chance, self._members
        await self._move_the_week_on()
        earlier = len(discord.requests)
        if chance.random() < _KILLED_WHILE_STARTING:
            await bot.launch()
            await asyncio.sleep(chance.uniform(0, 0.6))
            self._counts["kills while starting"] += 1
        else:
            await bot.start()
            for _ in range(chance.randint(1, _ACTIONS_IN_A_LIFE)):
                await members.act(members.while_up)
                await asyncio.sleep(
                    chance.uniform(0, 2 * _LONGEST_LIFE / _ACTIONS_IN_A_LIFE) * chance.random()
                )
            # Reading a file or a page takes longer than most of these lives.
            if chance.random() < _LONG_LIVES:
                await asyncio.sleep(chance.uniform(0, 4))
        self._counts["kills during a request"] += any(r.status is None for r in discord.requests[earlier:])
        assert await bot.stop(signal.SIGKILL) == -signal.SIGKILL, bot.output
        self._counts["kills"] += 1
        if chance.random() < 0.3:
            await members.act(members.while_down)

    async def until_quiet(self):
        requests, model = self._hall.discord.requests, self._hall.model
        async with asyncio.timeout(2 * PATIENCE), open_store("", self._folder) as store:
            while True:
                seen = len(requests), model.count
                await asyncio.sleep(_QUIET_SECONDS)
                if seen == (len(requests), model.count) and not await self._has_work(store):
                    return

    async def audit(self):
        async with open_store("", self._folder) as store:
            await self._note_ballot(store)
            states = {}
            for kind, channel in self._members.channels.items():
                for thread in channel.threads:
                    if not await store.catalogue.in_threads([str(thread.id)]):
                        assert not thread.messages or all(m.type == 21 for m in thread.messages)
                        self._counts["empty threads of unacknowledged starts"] += 1
                    elif kind == "panel":
                        states[thread] = await audit(store, thread, ROUNDS)
                    else:
                        states[thread] = await audit_posts(store, thread)
            assert not any(state.paused for state in states.values())
            self._counts["discussions"] += len(states)
            self._counts["posts"] += sum(m.from_bot for thread in states for m in thread.messages)
            self._audit_schedule(states)
            for each in self._members.inputs:
                found = await self._times_stored(each, states, store)
                if found is not None:
                    assert each.is_acknowledged <= found <= 1, (
                        f"{each}: {found}\n{getattr(each.place, 'transcript', str)()}"
                    )
                    self._counts[f"acknowledged: {each.kind}"] += each.is_acknowledged
        return self._counts

    async def _times_stored(self, done, states, store):
        """None for what leaves nothing to look for."""
        member = str(done.member.id)
        events = [record.event for record in states[done.place].records] if done.place in states else []

        def count(kind, **fields):
            return sum(
                isinstance(e, kind) and all(getattr(e, k) == v for k, v in fields.items()) for e in events
            )

        def theirs(kind):
            return sum(isinstance(e, kind) and bool(e.author) and e.author.id == member for e in events)

        match done.kind:
            case "start" | "start with a page":
                started = [state for state in states.values() if state.opened.topic == done.value]
                if done.kind != "start":
                    assert all(TITLE in [r.title for r in state.references.values()] for state in started)
                return len(started)
            case "message" | "speech" | "note" | "upload":
                # One that the debate's end overtook is refused in a reply, which is no loss.
                kind = ReferenceAdded if done.kind == "upload" else Contributed
                found = count(kind, message_id=str(done.value.id))
                return found if found or not (states[done.place].ended and self._was_refused(done)) else None
            case "say":
                found = count(Contributed, text=done.value)
                return found if found or len(done.call.replies) < 2 else None
            case "vote":
                return theirs(Voted)
            case "side":
                return theirs(SideTaken)
            case "request":
                return count(Asked, task=Task(action="questions", node=done.value))
            case "finish":
                return count(Ended)
            case "reading":
                return await _rows(store, select(readings.c.id).where(readings.c.body.contains(done.value)))
            case "quiz answer":
                return await _rows(store, select(quiz_progress).where(quiz_progress.c.member == member))
            case "weekly vote":
                return int(member in self._ballots.get(str(done.place.id), ()))
        return None

    def _was_refused(self, done):
        return any(message.reply_to is done.value for message in done.place.messages)

    def _audit_schedule(self, states):
        channel = self._members.channels["weekly"]
        shown = [str(message.id) for message in channel.messages if message.embeds]
        assert shown == list(self._ballots), channel.transcript()
        assert sorted(states[thread].id for thread in channel.threads) == sorted(self._won)
        self._counts["weekly debates"] += len(self._won)

    async def _move_the_week_on(self):
        """While the bot is down: makes a vote due, or closes one in which somebody has voted."""
        now, server = time.time(), str(self._hall.guild.id)
        day = (datetime.now(UTC) + timedelta(days=2)).weekday()
        timing = Timing(day=day, minute=0, zone="UTC", vote_hours=144)
        fresh = Schedule(status="on", channel=str(self._members.channels["weekly"].id), timing=timing)

        def change(schedule, choices):
            if schedule.ballot is None and self._chance.random() < 0.3:
                schedule = fresh.model_copy(update={"since": now - 60, "offered": schedule.offered})
            elif schedule.ballot and schedule.ballot.is_open and schedule.ballot.message and choices:
                self._won.add(schedule.ballot.id)
                schedule = rules.ballot_changed(schedule, schedule.ballot.id, closes_at=now)
            return schedule, (rules.next_task(schedule, now) or (None, None))[1]

        async with open_store("", self._folder) as store:
            await self._note_ballot(store)
            await SqlSchedules(store.database).change(server, change, now)

    async def _note_ballot(self, store):
        """Votes are deleted when they are counted, so they are noted while the ballot is open."""
        ballot = (await SqlSchedules(store.database).load(str(self._hall.guild.id))).ballot
        voters = await store.database.read(lambda c: c.scalars(select(schedule_votes.c.member)).all())
        if ballot and ballot.message:
            self._ballots.setdefault(ballot.message, set()).update(voters)

    async def _has_work(self, store):
        for header in await store.catalogue.unfinished("discord", [str(self._hall.guild.id)]):
            step = next_step(replay(header.id, (await store.log.load(header.id)).records))
            is_waiting = step is None or (isinstance(step, Announce) and step.not_before > time.time())
            if header.delivered < header.last_seq or not is_waiting:
                return True
        return False

    async def _respond(self, request):
        await asyncio.sleep(0.05)
        return self._speaker(request)


async def _rows(store, query):
    return await store.database.read(lambda connection: len(connection.execute(query).all()))
