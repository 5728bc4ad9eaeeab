import asyncio

import pytest

from tests.standins.hall import TOPIC, is_rest, is_statement

SPEAKERS = {"en": ["🔵 Promoter", "🔴 Cautious", "🟢 Moderator"], "ja": ["🔵 推進派", "🔴 慎重派", "🟢 司会"]}


@pytest.mark.parametrize(
    ("language", "topic", "joining", "verdict"),
    [
        ("en", TOPIC, "Type here to join", "16/20 · good"),
        ("ja", "学校でスマホを禁止すべきか", "ここに書くと参加できます", "16/20・良好"),
    ],
)
async def test_three_rounds_run_in_a_public_thread_and_then_rest(hall, language, topic, joining, verdict):
    thread = await hall.rested_debate(topic)

    card, *statements, evaluation, rest = thread.messages
    assert (thread.name, thread.private) == (topic, False)
    assert "Mika" in thread.starter.text
    assert all(words in card.text for words in (topic, joining, *SPEAKERS[language]))
    assert len(card.buttons) >= 3
    assert [message.author_name for message in statements] == SPEAKERS[language] * 3
    assert ["💬" in message.text for message in statements] == [False] * 8 + [True]
    assert verdict in evaluation.text
    assert evaluation.embeds[0]["color"] == 0xFF6600
    assert len({message.webhook.avatar for message in (*statements, evaluation)} - {None}) == 4
    assert is_rest(rest)


async def test_it_answers_before_the_thread_is_open_and_only_to_the_starter(hall):
    slow = hall.discord.faults.add("create_thread_from_message", hold=True)
    call = await hall.mika.command(hall.channel, "debate start", topic=TOPIC)
    await slow.reached()
    assert call.response_type
    slow.release()

    reply = await call.reply()
    assert reply.ephemeral
    assert str((await hall.channel.next_thread()).id) in reply.text


async def test_a_subject_is_framed_as_a_motion_with_two_positions(hall):
    card = (await hall.rested_debate("Remote work", rounds=1)).messages[0]

    assert card.embeds[0]["title"] == "Firms should let staff work from home."
    assert "Promoter: Allow three days at home." in card.text
    assert "Cautious: Keep staff in the office." in card.text


async def test_the_language_is_the_options_else_the_topics_else_the_servers(empty_hall):
    hall = empty_hall
    hall.guild.locale = "ja"
    await hall.start_bot()

    async def language(topic, **options):
        return (await hall.state(await hall.rested_debate(topic, rounds=1, **options))).language

    assert await language(TOPIC, language="ja") == "ja"
    assert await language(TOPIC) == "en"
    assert await language("AI") == "ja"
    await hall.ask(hall.organiser, hall.channel, "moothall settings", language="en")
    assert await language("AI") == "en"


async def test_topics_are_suggested_and_any_text_is_accepted(hall):
    async def suggested(member, typed):
        return [
            choice.value for choice in await member.autocomplete(hall.channel, "debate start", topic=typed)
        ]

    assert len(await suggested(hall.mika, "")) == 5
    assert await suggested(hall.mika, "remote") == ["remote", "Remote work"]
    assert await suggested(hall.mika, "x" * 101) == []
    assert "自動運転車" in await suggested(hall.guild.add_member("葵", locale="ja"), "")


async def test_a_long_topic_is_shown_whole_and_a_longer_one_is_refused(hall):
    topic = f"Should we {'really *and* truly ' * 14}allow it?"
    thread = await hall.rested_debate(topic, rounds=1)
    assert topic in thread.messages[0].text.replace("\\", "")

    assert "limit is 300" in await hall.ask(hall.mika, hall.channel, "debate start", topic="a " * 200)
    assert "panel" in await hall.ask(hall.mika, hall.channel, "debate start", topic=TOPIC, preset="none")
    assert hall.channel.threads == [thread]


async def test_a_forum_gets_a_new_post_with_a_fitting_tag(hall):
    forum = hall.guild.add_channel("ideas", forum=True, require_tag=True, tags=["News", "Debates"])
    forum.deny(hall.discord.bot_user, "create_public_threads")
    await hall.ask(hall.mika, forum.add_thread("Hello"), "debate start", topic=TOPIC, rounds=1)

    thread = await forum.next_thread()
    await thread.wait_for(is_rest)
    assert thread.applied_tags == [forum.tags["Debates"]]
    _, answer = await hall.answered(hall.ren, thread, "Who pays for it?")
    assert is_statement(answer)


async def test_a_forum_with_no_usable_tag_says_so_as_does_the_doctor(hall):
    forum = hall.guild.add_channel("ideas", forum=True, require_tag=True, tags=["Staff"])
    forum.moderated_tags.add(forum.tags["Staff"])
    forum.add_tag("Official", moderated=True)
    post = forum.add_thread("Hello")

    assert "requires a tag" in await hall.ask(hall.mika, post, "debate start", topic=TOPIC)
    assert "✗ #ideas requires a tag" in await hall.ask(hall.mika, post, "moothall doctor")


async def test_an_announcement_channel_holds_a_debate(hall):
    thread = await hall.rested_debate(channel=hall.guild.add_channel("news", announcement=True), rounds=1)
    assert len(list(filter(is_statement, thread.messages))) == 3


async def test_a_thread_that_discord_refuses_leaves_nothing_behind(hall):
    hall.discord.faults.add("create_thread_from_message", status=400, code=160006)

    assert "160006" in await hall.ask(hall.mika, hall.channel, "debate start", topic=TOPIC)
    assert not hall.channel.messages
    assert not hall.model.count


async def test_ten_starts_at_once_meet_the_cap_before_any_thread_or_call(hall):
    hall.model.respond = lambda request: asyncio.Future()
    starts = (hall.ask(hall.mika, hall.channel, "debate start", topic=TOPIC) for _ in range(10))
    replies = await asyncio.gather(*starts)

    assert sum("running debates per member (2)" in reply for reply in replies) == 8
    assert len(hall.channel.threads) == len(hall.channel.messages) == 2
    await hall.model.received(4)
    assert hall.model.count == 4
