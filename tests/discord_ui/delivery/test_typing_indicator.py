"""Typing and notes appear only when members would be kept waiting."""

from tests.discord_ui.delivery.steps import CALLS_IN_A_ROUND, at_the_chairs_turn, finish, hold_call
from tests.standins.audit import is_hint
from tests.standins.hall import is_statement
from tests.standins.models.script import Refuse


async def test_quick_replies_need_no_typing(hall, monkeypatch):
    monkeypatch.setattr("bot.discord_ui.typing_indicator._PATIENCE", 60)
    assert (await hall.rested_debate(rounds=1)).typing_count == 0


async def test_a_slow_reply_shows_typing(hall, monkeypatch):
    monkeypatch.setattr("bot.discord_ui.typing_indicator._PATIENCE", 0.2)
    thread, released = await at_the_chairs_turn(hall)
    await hall.discord.until(lambda: thread.typing_count)
    released.set()


async def test_a_wait_is_noted_and_the_note_goes_afterwards(hall):
    released = hold_call(hall, CALLS_IN_A_ROUND)
    hall.model.queue(Refuse("overloaded", retry_after=9))
    thread = await hall.debate(rounds=1)
    note = await thread.wait_for(is_hint)
    assert "overloaded" in note.text and "About 9 s" in note.text
    released.set()
    await hall.discord.until(lambda: note.deleted)
    await finish(hall, thread)


async def test_nothing_is_shown_of_work_and_waits_while_members_are_reading(empty_hall, monkeypatch):
    hall = empty_hall
    await hall.start_bot(MOOTHALL_PACE="600")
    thread = await hall.debate(rounds=1)
    await thread.wait_for(is_statement)
    typed = thread.typing_count
    monkeypatch.setattr("bot.discord_ui.typing_indicator._PATIENCE", 0)
    hall.model.queue(*[Refuse("overloaded", retry_after=9)] * 2)
    await hall.ren.say(thread, "And the cost?")
    await hall.model.received(hall.model.count + 3)
    assert thread.typing_count == typed and not any(map(is_hint, thread.messages))
