from tests.standins.hall import has, is_statement


async def test_the_starter_and_thread_managers_chair_a_roundtable_and_others_do_not(hall):
    thread = await hall.rested_debate("the future of libraries", preset="roundtable")
    await hall.ren.say(thread, "5")
    await hall.mika.say(thread, "。")
    await thread.wait_for(has("Round 2 is done"))
    await hall.organiser.say(thread, "２")
    waiting = await thread.wait_for(has("Round 4 is done"))
    await hall.mika.click(waiting, "One more round")
    await thread.wait_for(has("Round 5 is done"))
    assert [m.author_name for m in thread.messages if is_statement(m)] == [
        "🌈 Dreamer",
        "🧐 Sceptic",
        "🔧 Tinkerer",
    ] * 5


async def test_an_order_needs_control_and_reaches_every_later_prompt(hall):
    thread = await hall.rested_debate(rounds=1)
    assert "Only the member who started" in await hall.ask(hall.ren, thread, "debate order", text="Rhyme")
    await hall.ask(hall.mika, thread, "debate order", text="Think of night schools")
    await hall.ask(hall.mika, thread, "debate continue", rounds=1)
    await thread.wait_for(has("Round 2 is done"))
    assert ["night schools" in request.user for request in hall.model.requests] == [False] * 3 + [True] * 3


async def test_the_chairs_commands_are_obeyed_once_across_restarts(hall):
    thread = await hall.rested_debate("the future of libraries", preset="roundtable")
    await hall.mika.say(thread, ".")
    await thread.wait_for(has("Round 2 is done"))
    await hall.stop_bot()
    await hall.organiser.say(thread, "continue")
    await hall.start_bot()
    await thread.wait_for(has("Round 3 is done"))
    assert "Round 3 of 3" in await hall.ask(hall.mika, thread, "debate status")


async def test_a_deleted_point_leaves_the_list_that_a_new_debate_left_unanswered(hall):
    thread = await hall.rested_debate("the future of libraries", preset="roundtable")
    point = await hall.ren.say(thread, "What about the quokka behind her bakery?")
    await hall.mika.say(thread, "New debate: the future of museums")
    notice = await thread.wait_for(has(point.jump_url))
    assert "quokka" in notice.text and not is_statement(notice)

    await point.delete()

    await hall.discord.until(lambda: "quokka" not in notice.text)
