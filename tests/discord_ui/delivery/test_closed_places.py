"""Nothing is spent on a debate that nobody can be shown."""

import asyncio

import pytest

from bot.discord_ui.threads import ThreadLifecycle
from tests.discord_ui.delivery.steps import CALLS_IN_A_ROUND, at_the_chairs_turn, finish, until_status
from tests.standins.audit import state_of
from tests.standins.hall import has

CLOSINGS = {
    "locked": (lambda thread: thread.lock(), "paused", "locked"),
    "archived": (lambda thread: thread.archive(), "paused", "archived"),
    "deleted": (lambda thread: thread.delete(), "ended", "thread_deleted"),
    "channel deleted": (lambda thread: thread.parent.delete(), "ended", "thread_deleted"),
    "removed": (lambda thread: thread.guild.remove_bot(keep_webhooks=True), "paused", "removed"),
}


async def assert_halted(hall, thread, status, cause, calls=CALLS_IN_A_ROUND):
    await until_status(hall, thread, status)
    state = await state_of(hall.deps.store, thread)
    assert (state.ended or state.paused).cause.key == f"discord.{cause}"
    await hall.stop_bot()
    assert hall.model.count == calls


@pytest.mark.parametrize("closing", CLOSINGS)
async def test_the_call_in_flight_is_cancelled(hall, closing):
    close, status, cause = CLOSINGS[closing]
    hall.discord.webhooks_ignore_locks = True
    thread, _ = await at_the_chairs_turn(hall, rounds=3)
    shown = thread.messages
    close(thread)
    await asyncio.wait_for(hall.model.requests[-1].disconnected.wait(), 30)
    await assert_halted(hall, thread, status, cause)
    assert thread.messages == shown


@pytest.mark.parametrize("closing", ["locked", "archived", "deleted", "channel deleted"])
async def test_closed_while_the_bot_was_down(hall, crash, closing):
    close, status, cause = CLOSINGS[closing]
    thread, _ = await at_the_chairs_turn(hall, rounds=3)
    await crash()
    close(thread)
    await hall.start_bot()
    await assert_halted(hall, thread, status, cause)


async def test_threads_that_went_while_it_was_down_are_closed_a_few_at_a_time(hall, crash, monkeypatch):
    threads = [
        await hall.hanging_debate(f"Is ward {name} safe?", by=by)
        for name, by in zip("ab", (hall.mika, hall.ren), strict=True)
    ]
    await crash()
    close, closing, most = ThreadLifecycle.close, set(), []

    async def watched(self, header, reason):
        closing.add(header.id)
        most.append(len(closing))
        await asyncio.sleep(0.2)
        await close(self, header, reason)
        closing.remove(header.id)

    monkeypatch.setattr(ThreadLifecycle, "close", watched)
    monkeypatch.setattr("bot.discord_ui.recovering._AT_ONCE", 1)
    hall.channel.delete()
    await hall.start_bot()
    for thread in threads:
        await until_status(hall, thread, "ended")
    assert most == [1, 1]


async def test_a_message_in_a_resting_thread_that_was_then_locked_costs_nothing(hall, crash):
    thread = await hall.rested_debate(rounds=1)
    await crash()
    await hall.ren.say(thread, "What about one more thing?")
    thread.lock()
    await hall.start_bot()
    await assert_halted(hall, thread, "paused", "locked")


@pytest.mark.parametrize("closing", ["locked", "deleted"])
async def test_a_refused_post_stops_it_when_the_gateway_is_silent(hall, closing):
    close, status, cause = CLOSINGS[closing]
    thread, released = await at_the_chairs_turn(hall, rounds=3)
    async with hall.discord.gateway.outage():
        close(thread)
        released.set()
        await until_status(hall, thread, status)
    await hall.discord.wait_ready()
    await assert_halted(hall, thread, status, cause)


async def test_removed_while_away_from_the_gateway(hall):
    thread, _ = await at_the_chairs_turn(hall, rounds=3)
    async with hall.discord.gateway.outage(resumable=False):
        hall.guild.remove_bot(keep_webhooks=True)
    await assert_halted(hall, thread, "paused", "removed")


async def test_an_unlocked_debate_can_be_continued(hall):
    thread, _ = await at_the_chairs_turn(hall)
    thread.lock()
    await until_status(hall, thread, "paused")
    thread.unlock()
    await hall.mika.command(thread, "debate continue")
    await finish(hall, thread)
    assert sum(map(has("The thread was locked"), thread.messages)) == 1


async def test_a_servers_outage_is_not_a_removal(hall):
    thread, released = await at_the_chairs_turn(hall)
    hall.guild.set_available(False)
    released.set()
    await hall.discord.until(lambda: hall.debater.statements == 3)
    hall.guild.set_available(True)
    await finish(hall, thread)
    assert hall.model.count == CALLS_IN_A_ROUND
