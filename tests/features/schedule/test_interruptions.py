import asyncio
import signal
import time
from datetime import UTC, datetime

import pytest

from bot.core.errors import StoreError
from bot.features.schedule.scheduler import Scheduler
from bot.features.schedule.state import Schedule, Timing
from bot.features.schedule.store import SqlSchedules
from bot.store import open_store
from tests.standins.bot_process import PATIENCE, BotProcess, hall_without_bot
from tests.standins.hall import has, is_statement


async def restart_at(weekly, moment, route):
    """Discord carries the request out, and the bot is stopped before it hears so."""
    hall = weekly.hall
    fault = hall.discord.faults.add(route, hold=True, after_storing=True)
    weekly.set_clock(moment)
    await fault.reached()
    await hall.stop_bot()
    fault.remove()
    hall.discord.nonces.clear()


@pytest.mark.parametrize("forum", [False, True])
async def test_a_stop_after_each_request_doubles_and_loses_nothing(weekly, forum):
    hall = weekly.hall
    channel = hall.guild.add_channel("weekly", forum=forum, require_tag=forum)
    posting = "create_thread" if forum else "create_message"
    await weekly.set_up(channel=channel)
    await restart_at(weekly, "2027-01-07 19:00", posting)
    await hall.start_bot()
    ballot = await weekly.open_vote(channel=channel)
    await hall.press(hall.mika, ballot, "2")

    await restart_at(weekly, "2027-01-08 19:00", posting)
    if not forum:
        fault = hall.discord.faults.add("create_thread_from_message", hold=True, after_storing=True)
        await hall.start_bot()
        await fault.reached()
        await hall.stop_bot()
    for thread in channel.threads:
        thread.archive()
    await hall.start_bot()
    await weekly.settled()
    assert weekly.ballots(channel) == [ballot] and "Motion 2 won" in ballot.text
    assert len(weekly.saying("opened a debate", channel)) == 1 and len(channel.threads) == 1 + forum
    await channel.threads[-1].wait_for(is_statement)


async def test_a_thread_made_after_a_restart_stays_open_for_a_week(weekly):
    hall = weekly.hall
    await weekly.set_up()
    await hall.press(hall.mika, await weekly.open_vote(), "1")
    await restart_at(weekly, "2027-01-08 19:00", "create_message")
    await hall.start_bot()
    assert (await hall.channel.next_thread()).auto_archive_duration == 7 * 24 * 60


@pytest.mark.parametrize("forum", [False, True])
async def test_a_vote_called_off_while_its_post_is_in_doubt_loses_its_buttons(weekly, monkeypatch, forum):
    hall = weekly.hall
    channel = hall.guild.add_channel("weekly", forum=forum)
    await weekly.set_up(channel=channel)
    await restart_at(weekly, "2027-01-07 19:00", "create_thread" if forum else "create_message")
    with monkeypatch.context() as patch:
        patch.setattr(Scheduler, "_is_ours", lambda *_: False)
        await hall.start_bot()
        await weekly.ask(action="off")
    await weekly.settled()
    [ballot] = weekly.ballots(channel)
    assert "called off" in ballot.text and not ballot.buttons


async def test_votes_leave_the_disk_when_the_bot_is_removed(weekly):
    hall = weekly.hall
    await weekly.set_up()
    await hall.press(hall.mika, await weekly.open_vote(), "1")
    assert hall.on_disk(str(hall.mika.id))
    hall.guild.remove_bot()
    async with asyncio.timeout(10):
        while hall.on_disk(str(hall.mika.id)):
            await asyncio.sleep(0.05)
    assert (await SqlSchedules(hall.deps.store.database).load(weekly.server)).status == "paused"


async def test_a_write_whose_answer_is_lost_is_not_acted_on_twice(weekly, monkeypatch):
    hall = weekly.hall
    await weekly.set_up()

    def unanswered(write):
        async def fail(*arguments):
            await write(*arguments)
            raise StoreError("store.timeout")

        return fail

    await hall.press(hall.mika, await weekly.open_vote(), "1")
    monkeypatch.setattr(hall.deps.store.log, "create", unanswered(hall.deps.store.log.create))
    await weekly.at("2027-01-08 19:00")
    [thread] = hall.channel.threads
    await thread.wait_for(is_statement)
    assert not thread.archived


async def test_a_long_outage_ends_in_one_debate_and_no_backlog(weekly):
    hall = weekly.hall
    await weekly.set_up()
    await hall.press(hall.mika, await weekly.open_vote(), "1")
    await hall.stop_bot()
    weekly.set_clock("2027-03-06 12:00")
    await hall.start_bot()
    await weekly.settled()
    assert len(weekly.ballots()) == len(hall.channel.threads) == 1
    await weekly.at("2027-01-07 19:30")
    assert len(weekly.ballots()) == 1


async def test_a_lost_channel_permission_or_server_pauses_it_with_one_notice(unstarted):
    weekly, hall = unstarted, unstarted.hall
    hall.guild.system_channel, channel = hall.channel, hall.guild.add_channel("private-club")
    await hall.start_bot()
    await weekly.set_up(channel=channel)
    channel.deny(hall.discord.bot_user, "create_public_threads")
    assert "will pause unless" in await weekly.ask()
    await weekly.at("2027-01-07 19:00")
    [notice] = channel.messages
    assert "paused. I lack Create Public Threads" in notice.text
    assert "I lack" in await weekly.ask(action="resume")

    channel.allow(hall.discord.bot_user, "create_public_threads")
    await weekly.ask(action="resume")
    await hall.press(hall.mika, await weekly.open_vote(channel=channel), "1")
    channel.delete()
    assert "private-club" not in (await hall.channel.wait_for(has("cannot post in its channel"))).text
    assert "Its channel was deleted" in await weekly.ask()

    hall.discord.faults.add("create_message", status=400, code=200000)
    await weekly.set_up()
    await hall.channel.wait_for(has("AutoMod"))

    await weekly.ask(action="resume")
    await hall.press(hall.mika, await weekly.open_vote(), "1")
    await hall.stop_bot()
    hall.guild.remove_bot()
    await hall.start_bot()
    await weekly.at("2027-01-08 19:00")
    hall.guild.add_bot()
    await hall.channel.wait_for(has("paused. The bot was removed"))
    await weekly.at("2027-01-14 19:00")
    assert len(hall.channel.messages) == 4 and not hall.channel.threads


@pytest.mark.timeout(300)
async def test_only_its_own_shard_offers_a_vote_and_a_kill_does_not_repeat_it(postgres, tmp_path):
    url, now = postgres.fresh_url(), time.time()
    soon = datetime.fromtimestamp(now + 7200, UTC)
    timing = Timing(day=soon.weekday(), minute=soon.hour * 60, zone="UTC")
    async with hall_without_bot(shard_count=2) as hall, open_store(url, tmp_path) as store:
        channels = [hall.discord.add_guild(shard=shard).add_channel() for shard in (0, 1)]
        for channel in channels:
            schedule = Schedule(status="on", channel=str(channel.id), timing=timing)
            await SqlSchedules(store.database).change(
                str(channel.guild.id), lambda *_, s=schedule: (s, now), now
            )
        ours, theirs = (str(channel.guild.id) for channel in channels)
        settings = hall.environment | {"MOOTHALL_DATABASE_URL": url}
        async with BotProcess(hall.discord, settings, tmp_path, shard=0) as bot:
            unanswered = hall.discord.faults.add("create_message", hold=True, after_storing=True)
            await bot.start()
            await unanswered.reached(PATIENCE)
            await bot.stop(signal.SIGKILL)
            hall.discord.nonces.clear()
            await bot.start()
            while not (await SqlSchedules(store.database).load(ours)).ballot.message:
                await asyncio.sleep(0.05)
            assert await bot.stop() == 0 and "Traceback" not in bot.output
        assert [len(channel.messages) for channel in channels] == [1, 0]
        assert await SqlSchedules(store.database).load(theirs) == schedule


@pytest.mark.parametrize(
    ("forum", "trouble"), [(False, {"status": 502}), (False, {"cut": True}), (True, {"cut": True})], ids=str
)
async def test_a_post_whose_answer_is_lost_stands_once(weekly, forum, trouble):
    hall = weekly.hall
    channel = hall.guild.add_channel("weekly", forum=forum)
    posting = "create_thread" if forum else "create_message"
    await weekly.set_up(channel=channel)
    faults = [hall.discord.faults.add(posting, after_storing=True, **trouble)]
    ballot = await weekly.open_vote(channel=channel)
    await hall.press(hall.mika, ballot, "1")
    for route in {posting, "create_thread" if forum else "create_thread_from_message"}:
        faults.append(hall.discord.faults.add(route, after_storing=True, **trouble))
    await weekly.at("2027-01-08 19:00")
    assert all(fault.hits for fault in faults)
    assert weekly.ballots(channel) == [ballot] and "The debate is open" in ballot.text
    assert len(weekly.saying("opened a debate", channel)) == 1 and len(channel.threads) == 1 + forum
