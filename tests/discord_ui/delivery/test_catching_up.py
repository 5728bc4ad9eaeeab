"""What happened while the bot was down, or away from the gateway."""

import asyncio

import pytest

from bot.core.errors import SetupError
from bot.core.events import Contributed
from bot.discord_ui.typing_indicator import HINT_PREFIX
from bot.engine.sessions import Sessions
from bot.store.log import SqlLog
from tests.discord_ui.delivery.steps import at_the_chairs_turn, finish, until_status
from tests.standins.audit import is_rest, posts_in, state_of
from tests.standins.discord.messages import Message
from tests.standins.hall import has


def quoting(text):
    return lambda message: message.from_bot and text in message.text


def points(state):
    return [point.text for point in state.contributions.values()]


@pytest.mark.parametrize("absence", ["restart", "resume", "identify"])
async def test_messages_edits_and_deletions_are_caught_up_with(hall, crash, absence):
    thread = await hall.rested_debate(rounds=1)
    edited, deleted = (
        await hall.ren.say(thread, "Pears, for example?"),
        await hall.mika.say(thread, "Plums, for example?"),
    )
    for text in ("Pears, for example?", "Plums, for example?"):
        await thread.wait_for(quoting(text))

    async def meanwhile():
        await edited.edit("Peaches?")
        await deleted.delete()
        await hall.ren.say(thread, "First, for example?")
        await hall.guild.add_member("Echo", bot=True).say(thread, "Beep?")
        await hall.mika.say(thread, "Second, for example?")

    if absence == "restart":
        await crash()
        await meanwhile()
        await hall.start_bot()
    else:
        async with hall.discord.gateway.outage(resumable=absence == "resume"):
            await meanwhile()
    await thread.wait_for(quoting("Second, for example?"), 30)
    assert points(await finish(hall, thread)) == [
        "Peaches?",
        "",
        "First, for example?",
        "Second, for example?",
    ]
    assert "Pears" not in thread.transcript() and "Plums" not in thread.transcript()
    assert hall.discord.gateway.resumes == (absence == "resume")


async def test_a_restart_keeps_references_and_spending(hall, crash):
    thread, _ = await at_the_chairs_turn(hall)
    await hall.ren.say(thread, attachments={"notes.txt": b"The canteen seats ninety pupils at a time."})
    await thread.wait_for(has("ninety pupils"), 30)
    await crash()
    await hall.start_bot()
    await thread.wait_for(is_rest)
    state = await state_of(hall.deps.store, thread)
    assert len(state.references) == 1 and "ninety pupils" in hall.model.requests[-1].user
    assert (await hall.deps.store.ledger.spent(state.id)).calls == hall.model.count + 1 == 5
    await finish(hall, thread)


async def test_a_message_cut_off_between_its_attachment_and_its_text(hall, crash, monkeypatch):
    thread, append, stuck = await hall.rested_debate(rounds=1), SqlLog.append, []

    async def stop_at_the_text(self, header, record, *rest, **options):
        if isinstance(record.event, Contributed) and not stuck:
            stuck.append(record)
            await asyncio.Future()
        return await append(self, header, record, *rest, **options)

    monkeypatch.setattr(SqlLog, "append", stop_at_the_text)
    await hall.ren.say(
        thread, "See my notes, for example?", attachments={"notes.txt": b"The canteen seats ninety."}
    )
    await hall.discord.until(lambda: stuck, 30)
    await crash()
    await hall.start_bot()
    await thread.wait_for(quoting("See my notes, for example?"))
    assert len((await finish(hall, thread)).references) == 1
    assert not any(message.reply_to for message in thread.messages)


@pytest.mark.parametrize("restart", [True, False], ids=["while down", "while in flight"])
async def test_an_unrecorded_post_stops_quoting_a_deleted_message(hall, crash, restart):
    thread = await hall.rested_debate(rounds=1)
    unanswered = hall.discord.faults.add("execute_webhook", hold=True, after_storing=True)
    message = await hall.ren.say(thread, "Plums, for example?")
    post = await thread.wait_for(quoting("Plums, for example?"))
    if restart:
        await crash()
        await message.delete()
        await hall.start_bot()
    else:
        await message.delete()
        async with asyncio.timeout(30):
            while points(await state_of(hall.deps.store, thread)) != [""]:
                await asyncio.sleep(0.01)
        unanswered.release()
    await hall.discord.until(lambda: "Plums" not in post.text)
    await finish(hall, thread)


async def test_old_buttons_work_and_a_stale_note_goes(hall, crash):
    thread = await hall.rested_debate(rounds=1)
    card, *_, rest = posts_in(thread)
    await crash()
    note = thread.store(Message(thread, hall.guild.me, {"content": f"{HINT_PREFIX}Waiting."}))
    await hall.start_bot()
    await hall.mika.click(rest, "more")
    await thread.wait_for(is_rest, after=rest)
    await (await hall.mika.click(card, "Stop")).reply()
    await until_status(hall, thread, "ended")
    await hall.discord.until(lambda: note.deleted)
    await thread.wait_for(has("Mika"), after=[*filter(is_rest, thread.messages)][-1])
    await finish(hall, thread, rounds=4)


async def test_a_message_during_shutdown_is_answered_after_the_restart(hall, monkeypatch):
    thread, close = await hall.rested_debate(rounds=1), Sessions.close

    async def close_slowly(sessions):
        monkeypatch.setattr(Sessions, "close", close)
        await close(sessions)
        await hall.ren.say(thread, "Too late, for example?")
        # Events come in order, so an answer to this shows that the message has been seen.
        await hall.ask(hall.ren, thread, "debate status")

    monkeypatch.setattr(Sessions, "close", close_slowly)
    await hall.stop_bot()
    await hall.start_bot()
    await thread.wait_for(quoting("Too late, for example?"))
    assert not any(message.reply_to for message in thread.messages)


async def test_twenty_reconnects_sync_once_and_disturb_nothing(hall):
    gateway = hall.discord.gateway
    thread = await hall.debate(rounds=3)
    for disturb in (
        gateway.reconnect,
        gateway.drop,
        lambda: gateway.close(4000),
        lambda: gateway.close(4009),
    ) * 5:
        await disturb()
        await hall.discord.wait_ready(30)
    await finish(hall, thread, rounds=3)
    assert (gateway.resumes, len(gateway.identifies)) == (15, 6)
    await hall.start_bot()
    assert len(hall.discord.command_syncs) == 1

    await hall.deps.store.key_values.remember(f"commands:{hall.discord.application_id}", "an older release's")
    await hall.stop_bot()
    await hall.start_bot()
    assert len(hall.discord.command_syncs) == 2


@pytest.mark.parametrize(
    ("code", "key"),
    [(4004, "bad_token"), (4010, "closed"), (4011, "closed"), (4012, "closed"), (4013, "closed")],
)
async def test_a_fatal_close_is_not_retried_and_leaves_debates_running(hall, code, key):
    slow = hall.discord.faults.add("create_webhook", delay=0.1)
    thread = await hall.debate(rounds=1)
    await slow.reached()
    await hall.discord.gateway.close(code)
    with pytest.raises(SetupError, match=f"discord.{key}"):
        await hall.task
    assert (len(hall.discord.gateway.identifies), hall.discord.gateway.resumes) == (1, 0)
    await hall.start_bot()
    await finish(hall, thread)


async def test_the_intent_is_withdrawn_during_a_debate(hall):
    thread, _ = await at_the_chairs_turn(hall)
    hall.discord.message_content = False
    await hall.discord.gateway.close(4014)
    await finish(hall, thread)
    assert len(hall.discord.gateway.identifies) == 2
