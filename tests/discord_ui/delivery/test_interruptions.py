"""The bot is stopped dead at each write and each send of a debate, and started again."""

import asyncio

import pytest

from bot.store.log import SqlLog
from tests.discord_ui.delivery.steps import finish
from tests.standins.audit import is_rest

BEFORE_AND_AFTER = pytest.mark.parametrize("took_effect", [False, True], ids=["before", "after"])


@BEFORE_AND_AFTER
@pytest.mark.parametrize("write", ["append", "mark_delivered"])
async def test_at_every_write(empty_hall, crash, monkeypatch, write, took_effect):
    hall, real, seen, stuck = empty_hall, getattr(SqlLog, write), [], []

    async def interrupted(self, target, place, *rest, **options):
        seq = getattr(place, "seq", place)
        if seq in seen or seq == 1:
            return await real(self, target, place, *rest, **options)
        seen.append(seq)
        if took_effect:
            await real(self, target, place, *rest, **options)
        stuck.append(seq)
        return await asyncio.Future()

    monkeypatch.setattr(SqlLog, write, interrupted)
    await hall.start_bot()
    thread = await hall.debate(rounds=3)
    # The motion, nine statements, the evaluation and the rest.
    for count in range(1, 13):
        await hall.discord.until(lambda count=count: len(stuck) == count, 30)
        await crash()
        await hall.start_bot()
    if write == "mark_delivered":
        await hall.mika.say(thread, "What about those still there?")
        seen += [14, 15]
        await thread.wait_for(lambda message: message.from_bot and "still there" in message.text)
    state = await finish(hall, thread, rounds=3)
    assert stuck == list(range(2, 14))
    # Only a reply that never reached the log is asked for again: each but the second opening's, a draft.
    repeated = 9 if (write, took_effect) == ("append", False) else 0
    assert hall.debater.statements == len(state.statements) + repeated


@BEFORE_AND_AFTER
@pytest.mark.parametrize("message_content", [True, False], ids=["intent", "no intent"])
async def test_at_every_send(empty_hall, crash, three_parts, message_content, took_effect):
    hall, seen = empty_hall, []
    hall.discord.message_content = message_content

    def is_first_try(request):
        is_post = request.route in ("execute_webhook", "create_message")
        words = (request.body.get("content"), request.body.get("embeds")) if is_post else None
        if not is_post or request.params.get("channel_id") == str(hall.channel.id) or words in seen:
            return False
        seen.append(words)
        return True

    fault = hall.discord.faults.add(
        "*", hold=True, cut=True, after_storing=took_effect, when=is_first_try, count=None
    )
    await hall.start_bot()
    thread = await hall.debate(rounds=1)
    # The card, three statements in three parts each, and the rest.
    for count in range(1, 12):
        await fault.reached(30, hits=count)
        await crash()
        await hall.start_bot()
    await hall.mika.command(thread, "debate say", text="What about those still there?")
    fault.count = 0
    await thread.wait_for_count(3, after=await thread.wait_for(is_rest), predicate=lambda m: m.webhook)
    state = await finish(hall, thread)
    assert hall.debater.statements == len(state.statements)
    assert not hall.discord.requests_to("delete_message", "delete_webhook_message", "edit_webhook_message")
