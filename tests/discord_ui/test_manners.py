"""The bot keeps quiet, keeps order, and lets no one member spend the server's day."""

import asyncio

import pytest

from bot.discord_ui.listening import Listener
from bot.discord_ui.output import HEARD
from tests.standins.hall import TOPIC, has, is_rest, is_statement

READING = b"Exam tools\n\nIn the pilot, marking took twice as long as before. Nobody was caught cheating."


async def recap_of(hall, thread):
    await hall.ask(hall.mika, thread, "debate stop")
    return await thread.wait_for(has("Recap"))


async def test_small_talk_gets_nothing_and_is_not_in_the_recap(hall):
    thread = await hall.rested_debate(rounds=1)
    calls, statement = hall.model.count, await thread.wait_for(is_statement)

    asides = [await hall.ren.say(thread, text) for text in ("lol", "+1", "😂", "brb")]
    asides.append(await hall.ren.say(thread, "lol true", reply_to=statement))
    point, _ = await hall.answered(hall.ren, thread, "What about students who cannot pay?")
    await hall.discord.until(lambda: point.reactions)

    assert hall.model.count == calls + 1
    assert point.reactions == {HEARD} and not any(aside.reactions for aside in asides)
    recap = await recap_of(hall, thread)
    assert "Answered: 1 of 1" in recap.text and "lol" not in recap.text


async def test_members_who_talk_to_each_other_are_left_to_it_and_the_next_speaker_may_use_it(hall):
    thread = await hall.rested_debate(rounds=1)
    calls = hall.model.count
    first = await hall.ren.say(thread, f"{hall.mika.mention} my tutor marks essays by candlelight")
    await hall.mika.say(thread, "But that would cost more, because of the candles.", reply_to=first)
    while len(await hall.points(thread)) < 2:
        await asyncio.sleep(0.02)
    hall.model.queue("Ren is right that a tutor marks essays slowly, and software would spare that work.")

    await hall.ask(hall.mika, thread, "debate continue", rounds=1)
    used = await thread.wait_for(has("software would spare"))

    assert (
        "among themselves" in hall.model.requests[calls].user and "candles" in hall.model.requests[calls].user
    )
    assert "Round 2" in used.text and first.jump_url in used.text and "candles" not in used.text


async def test_the_next_statement_waits_while_members_chat(empty_hall, monkeypatch):
    hall = empty_hall
    held = []
    monkeypatch.setattr(
        "bot.engine.outbox.Outbox._hold_back", lambda _, seconds, for_chat: held.append(for_chat)
    )
    await hall.start_bot(MOOTHALL_PACE="3")
    thread = await hall.rested_debate(rounds=1)
    await hall.ren.say(thread, "lol")
    await hall.ren.say(thread, f"{hall.mika.mention} did you finish the essay")
    await hall.answered(hall.ren, thread, "What about cost?")
    assert held.count(True) == 1


async def test_a_bare_why_is_answered_by_that_agent_about_that_statement(hall):
    thread = await hall.rested_debate(rounds=2)
    first = await thread.wait_for(is_statement)

    _, answer = await hall.answered(hall.ren, thread, "why", reply_to=first)

    assert answer.author_name == first.author_name
    assert first.text.splitlines()[1] in hall.model.requests[-1].user.partition("is replying to this")[2]


async def test_in_a_flood_like_points_share_an_answer_and_the_rest_are_listed(hall):
    thread = await hall.rested_debate(rounds=1)
    members = [hall.guild.add_member(f"Member{n}") for n in range(6)]
    await hall.ask(hall.mika, thread, "debate pause")
    for n in range(14):
        await hall.ren.say(thread, f"What about the cost of item{'abcdefghijklmn'[n] * 3}?")
    for member in members:
        last = await member.say(thread, "What about students who cannot afford laptops?")
    await hall.discord.until(lambda: last.reactions)

    await hall.ask(hall.mika, thread, "debate continue", rounds=1)
    listed = await thread.wait_for(has("Not taken up"))

    together = await thread.wait_for(has("Member0 and 5 more"))
    assert "Round 2" in together.text and together.id < listed.id
    assert "(6)" in listed.text


async def test_an_edited_question_is_shown_as_changed_and_further_edits_are_gathered(hall, monkeypatch):
    monkeypatch.setattr(Listener, "edit_seconds", 0.7)
    thread = await hall.rested_debate(rounds=1)
    question, answer = await hall.answered(hall.ren, thread, "What about cost?")

    await question.edit("What about fairness?")
    await thread.wait_for(has("fairness? (changed since this answer)"))
    for word in ("trust", "safety", "privacy"):
        await question.edit(f"What about {word}?")
    await thread.wait_for(has("privacy? (changed"))

    assert not any("trust" in version or "safety" in version for version in answer.versions)
    assert "Changed since its answer" in (await recap_of(hall, thread)).text


async def test_an_edit_can_make_a_point_of_small_talk(hall):
    thread = await hall.rested_debate(rounds=1)
    message = await hall.ren.say(thread, "one sec")
    await message.edit("What about cost?")
    assert "changed since" not in (await thread.wait_for(has(message.jump_url))).text


@pytest.mark.parametrize("allows_direct_messages", [True, False])
async def test_one_member_cannot_spend_the_day_and_is_told_once(empty_hall, allows_direct_messages):
    hall = empty_hall
    hall.ren.user.allows_direct_messages = allows_direct_messages
    await hall.start_bot(MOOTHALL_CAP_MEMBER_DAY_CALLS="6")
    thread = await hall.rested_debate(rounds=1)
    for _ in range(6):
        await hall.answered(hall.ren, thread, "why")
    calls = hall.model.count

    await hall.ren.say(thread, "why")
    await hall.discord.until(lambda: hall.ren.user.direct_messages or "allowance" in thread.transcript())
    await hall.stop_bot()
    await hall.start_bot()
    await hall.ren.say(thread, "why")
    await hall.answered(hall.organiser, thread, "What about cost?")

    assert hall.model.count == calls + 1
    told = (len(hall.ren.user.direct_messages), thread.transcript().count("allowance"))
    assert told == ((1, 0) if allows_direct_messages else (0, 1))
    assert "allowance" in await hall.ask(hall.ren, hall.channel, "debate start", topic=TOPIC)
    assert "Your first vote" in await hall.press(hall.ren, await thread.wait_for(has("Rounds: 1")), "Unsure")


async def test_the_rounds_count_against_their_starter_but_are_not_cut_short(empty_hall):
    hall = empty_hall
    await hall.start_bot(MOOTHALL_CAP_MEMBER_DAY_CALLS="2")
    thread = await hall.rested_debate(rounds=1)
    assert "allowance" in await hall.ask(hall.mika, thread, "debate continue")
    assert "Continued" in await hall.ask(hall.organiser, thread, "debate continue", rounds=1)
    await thread.wait_for_count(2, is_rest)


async def test_a_start_that_would_pause_at_once_is_refused(empty_hall):
    hall = empty_hall
    await hall.start_bot(MOOTHALL_CAP_SERVER_DAY_CALLS="6")
    await hall.rested_debate(rounds=1)
    assert "model calls per day (6)" in await hall.ask(hall.ren, hall.channel, "debate start", topic=TOPIC)
    assert len(hall.channel.threads) == 1


async def test_a_long_post_that_discord_made_a_file_is_a_point(hall):
    thread = await hall.rested_debate(rounds=1)
    text = "Exams would cost more because of licences. " * 60
    _, answer = await hall.answered(hall.ren, thread, "", attachments={"message.txt": text.encode()})
    assert "Ren: Exams would cost more" in answer.text and not (await hall.state(thread)).references


async def test_a_question_after_the_recap_is_answered_from_the_readings_and_other_talk_is_not_kept(hall):
    thread = await hall.rested_debate(rounds=1, file=("pilot.txt", READING))
    await recap_of(hall, thread)
    hall.model.queue('{"passage": 1, "answer": "It took twice as long.", "disagreeing_passage": 0}')

    await hall.ren.say(thread, "good session, see you thursday")
    _, answer = await hall.answered(hall.ren, thread, "How long did marking take in the exam pilot?")

    assert "twice as long as before" in answer.text and "1 ✓" in answer.text
    assert await hall.points(thread) == ["How long did marking take in the exam pilot?"]
    hall.model.queue('{"passage": 0, "answer": "", "disagreeing_passage": 0}')
    _, answer = await hall.answered(hall.ren, thread, "Moderator, who paid for it?")
    assert "do not seem to cover" in answer.text and (await hall.state(thread)).status == "ended"


@pytest.mark.parametrize(
    ("reply", "claim", "title"),
    [
        ('{"passage": 1, "result": "supported"}', "Marking took longer in the pilot.", "seem to support"),
        ('{"passage": 1, "result": "contradicted"}', "Marking was faster in the pilot.", "say otherwise"),
        ('{"passage": 9, "result": "supported"}', "Marking took longer in the pilot.", "unclear"),
        ('{"passage": 1, "result": "supported"}', "Marking took 70% longer in the pilot.", "unclear"),
        ('{"passage": 1, "result": "supported"}', "Bananas are yellow fruit.", "unclear"),
    ],
)
async def test_a_claim_is_checked_in_private_and_can_be_shared(hall, reply, claim, title):
    thread = await hall.rested_debate(rounds=1, file=("pilot.txt", READING))
    message = await hall.ren.say(thread, f"{hall.mika.mention} {claim}")
    hall.model.queue(reply)

    card = await (await hall.mika.message_command(message, "Check against the readings")).reply()

    assert card.ephemeral and title in card.text and not {"verified", "true"} & set(card.text.lower().split())
    assert ("twice as long" in card.text) == ('"passage": 1' in reply)
    await hall.mika.click(card, "Share")
    assert claim not in (await thread.wait_for(has(title))).text


async def test_checking_where_there_are_no_readings_says_how_to_add_one(hall):
    message = await hall.ren.say(hall.channel, "Marking took longer.")
    call = await hall.mika.message_command(message, "Check against the readings")
    assert "no readings here" in (await call.reply()).text


async def test_deleting_small_talk_does_not_throw_away_the_calls_in_flight(hall):
    thread = await hall.hanging_debate(rounds=1)
    calls, aside = hall.model.count, await hall.ren.say(thread, "lol")
    await aside.delete()
    point = await hall.ren.say(thread, "What about cost?")
    await hall.discord.until(lambda: point.reactions)
    await asyncio.sleep(0.4)
    assert await hall.points(thread) == ["What about cost?"] and hall.model.count == calls


async def test_past_the_allowance_an_edit_makes_no_point_and_a_command_is_not_obeyed_later(empty_hall):
    hall = empty_hall
    await hall.start_bot(MOOTHALL_CAP_MEMBER_DAY_CALLS="2")
    thread = await hall.rested_debate(preset="roundtable")
    calls = hall.model.count
    await (await hall.mika.say(thread, "lol")).edit("Tinkerer, why?")
    await hall.mika.say(thread, "new debate: museums")
    await hall.discord.until(lambda: hall.mika.user.direct_messages)
    await hall.stop_bot()
    await hall.start_bot(MOOTHALL_CAP_MEMBER_DAY_CALLS="off")

    await hall.answered(hall.ren, thread, "Tinkerer, who pays?")

    assert hall.model.count == calls + 1 and (await hall.state(thread)).topic == TOPIC


async def test_a_member_s_name_does_not_silence_the_topic_or_an_agent(hall):
    thread = await hall.rested_debate(rounds=1)
    for name in ("Exam Hater", "Promoter Fan"):
        await hall.guild.add_member(name).say(thread, "hi all")
    await hall.answered(hall.ren, thread, "Exam tools would cost more, because of licences.")
    assert "Promoter" in (await hall.answered(hall.ren, thread, "Promoter, who pays?"))[1].author_name
