"""A channel's readings, answers, quizzes and memory, on both databases where that matters."""

import asyncio
import json
import re
import time

import pytest

from bot.engine.ports import Clock
from tests.discord_ui.conftest import empty_hall  # noqa: F401
from tests.standins.course import OTTERS, PILOT, REVIEW, Tutor, question_on
from tests.standins.hall import has, is_statement
from tests.standins.postgres import postgres  # noqa: F401
from tests.standins.web import TITLE, Site

BOTH = pytest.mark.parametrize("hall", ["sqlite", "postgres"], indirect=True)
ASKED = "How long did marking take?"


@pytest.fixture
async def hall(empty_hall, request):  # noqa: F811
    uses_postgres = getattr(request, "param", "") == "postgres"
    url = request.getfixturevalue("postgres").fresh_url() if uses_postgres else ""
    empty_hall.model.respond = Tutor()
    await empty_hall.start_bot(MOOTHALL_DATABASE_URL=url)
    return empty_hall


async def add(hall, name, text, by=None, channel=None):
    return await hall.ask(by or hall.ren, channel or hall.channel, "readings add", file=(name, text.encode()))


async def forget(hall, member):
    confirm = await (await member.command(hall.channel, "moothall forget")).reply()
    await member.click(confirm, "Erase")
    await hall.discord.until(lambda: "Erased" in confirm.text)


async def take_quiz(hall, member, right=True, **options):
    """The questions that were asked, and the last card."""
    card, asked = await (await member.command(hall.channel, "quiz", **options)).reply(), []
    while True:
        assert card.ephemeral and "It says so" not in card.text
        asked.append(card.text.splitlines()[1])
        await member.click(card, re.search(rf"(\w)\) {'Right' if right else 'W1'}", card.text)[1])
        await hall.discord.until(lambda: "The answer" in card.text)
        assert card.text.startswith("Right" if right else "Not quite")
        if "Next" not in card.buttons[0].label:
            return asked, card
        await member.click(card, "Next")
        await hall.discord.until(lambda: "The answer" not in card.text)


@BOTH
async def test_readings_last_are_added_once_and_stay_in_their_channel(hall):
    assert "Added: 1. pilot.txt" in await add(hall, "pilot.txt", PILOT)
    assert "Already there: 1. pilot.txt" in await add(hall, "copy.txt", PILOT, hall.mika)
    await hall.stop_bot()
    await hall.start_bot()

    assert "pilot.txt" in await hall.ask(hall.mika, hall.channel.add_thread("Chat"), "readings list")
    assert "no readings" in await hall.ask(hall.mika, hall.guild.add_channel("other"), "ask", question=ASKED)
    private = hall.channel.add_thread("Ours", owner=hall.mika, private=True)
    assert "thread is private" in await add(hall, "secret.txt", OTTERS, hall.mika, private)
    assert "can be removed by" in await hall.ask(hall.mika, hall.channel, "readings remove", number=1)
    assert "Removed" in await hall.ask(hall.organiser, hall.channel, "readings remove", number=1)
    assert "no readings yet" in await hall.ask(hall.mika, hall.channel, "readings list")


async def test_a_full_course_refuses_more(hall, monkeypatch):
    monkeypatch.setattr("bot.features.course.store.MAX_READINGS", 2)
    monkeypatch.setattr("bot.features.course.store.MAX_PAGES", 4)
    await add(hall, "pilot.txt", PILOT)
    assert "room for 2" in await add(hall, "long.txt", "One.\fTwo.\fThree.")
    await add(hall, "otters.txt", OTTERS)
    assert "this one is full" in await add(hall, "review.txt", REVIEW)


@BOTH
async def test_an_answer_has_its_page_shows_disagreement_and_leads_on(hall):
    for name, text in (("pilot.txt", PILOT), ("review.txt", REVIEW), ("otters.txt", OTTERS)):
        await add(hall, name, text)
    await hall.mika.command(hall.channel, "ask", question="How long did *marking* take?")
    answer = await hall.channel.wait_for(has("From the readings"))

    assert (
        "readings differ" in answer.text
        and "pilot.txt · p. 2" in answer.text
        and "no longer than" in answer.text
    )
    assert "caught cheating" in await hall.press(hall.ren, answer, "Show the passage")
    await hall.press(hall.ren, answer, "Debate this question")
    assert (await hall.channel.next_thread()).name == "How long did *marking* take?"
    assert "can be deleted by" in await hall.press(hall.ren, answer, "Delete")
    await hall.mika.click(answer, "Delete")
    await hall.discord.until(lambda: answer.deleted)
    assert "not seem to cover" in await hall.ask(
        hall.mika, hall.channel, "ask", question="Who won?", private=True
    )


async def test_debates_and_inquiries_draw_on_the_readings_and_say_so(hall):
    await add(hall, "pilot.txt", PILOT)
    thread = await hall.rested_debate(rounds=1)
    card = await thread.wait_for(has("draws on these readings"))
    assert "pilot.txt" in card.text and "📎" not in thread.transcript()
    assert "twice as long" in hall.model.requests[-1].user

    await hall.ask(hall.mika, hall.channel, "inquiry start", topic="Exams")
    await (await hall.channel.next_thread()).wait_for(has("from this channel"))
    await forget(hall, hall.ren)
    await hall.discord.until(lambda: "pilot.txt" not in card.text)
    assert not hall.on_disk("twice as long")


async def test_the_menus_add_a_message_s_file_and_link_and_debate_its_words(hall):
    async with Site() as site:
        message = await hall.ren.say(
            hall.channel, f"Is marking slower (see {site.url()})?", attachments={"pilot.txt": PILOT.encode()}
        )
        added = await (await hall.mika.message_command(message, "Add to readings")).reply()
        await (await hall.mika.message_command(message, "Debate this")).reply()
    thread = await hall.channel.next_thread()
    await thread.wait_for(is_statement)
    assert "pilot.txt" in added.text and TITLE in added.text and thread.name.startswith("Is marking slower")
    assert len((await hall.state(thread)).references) == 2

    await forget(hall, hall.ren)
    listed = await hall.ask(hall.mika, hall.channel, "readings list")
    assert "pilot.txt" not in listed and TITLE in listed


@BOTH
async def test_a_class_shares_its_questions_and_a_missed_one_comes_back(hall, monkeypatch):
    await add(hall, "pilot.txt", f"{PILOT} {REVIEW}")
    members = [hall.guild.add_member(f"Member{n}") for n in range(4)]
    taken = await asyncio.gather(
        *(take_quiz(hall, member, right=member is not members[0]) for member in members)
    )
    missed, card = taken[0]
    assert (
        hall.model.count == 1
        and len(missed) == 3
        and not any("This sentence" in q for q, _ in taken for q in q)
    )
    assert "pilot.txt · p. " in card.text and "will come back" in card.text and not hall.channel.messages
    export = await (await members[0].click(card, "Cards for Anki")).reply()
    assert export.attachments[0].data.count(b"moothall-") == 4

    await add(hall, "otters.txt", OTTERS)
    monkeypatch.setattr(Clock, "now", lambda _: time.time() + 601)
    assert len(set((await take_quiz(hall, members[0]))[0]) & set(missed)) == 2
    assert not set((await take_quiz(hall, members[1]))[0]) & set(missed)


async def test_a_quiz_on_the_last_debate_goes_with_that_debate(hall):
    assert "nothing to ask about" in await hall.ask(hall.ren, hall.channel, "quiz")
    thread = await hall.rested_debate(rounds=1)
    await hall.answered(hall.ren, thread, "What about my aunt's quokka?")
    await hall.ask(hall.mika, thread, "debate stop")
    await thread.wait_for(has("Recap"))

    _, card = await take_quiz(hall, hall.ren)

    assert "Debate: Should universities" in card.text and "quokka" not in hall.model.requests[-1].user
    await hall.ask(hall.mika, thread, "debate delete")
    assert not hall.on_disk("What is said after")


@BOTH
@pytest.mark.parametrize("how", ["forget", "channel", "removed", "retention"])
async def test_erasure_reaches_readings_questions_and_results(hall, how, monkeypatch):
    await add(hall, "pilot.txt", PILOT)
    await take_quiz(hall, hall.ren, right=False)

    async def rows():
        tables = ("readings", "reading_parts", "reading_terms", "quiz_questions", "quiz_progress")
        query = " + ".join(f"(SELECT count(*) FROM {table})" for table in tables)
        return await hall.deps.store.database.read(lambda c: c.exec_driver_sql(f"SELECT {query}").scalar())

    assert await rows()
    if how == "forget":
        await forget(hall, hall.ren)
    elif how == "retention":
        await hall.stop_bot()
        monkeypatch.setattr(Clock, "now", lambda _: time.time() + 91 * 86_400)
        await hall.start_bot()
    else:
        (hall.channel.delete if how == "channel" else hall.guild.remove_bot)()
    async with asyncio.timeout(10):
        while await rows():
            await asyncio.sleep(0.02)


@BOTH
async def test_a_new_debate_knows_what_the_last_left_open_and_nothing_of_its_members(hall):
    first = await hall.rested_debate(rounds=1)
    await hall.answered(hall.guild.add_member("Ren Okafor"), first, "What about my aunt's quokka bakery?")
    long = "Who should check " + "very " * 20 + "large exams?"
    questions = ["Should checks be oral?", long]
    summary = json.dumps({"agreed": "a", "disputed": "Whether Ren is right.", "questions": questions})
    tutor = hall.model.respond
    hall.model.respond = lambda request: summary if "agreed" in str(request.schema) else tutor(request)
    await hall.ask(hall.mika, first, "debate stop")
    recap = await first.wait_for(has("Recap"))

    offered = await hall.ren.autocomplete(hall.channel, "debate start", topic="")
    assert offered[0].value == "Should checks be oral?"
    assert (await hall.rested_debate(offered[1].value, rounds=1)).name.startswith("Who should check very")
    await hall.press(hall.ren, recap, "Debate question 1")
    second = await hall.channel.next_thread()
    await second.wait_for_count(3, is_statement)
    prompt = hall.model.requests[-1].user
    assert (
        "earlier debates (1)" in second.transcript()
        and "allow AI tools in exams" in prompt
        and long in prompt
    )
    assert "Ren" not in prompt and "quokka" not in prompt

    await hall.ask(hall.mika, first, "debate delete")
    await hall.answered(hall.ren, second, "What about cost?")
    assert "allow AI tools" not in hall.model.requests[-1].user
    elsewhere = await hall.ren.autocomplete(hall.guild.add_channel("other"), "debate start", topic="checks")
    assert [each.value for each in elsewhere] == ["checks"]


async def test_a_question_after_the_recap_reaches_a_reading_that_was_added_later(hall):
    thread = await hall.rested_debate(rounds=1)
    await hall.ask(hall.mika, thread, "debate stop")
    await thread.wait_for(has("Recap"))
    await add(hall, "pilot.txt", PILOT)
    _, answer = await hall.answered(hall.ren, thread, f"Moderator, {ASKED}")
    assert "twice as long" in answer.text and "pilot.txt · p. 2" in answer.text


@pytest.mark.parametrize("how", ["thread", "removed"])
async def test_a_debate_is_forgotten_with_its_thread_and_the_copies_go_with_the_bot(hall, how):
    await add(hall, "pilot.txt", PILOT)
    thread = await hall.rested_debate(rounds=1)
    await hall.ask(hall.mika, thread, "debate stop")
    await thread.wait_for(has("Recap"))

    async def kept():
        state = await hall.state(thread)
        return state.references or state.record(state.closing.summary).event.notes

    assert await kept()
    (thread.delete if how == "thread" else hall.guild.remove_bot)()
    async with asyncio.timeout(10):
        while await kept():
            await asyncio.sleep(0.02)


async def test_a_question_after_the_recap_needs_none_of_the_topic_s_words(hall):
    await add(hall, "pilot.txt", PILOT)
    thread = await hall.rested_debate(rounds=1)
    await hall.ask(hall.mika, thread, "debate stop")
    await thread.wait_for(has("Recap"))
    asides = ("same time next week?", "wait, it's over already?", "How did everyone vote?", "もう終わり？")
    links = [(await hall.ren.say(thread, text)).jump_url for text in asides]
    _, answer = await hall.answered(hall.ren, thread, ASKED)
    assert "twice as long" in answer.text and not any(link in thread.transcript() for link in links)


async def test_a_question_may_name_its_reading(hall):
    await add(hall, "week1.txt", f"The main point is that reading is hard. {OTTERS}\f" * 12)
    await add(hall, "week2.txt", f"{REVIEW}\f" * 12)
    for question in ("What is the main point of week2.txt?", "Summarise reading 2", "最新の資料の要点は？"):
        await hall.ask(hall.mika, hall.channel, "ask", question=question, private=True)
        assert "oral checks" in hall.model.requests[-1].user and "otters" not in hall.model.requests[-1].user
    await hall.ask(hall.mika, hall.channel, "ask", question="Does reading 2 agree with the other on otters?")
    assert "otters eat" in hall.model.requests[-1].user


async def test_a_thread_reaches_a_newer_reading_of_the_same_name(hall):
    await add(hall, "notes.txt", OTTERS)
    thread = await hall.rested_debate(rounds=1)
    await add(hall, "notes.txt", PILOT)

    answer = await (await hall.ren.command(thread, "ask", question=ASKED, private=True)).reply()
    assert "twice as long" in answer.text


async def test_a_members_debate_is_no_subject_for_a_quiz(hall):
    thread = await hall.debate(preset="members")
    card = await thread.wait_for(has("Take a side"))
    await hall.press(hall.ren, card, "Argue for")
    await hall.press(hall.mika, card, "Argue against")
    await thread.wait_for(has("🎤"))
    await hall.ask(hall.mika, thread, "debate stop")
    await thread.wait_for(has("Recap"))
    assert "between agents" in await hall.ask(hall.ren, thread, "quiz")


async def test_a_japanese_reading_is_quizzed_in_japanese_and_without_an_invented_quotation(hall):
    sentence = "費用は生徒一人あたり年間四千円だった。"
    entry = question_on(sentence) | {"why": "資料に「費用は無料でだれも払っていない」とある。"}
    await add(hall, "報告.txt", f"学校は一年間スマートフォンを預かった。{sentence}")
    hall.model.queue(json.dumps({"questions": [entry]}))

    card = await (await hall.mika.command(hall.channel, "quiz")).reply()
    await hall.mika.click(card, "A")
    await hall.discord.until(lambda: "The answer" in card.text)

    assert not hall.model.requests[-1].system.isascii() and "無料" not in card.text
