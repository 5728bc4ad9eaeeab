from tests.standins.hall import TOPIC, has, is_statement

SECRET = "Should the zeppelin club be closed?"


async def test_a_member_sees_only_debates_in_channels_that_they_can_read(hall):
    staff = hall.guild.add_channel("staff")
    staff.deny(hall.ren, "view_channel")
    await hall.rested_debate(rounds=1)
    hidden = (await hall.state(await hall.rested_debate(SECRET, channel=staff, rounds=1))).id

    for command in ("debate history", "moothall usage"):
        assert SECRET in await hall.ask(hall.mika, hall.channel, command)
        seen = await hall.ask(hall.ren, hall.channel, command)
        assert TOPIC in seen
        assert SECRET not in seen
    for command in ("debate status", "debate continue", "debate delete"):
        assert "no discussion" in await hall.ask(hall.ren, hall.channel, command, id=hidden)
        assert not await hall.ren.autocomplete(hall.channel, command, id="zeppelin")
        assert [c.value for c in await hall.mika.autocomplete(hall.channel, command, id="Zeppelin")] == [
            hidden
        ]


async def test_nothing_crosses_to_another_server_even_for_the_same_person(hall):
    other = hall.discord.add_guild("Other")
    lobby, mika = (
        other.add_channel(),
        other.add_member("Mika", user=hall.mika.user, permissions=["administrator"]),
    )
    thread = await hall.rested_debate(SECRET, rounds=1)
    await hall.answered(hall.ren, thread, "What about my zeppelin?")
    await hall.ask(hall.organiser, hall.channel, "moothall settings", cap="debate_calls", limit=1)
    discussion, asked = (await hall.state(thread)).id, hall.model.count

    assert "no discussions" in await hall.ask(mika, lobby, "debate history")
    assert "No model" in await hall.ask(mika, lobby, "moothall usage")
    assert not await mika.autocomplete(lobby, "debate status", id="")
    for command in ("debate status", "debate continue", "debate delete"):
        assert "no discussion" in await hall.ask(mika, lobby, command, id=discussion)
    await hall.rested_debate(by=mika, channel=lobby, rounds=1)
    assert not any("zeppelin" in request.system + request.user for request in hall.model.requests[asked:])


async def test_an_ended_debate_in_an_archived_thread_is_continued_by_its_id(hall):
    thread = await hall.rested_debate(rounds=1)
    await hall.ask(hall.mika, thread, "debate stop")
    await thread.wait_for(has("ended the debate"))
    thread.archive()
    discussion = (await hall.state(thread)).id

    assert f"{discussion} · " in await hall.ask(hall.mika, hall.channel, "debate history")
    reply = await hall.ask(hall.mika, hall.channel, "debate continue", id=discussion.upper(), rounds=1)
    assert str(thread.id) in reply
    await thread.wait_for_count(6, is_statement)


async def test_deleting_a_running_debate_stops_it_says_so_and_leaves_no_bytes(hall):
    thread = await hall.hanging_debate(SECRET)
    assert hall.on_disk("zeppelin")

    assert SECRET in await hall.ask(hall.mika, thread, "debate delete")
    await thread.wait_for(has("Mika deleted this debate"))
    await hall.discord.until(lambda: not hall.model.in_flight)
    assert not hall.on_disk("zeppelin")
    assert "no discussion" in await hall.press(hall.mika, thread.messages[0], "Stop")
    assert "no discussions" in await hall.ask(hall.mika, hall.channel, "debate history")
