import asyncio

import pytest

from tests.standins.hall import has, is_rest, is_statement
from tests.standins.web import PARAGRAPHS, TITLE, Site

NOTES = {"notes.txt": "\n\n".join(PARAGRAPHS).encode()}


@pytest.fixture
async def thread(hall):
    return await hall.rested_debate(rounds=1)


def replies_to(thread, message):
    return [reply for reply in thread.messages if reply.reply_to is message]


async def test_a_point_is_taken_up_with_name_quote_and_link(hall, thread):
    _, answer = await hall.answered(
        hall.ren, thread, f"Promoter, <:wave:123456789012345678> {hall.mika.mention} who pays?"
    )

    assert is_statement(answer)
    assert answer.content.startswith("> Ren: Promoter, :wave: @Mika who pays?")
    assert "who pays?" in hall.model.requests[-1].user


async def test_a_reply_to_an_agent_gets_that_agent(hall, thread):
    for statement in list(filter(is_statement, thread.messages))[::-1]:
        _, answer = await hall.answered(hall.ren, thread, "Why do you say so?", reply_to=statement)
        assert answer.author_name == statement.author_name


async def test_no_point_of_a_burst_is_dropped(hall):
    thread = await hall.hanging_debate(rounds=1)
    await hall.ask(hall.mika, thread, "debate pause")
    points = [
        await hall.ren.say(thread, f"What about {word}?") for word in ("cost", "time", "trust", "law", "art")
    ]
    await hall.ask(hall.mika, thread, "debate say", text="And the staff.")
    await hall.ask(hall.mika, thread, "debate continue")

    answers = {await thread.wait_for(has(point.jump_url)) for point in points}
    assert len(answers) < len(points)


async def test_bots_webhooks_system_messages_and_other_threads_are_ignored(hall, thread):
    calls, said = hall.model.count, thread.messages[1].text
    await hall.guild.add_member("Parrot", bot=True).say(thread, said)
    hall.channel.add_foreign_webhook().post(thread, said)
    thread.system_message(4, "A new name")
    await hall.ren.say(hall.channel, "In the channel")
    await hall.ren.say(hall.channel.add_thread("Chat"), "In another thread")
    await hall.answered(hall.ren, thread, "What about a real point?")

    assert await hall.points(thread) == ["What about a real point?"]
    assert hall.model.count == calls + 1


async def test_a_forwarded_message_is_a_point(hall, thread):
    message = await hall.ren.forward(thread, await hall.mika.say(hall.channel, "Fees went up, for example."))
    assert "Fees went up" in (await thread.wait_for(has(message.jump_url))).text


async def test_without_the_intent_it_says_so_and_say_works(empty_hall):
    hall = empty_hall
    hall.discord.message_content = False
    await hall.start_bot()
    thread = await hall.rested_debate(rounds=1)
    assert "discord.no_intent" in dict(hall.announced)
    assert "/debate say" in thread.messages[0].text
    assert "Intent is off" in await hall.ask(hall.mika, thread, "moothall doctor")

    first, second = [await hall.ren.say(thread, text) for text in ("Hello?", "Anyone?")]
    shown = await (await hall.ren.command(thread, "debate say", text="Cautious, who pays?")).reply()
    answer = await thread.wait_for(has(shown.jump_url))

    assert (shown.text, shown.ephemeral) == ("Ren: Cautious, who pays?", False)
    assert answer.author_name == "🔴 Cautious"
    assert "/debate say" in replies_to(thread, first)[0].text
    assert not replies_to(thread, second)


async def test_say_shows_the_longest_text_in_one_message_and_refuses_a_blank_in_private(hall, thread):
    shown = await (await hall.ren.command(thread, "debate say", text="*" * 950)).reply()
    assert shown.text.count("*") == 950

    refusal = await (await hall.ren.command(thread, "debate say", text="\u3000")).reply()
    assert refusal.ephemeral
    assert "no text" in refusal.text


async def test_a_fetched_page_gets_a_card_and_reaches_the_agents(hall, thread):
    async with Site() as site:
        assert TITLE in await hall.ask(hall.ren, thread, "debate fetch-url", url=site.url())
        assert "already" in await hall.ask(hall.ren, thread, "debate fetch-url", url=site.url())
    card = await thread.wait_for(has(TITLE))
    assert card.embeds[0]["url"] == site.url()
    assert "Northfield College allowed" in card.text

    await hall.answered(hall.ren, thread, "Promoter, did average marks rise at Northfield?")
    assert "4.5 percent" in hall.model.requests[-1].system + hall.model.requests[-1].user


async def test_a_failed_fetch_is_the_members_error_and_nothing_more(hall, thread):
    async with Site() as site:
        assert "404" in await hall.ask(hall.ren, thread, "debate fetch-url", url=site.url("/gone"))
        assert "404" in await hall.ask(
            hall.ren, hall.channel, "debate start", topic="Fees", url=site.url("/gone")
        )

    assert not (await hall.state(thread)).references
    assert is_rest(thread.messages[-1])
    assert hall.channel.threads == [thread]


async def test_a_private_host_is_not_fetched_unless_the_operator_allows_it(empty_hall):
    await empty_hall.start_bot(MOOTHALL_ALLOW_HOSTS="")
    async with Site() as site:
        reply = await empty_hall.ask(
            empty_hall.ren, empty_hall.channel, "debate start", topic="Fees", url=site.url()
        )
    assert "private network" in reply
    assert not site.requests


async def test_an_attachment_is_a_reference_and_an_unreadable_one_loses_no_words(hall, thread):
    message, _ = await hall.answered(
        hall.ren,
        thread,
        "Are my notes any use?",
        attachments=NOTES | {"sheet.zip": b"PK\x03\x04\0\0\0\0" * 9},
    )

    await thread.wait_for(has("notes.txt"))
    assert "cannot be read" in (await thread.wait_for(lambda reply: reply.reply_to is message)).text


async def test_a_member_hears_once_that_pictures_are_not_seen(hall, thread):
    first = await hall.ren.say(thread, attachments={"a.gif": b"GIF89a"})
    second, _ = await hall.answered(hall.ren, thread, "What about this?", attachments={"b.mp4": b"\0"})

    assert "cannot see other pictures" in replies_to(thread, first)[0].text
    assert not replies_to(thread, second)


async def test_nobody_is_pinged_by_a_topic_a_name_a_title_a_reply_or_an_edit(hall):
    loud = f"@everyone @here {hall.guild.member_role.mention} {hall.mika.mention}"
    hall.model.respond = lambda request: f"{hall.debater(request)} Tell {loud}."
    crier = hall.guild.add_member("@everyone")
    thread = await hall.rested_debate(f"Should we tell {loud}?", by=crier, rounds=1)
    async with Site() as site:
        await hall.ask(crier, thread, "debate fetch-url", url=site.page("/loud", title=loud))
    await hall.ask(crier, thread, "debate say", text=loud)
    message, answer = await hall.answered(crier, thread, f"Promoter, why {loud}?")
    await message.edit(f"Again {loud}")
    await hall.discord.until(lambda: "Again" in answer.text)
    await hall.ask(crier, thread, "debate history")

    assert any("everyone" in statement.text for statement in filter(is_statement, thread.messages))
    assert not hall.discord.pings


async def test_a_reply_to_an_old_statement_brings_that_statement_back(hall):
    thread = await hall.rested_debate(rounds=5)
    opening = next(filter(is_statement, thread.messages))
    words = opening.content.splitlines()[-1]
    assert words not in hall.model.requests[-1].user
    message = await hall.ren.say(thread, "Why?", reply_to=opening)
    await thread.wait_for(has(message.jump_url))
    assert words in hall.model.requests[-1].user


@pytest.mark.parametrize("locale", ["en-US", "ja"])
async def test_a_said_point_that_was_posted_but_never_logged_is_read_back(hall, monkeypatch, locale):
    thread = await hall.rested_debate(rounds=1)
    member = hall.guild.add_member("So_ra", locale=locale)
    text = "- See: https://example.org/a_b, *not* @everyone \\ <b>\n1. [x]"

    with monkeypatch.context() as patch:
        patch.setattr("bot.discord_ui.say_command.log_relayed", lambda *_: asyncio.sleep(0))
        said = await (await member.command(thread, "debate say", text=text)).reply()
        await hall.stop_bot()
    await hall.start_bot()

    await thread.wait_for(has(said.jump_url))
    [point] = (await hall.state(thread)).contributions.values()
    assert (point.author.id, point.author.name, point.text) == (str(member.id), "So_ra", text)
