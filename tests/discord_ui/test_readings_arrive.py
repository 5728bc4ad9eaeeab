"""A reading arrives as people send it, holds nobody up, and can be taken out."""

import asyncio

import pytest

from bot.adapters.references import ReferenceReader
from bot.evidence.library import IndexedSource
from tests.standins.hall import has, is_rest
from tests.standins.web import PARAGRAPHS, Site

TEXT = b"In the pilot, marking took twice as long as before. Nobody was caught cheating."


@pytest.fixture
def slow_reader(monkeypatch):
    """No file is read until this is set."""
    go, read_bytes = asyncio.Event(), ReferenceReader.read_bytes

    async def held(self, content, name, on_progress):
        on_progress(3, 400)
        await go.wait()
        return await read_bytes(self, content, name)

    monkeypatch.setattr(ReferenceReader, "read_bytes", held)
    monkeypatch.setattr("bot.discord_ui.message_readings._PROGRESS_SECONDS", 0.05)
    return go


async def test_a_forwarded_file_is_a_reference_under_its_real_name(hall):
    thread = await hall.rested_debate(rounds=1)
    original = await hall.ren.say(hall.channel, attachments={"配布資料.txt": TEXT})
    await hall.ren.forward(thread, original)
    await thread.wait_for(has("📎 配布資料"))


async def test_a_link_on_its_own_is_a_reference_and_deleting_its_card_takes_it_out(hall):
    thread = await hall.rested_debate(rounds=1)
    await hall.ren.say(thread, "https://tenor.com/view/cat-123")
    async with Site() as site:
        await hall.ren.say(thread, site.url())
        card = await thread.wait_for(has("📎"))
    assert not await hall.points(thread) and "could not" not in thread.transcript()

    await card.delete()
    await hall.answered(hall.ren, thread, "What about cost?")

    assert PARAGRAPHS[0] not in hall.model.requests[-1].user and not (await hall.state(thread)).references


async def test_a_reference_is_removed_by_its_adder_or_whoever_controls_the_debate(hall):
    thread = await hall.rested_debate(rounds=1, file=("pilot.txt", TEXT))
    assert "can be removed by" in await hall.ask(hall.ren, thread, "debate sources", remove=1)
    assert "no reading numbered 2" in await hall.ask(hall.mika, thread, "debate sources", remove=2)
    assert "taken out" in await hall.ask(hall.mika, thread, "debate sources", remove=1)
    assert "twice as long" not in thread.transcript() and not hall.on_disk("twice as long")


async def test_text_never_waits_for_a_file_but_its_own_question_does(hall, slow_reader):
    thread = await hall.rested_debate(rounds=1)
    await hall.ren.say(thread, attachments={"book.txt": b"A book about something else."})
    await hall.answered(hall.mika, thread, "What about cost?")
    note = await thread.wait_for(has("3 of 400 pages"))

    asked = await hall.ren.say(thread, "Promoter, what does this say?", attachments={"pilot.txt": TEXT})
    await hall.discord.until(lambda: asked.reactions)
    slow_reader.set()
    await thread.wait_for(has(asked.jump_url))

    assert "twice as long" in hall.model.requests[-1].user
    await thread.wait_for_count(2, has("📎"))
    assert note.deleted


@pytest.mark.parametrize("how", ["forget", "delete"])
async def test_a_file_that_is_still_being_read_is_not_stored_after_its_erasure(hall, slow_reader, how):
    thread = await hall.rested_debate(rounds=1)
    message = await hall.ren.say(thread, attachments={"pilot.txt": TEXT})
    note = await thread.wait_for(has("3 of 400 pages"))

    if how == "forget":
        await hall.press(hall.ren, await (await hall.ren.command(thread, "moothall forget")).reply(), "Erase")
    else:
        await message.delete()
    await hall.discord.until(lambda: note.deleted)
    slow_reader.set()

    await hall.answered(hall.mika, thread, "What about cost?")
    assert not (await hall.state(thread)).references


async def test_a_file_whose_reading_a_restart_cut_off_is_read_afterwards(hall, slow_reader):
    thread = await hall.rested_debate(rounds=1)
    await hall.ren.say(thread, "here is the handout btw", attachments={"pilot.txt": TEXT})
    await thread.wait_for(has("3 of 400 pages"))
    await hall.stop_bot()
    slow_reader.set()
    await hall.start_bot()
    await thread.wait_for(has("📎 pilot"))


async def test_a_reading_is_indexed_once_however_often_the_debate_rests(hall, monkeypatch):
    built = []
    monkeypatch.setattr(
        "bot.engine.source_index.IndexedSource", lambda s: built.append(s) or IndexedSource(s)
    )
    thread = await hall.rested_debate(rounds=1, file=("once.txt", TEXT + b" Once."))
    for text in ("What about cost?", "What about trust?"):
        await hall.answered(hall.ren, thread, text)
    assert "Found in source" in await hall.ask(
        hall.ren, thread, "debate check", quote="marking took twice as long"
    )
    assert len(built) == 1


async def test_what_was_doubtful_is_a_warning_on_the_card(hall):
    thread = await hall.rested_debate(
        rounds=1, file=("notes.txt", "The café’s owner didn’t agree with the plan.".encode("cp1252"))
    )
    card = await thread.wait_for(has("📎"))
    assert "café’s" in card.text and "⚠ The text does not say how it is encoded" in card.text


async def test_a_quotation_is_checked_only_once_the_file_that_came_with_it_is_read(hall, slow_reader):
    slow_reader.set()
    file = ("other.txt", b"A book about something else.")
    await hall.mika.command(hall.channel, "debate start", topic="Should exams change?", rounds=1, file=file)
    thread = await hall.channel.next_thread(30)
    await thread.wait_for(is_rest)
    slow_reader.clear()
    text = 'The report says "marking took twice as long", so exams would cost more.'
    message = await hall.ren.say(thread, text, attachments={"pilot.txt": TEXT})
    await thread.wait_for(has("3 of 400 pages"))
    slow_reader.set()
    await thread.wait_for(has(message.jump_url))
    assert "✗" not in thread.transcript() and "[2 ✓]" in hall.model.requests[-1].user


async def test_a_file_that_was_sent_just_before_the_end_is_kept(hall, slow_reader):
    thread = await hall.rested_debate(rounds=1)
    await hall.ren.say(thread, attachments={"pilot.txt": TEXT})
    await thread.wait_for(has("3 of 400 pages"))
    await (await hall.mika.command(thread, "debate stop")).acknowledged()
    slow_reader.set()

    assert "pilot.txt" in (await thread.wait_for(has("Recap"))).text
