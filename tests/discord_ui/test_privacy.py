import io
import logging

import pytest

from bot.config.logs import configure_logging
from bot.discord_ui import proxies
from bot.engine.ports import Clock
from tests.standins.hall import TOPIC, has, is_statement
from tests.standins.models.script import Refuse

POINT = "My aunt keeps a quokka behind her bakery, because exams cost"
DIARY = {"diary.txt": b"On Sundays the wombat sleeps under our stairs until noon.\n"}


@pytest.fixture
async def thread(hall):
    return await hall.rested_debate(rounds=1)


async def next_prompt(hall, thread):
    await hall.answered(hall.organiser, thread, "And what about the rest?")
    return hall.model.requests[-1].system + hall.model.requests[-1].user


async def forget(hall, member, channel):
    question = await (await member.command(channel, "moothall forget")).reply()
    return await hall.press(member, question, None)


async def test_an_edit_reaches_the_store_the_quote_and_later_prompts(hall, thread):
    message, answer = await hall.answered(hall.ren, thread, POINT)
    await message.edit("My aunt has a cat")

    await hall.discord.until(lambda: "has a cat" in answer.text)
    assert await hall.points(thread) == ["My aunt has a cat"]
    assert "quokka" not in await next_prompt(hall, thread) + thread.transcript()
    assert not hall.on_disk("quokka")


@pytest.mark.parametrize("how", ["delete", "bulk", "archived"])
async def test_a_deleted_message_leaves_with_its_echo_and_attachment(hall, thread, how):
    hall.model.queue(
        f"Ren says “{POINT}”. Also, the wombat sleeps under our stairs until noon. Schools differ."
    )
    message, answer = await hall.answered(hall.ren, thread, POINT, attachments=DIARY)
    assert hall.on_disk("quokka")
    if how == "archived":
        await hall.ask(hall.mika, thread, "debate stop")
        await thread.wait_for(has("ended the debate"))
        thread.archive()
    thread.bulk_delete([message]) if how == "bulk" else await message.delete()

    await hall.discord.until(lambda: "quokka" not in answer.text and thread.archived == (how == "archived"))
    assert "Schools differ." in answer.text
    for word in ("quokka", "wombat", "diary"):
        assert word not in thread.transcript()
        assert not hall.on_disk(word)
    if how != "archived":
        assert "quokka" not in await next_prompt(hall, thread)


async def test_a_quote_that_is_on_its_way_when_the_message_is_deleted_is_revised_too(hall, thread):
    slow = hall.discord.faults.add("execute_webhook", hold=True)
    message = await hall.ren.say(thread, POINT)
    await slow.reached()
    await message.delete()
    await hall.discord.until(lambda: not hall.on_disk("quokka"))
    slow.release()

    answer = await thread.wait_for(is_statement, after=message)
    await hall.discord.until(lambda: "quokka" not in answer.text)


async def test_editing_away_the_text_or_one_attachment_erases_that_part(hall, thread):
    files = DIARY | {"rules.txt": b"Exams start at nine.\n"}
    message, answer = await hall.answered(hall.ren, thread, POINT, attachments=files)

    message.apply_edit({"content": "", "attachments": [{"id": message.attachments[1].id}]})
    await thread.wait_for(has("Exams start at nine"), after=answer)
    assert not hall.on_disk("quokka")
    assert not hall.on_disk("wombat")
    assert [each.text.strip() for each in (await hall.state(thread)).references.values()] == [
        "Exams start at nine."
    ]


@pytest.mark.parametrize("deleted_first", [True, False])
async def test_a_proxy_bots_repost_is_one_point_that_its_member_can_erase(
    hall, thread, deleted_first, monkeypatch
):
    monkeypatch.setattr(proxies, "_SECONDS", 600)
    original = await hall.ren.say(thread, f"k; {POINT}")
    if deleted_first:
        await hall.discord.until(lambda: hall.on_disk("quokka"))
        await original.delete()
        await hall.discord.until(lambda: not hall.on_disk("quokka"))
    repost = hall.channel.add_foreign_webhook().post(thread, POINT, username="Kit")
    if not deleted_first:
        await original.delete()

    assert f"> Kit: {POINT}" in (await thread.wait_for(has(repost.jump_url))).text
    await next_prompt(hall, thread)
    assert await hall.points(thread) == [POINT, "And what about the rest?"]
    assert len(list(filter(has("> Kit"), thread.messages))) == 1
    await forget(hall, hall.ren, thread)
    assert not hall.on_disk("quokka")


async def test_forget_erases_words_name_and_id_on_every_server(hall, thread):
    member = hall.guild.add_member("Zebedee")
    other = hall.discord.add_guild("Other")
    abroad = other.add_member("Zebedee", user=member.user, nick="瑠璃子")
    japanese = await hall.rested_debate(
        "制服は必要か", by=other.add_member("葵"), channel=other.add_channel(), rounds=1
    )
    hall.model.queue(
        "瑠璃子さんは「祖母は金沢で和菓子屋を営んでいます。たとえば制服の費用です」と言います。学校は別です。"
    )
    await hall.answered(abroad, japanese, "祖母は金沢で和菓子屋を営んでいます。たとえば制服の費用です")
    await hall.answered(member, thread, POINT, attachments=DIARY)
    relayed = await (await member.command(thread, "debate say", text="What about my narwhal?")).reply()
    await thread.wait_for(has(relayed.jump_url))
    await hall.answered(hall.ren, thread, "Fees matter, because they add up.")
    traces = ("quokka", "wombat", "narwhal", "Zebedee", "瑠璃子", "和菓子屋", str(member.id))
    assert all(map(hall.on_disk, traces))

    assert "discussions: 2" in await forget(hall, member, hall.channel)

    assert not list(filter(hall.on_disk, traces))
    assert await hall.points(thread) == ["Fees matter, because they add up."]

    def still_posted():
        ours = "".join(m.text for m in (*thread.messages, *japanese.messages) if m.from_bot)
        return [trace for trace in traces if trace in ours]

    await hall.discord.until(lambda: not still_posted())
    assert len([message for message in thread.messages if message.author is member]) == 1
    assert "nothing of yours" in await forget(hall, member, hall.channel)


@pytest.mark.parametrize("forum", [False, True])
async def test_a_starters_forget_takes_the_topic_from_an_archived_thread_too(hall, forum):
    parent = hall.guild.add_channel("study", forum=forum)
    typed_in = parent.add_thread("Hello") if forum else parent
    await hall.ask(hall.mika, typed_in, "debate start", topic="Should a quokka sit exams?", rounds=1)
    thread = await parent.next_thread()
    await thread.wait_for(has("debate rests"))
    discussion = (await hall.state(thread)).id
    thread.archive()

    await forget(hall, hall.mika, hall.channel)

    await hall.discord.until(lambda: thread.name == "(erased)" and thread.archived)
    assert "quokka" not in thread.transcript()
    assert "Mika" not in thread.transcript()
    assert not hall.on_disk("quokka")
    assert "cannot go on" in await hall.ask(hall.organiser, hall.channel, "debate continue", id=discussion)


async def test_members_text_is_erased_after_ninety_days_and_the_rest_remains(hall, thread, monkeypatch):
    await hall.answered(hall.ren, thread, POINT)
    now = Clock.now
    monkeypatch.setattr(Clock, "now", lambda clock: now(clock) + 2 * 86_400)
    recent = await hall.rested_debate(rounds=1)
    await hall.answered(hall.ren, recent, "What about my narwhal?")
    await hall.stop_bot()

    monkeypatch.setattr(Clock, "now", lambda clock: now(clock) + 91 * 86_400)
    await hall.start_bot()
    await hall.discord.until(lambda: not hall.on_disk("quokka"))
    await hall.answered(hall.mika, thread, "What about now?")

    state = await hall.state(thread)
    assert (state.opened.topic, len(state.statements)) == (TOPIC, 5)
    assert await hall.points(thread) == ["What about now?"]
    assert await hall.points(recent) == ["What about my narwhal?"]


async def test_the_privacy_notice_says_what_where_how_long_and_the_limits(hall):
    notice = await hall.ask(hall.ren, hall.channel, "moothall privacy")
    assert all(part in notice for part in ("Kept:", "goes", "90 days", "cannot reach", "encrypted disk"))
    assert "90日" in await hall.ask(
        hall.guild.add_member("葵", locale="ja"), hall.channel, "moothall privacy"
    )


@pytest.fixture
def debug_log():
    loggers = [logging.getLogger(name) for name in ("", "bot", "cogs", "discord")]
    before = [(logger, logger.level, logger.handlers[:]) for logger in loggers]
    stream = io.StringIO()
    configure_logging("DEBUG", (), stream)
    yield stream
    logging.captureWarnings(False)
    for logger, level, handlers in before:
        logger.setLevel(level)
        logger.handlers[:] = handlers


async def test_a_debug_log_holds_no_member_text_key_or_token(empty_hall, debug_log):
    hall, key = empty_hall, "swordfish-and-marlin"
    await hall.start_bot(OPENAI_API_KEY=key)
    hall.discord.faults.add("execute_webhook", status=502)
    hall.discord.faults.add("execute_webhook", retry_after=0.01)
    thread = await hall.rested_debate("Should a narwhal sit exams?", rounds=1)
    message, _ = await hall.answered(hall.ren, thread, POINT, attachments=DIARY)
    refused = hall.discord.faults.add("edit_webhook_message", code=50013)
    await message.edit("The quokka has left")
    await refused.reached()
    hall.model.queue(Refuse("bad_key"))
    await hall.ask(hall.ren, thread, "debate say", text="Where is the quokka?")
    await thread.wait_for(has("did not accept the key"))
    await hall.stop_bot()

    log = debug_log.getvalue()
    tokens = [each.token for each in (*hall.channel.webhooks, *hall.discord.interactions.values())]
    assert "bad_key" in log
    for secret in ("narwhal", "quokka", "wombat", key, hall.discord.token, *tokens):
        assert secret not in log
    assert key not in thread.transcript()
