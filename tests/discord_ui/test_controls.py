import asyncio
import re

import pytest

from tests.standins.hall import has, is_rest, is_statement


@pytest.mark.parametrize("by_button", [False, True])
async def test_stop_cancels_a_hanging_call_and_no_statement_follows(hall, by_button):
    thread = await hall.hanging_debate()

    if by_button:
        assert await hall.press(hall.mika, thread.messages[0], "Stop") == "Stopped."
    else:
        assert await hall.ask(hall.mika, thread, "debate stop") == "Stopped."

    await thread.wait_for(has("Mika ended the debate."))
    await asyncio.wait_for(asyncio.gather(*(r.disconnected.wait() for r in hall.model.requests)), 10)
    await hall.ren.say(thread, "Is anyone there?")
    assert "has ended" in await hall.ask(hall.ren, thread, "debate say", text="Hello?")
    assert not any(map(is_statement, thread.messages))
    assert hall.model.count == 2


async def test_a_point_written_during_a_pause_is_answered_on_continuing(hall):
    thread = await hall.hanging_debate(rounds=1)
    await hall.press(hall.mika, thread.messages[0], "Pause")
    paused = await thread.wait_for(has("Mika paused the debate."))
    point = await hall.ren.say(thread, "Who pays for it?")

    assert "already paused" in await hall.ask(hall.mika, thread, "debate pause")
    assert hall.model.count == 2
    await hall.press(hall.mika, paused, "Continue")
    await thread.wait_for(has(point.jump_url))
    await thread.wait_for(is_rest)


async def test_control_needs_the_starter_or_manage_threads(hall):
    thread = await hall.hanging_debate()

    for command in ("stop", "pause", "continue", "delete"):
        assert "Manage Threads" in await hall.ask(hall.ren, thread, f"debate {command}")
    for label in ("Stop", "Pause"):
        assert "Manage Threads" in await hall.press(hall.ren, thread.messages[0], label)
    assert (await hall.state(thread)).status == "running"

    await hall.ask(hall.organiser, thread, "debate stop")
    await thread.wait_for(has("Organiser ended the debate."))


async def test_manage_threads_counts_in_the_debates_channel_only(hall):
    thread = await hall.rested_debate(rounds=1)
    elsewhere = hall.guild.add_channel("elsewhere")
    elsewhere.allow(hall.ren, "manage_threads")
    discussion = (await hall.state(thread)).id

    assert "Only the member" in await hall.ask(hall.ren, elsewhere, "debate delete", id=discussion)
    hall.channel.allow(hall.ren, "manage_threads")
    assert "Deleted" in await hall.ask(hall.ren, elsewhere, "debate delete", id=discussion)


async def test_a_resting_debate_is_continued_and_finished_by_its_buttons(hall):
    thread = await hall.rested_debate(rounds=1)

    await hall.press(hall.mika, thread.messages[-1], "3 more rounds")
    rest = await thread.wait_for(has("Round 4 is done"))
    await hall.press(hall.mika, rest, "Finish")

    await thread.wait_for(has("Mika ended the debate."))
    assert len(list(filter(is_statement, thread.messages))) == 12


async def test_anyone_can_ask_for_the_next_rounds_reasons(hall):
    thread = await hall.rested_debate(rounds=1)

    assert "Round 2 will show" in await hall.press(hall.ren, thread.messages[0], "Show thinking")
    assert "already" in await hall.ask(hall.ren, thread, "debate reveal-thinking")
    await hall.ask(hall.mika, thread, "debate continue", rounds=2)
    await thread.wait_for(has("Round 3 is done"))

    statements = list(filter(is_statement, thread.messages))
    assert [bool(message.embeds) for message in statements] == [False] * 3 + [True] * 3 + [False] * 3
    assert "weakest link" in statements[3].text
    assert "weakest link" not in statements[3].content


async def test_a_low_score_reveals_the_next_rounds_thinking(hall):
    hall.debater.scores = (2, 2, 3, 2)
    thread = await hall.rested_debate(rounds=4)

    card = await thread.wait_for(has("9/20 · needs improvement"))
    assert len(await thread.wait_for_count(3, has("Stated reasons"), after=card)) == 3


async def test_status_answers_in_the_members_own_language(empty_hall):
    hall = empty_hall
    await hall.start_bot(MOOTHALL_RPM="50", MOOTHALL_PRICES="scripted=1/2")
    thread = await hall.rested_debate(rounds=1)

    status = await hall.ask(hall.ren, thread, "debate status")
    assert all(
        part in status for part in ("Round 1 of 1 · resting", "minute: 4 of 50", "Calls 4", "cost $0.00")
    )
    assert "休憩中" in await hall.ask(hall.guild.add_member("葵", locale="ja"), thread, "debate status")


async def test_outside_a_debate_each_command_says_where_it_belongs(hall):
    for command in ("stop", "pause", "continue", "status", "reveal-thinking", "delete"):
        assert "debate's thread" in await hall.ask(hall.mika, hall.channel, f"debate {command}")
    await hall.ask(hall.mika, hall.channel, "debate say", text="Hello")
    assert not hall.channel.messages


async def test_help_is_one_short_private_card_of_real_commands_in_the_member_s_language(hall):
    for member in (hall.mika, hall.guild.add_member("葵", locale="ja")):
        call = await member.command(hall.channel, "moothall help")
        card = await call.reply()
        assert card.ephemeral and len(card.embeds) == 1 and len(call.replies) == 1
        assert len(card.text) < 600
        assert bool(re.search("[ぁ-ん]", card.text)) == (member is not hall.mika)
        named = re.findall(r"/([a-z]+) ?([a-z]*)", card.text)
        assert len(named) > 8
        for group, name in named:
            options = hall.discord.commands.find(hall.guild.id, group, 1)["options"]
            assert not name or name in [option["name"] for option in options]
