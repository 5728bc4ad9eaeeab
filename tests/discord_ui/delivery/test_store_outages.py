import asyncio

from sqlalchemy import text

from bot.views.strings import say
from tests.discord_ui.delivery.steps import at_the_chairs_turn, finish
from tests.standins.audit import is_hint


async def note_in(thread):
    return (await thread.wait_for(is_hint, 30)).text.replace("\\", "")


async def assert_nothing_lost(hall, thread):
    await thread.wait_for(lambda message: message.from_bot and "What about now?" in message.text, 30)
    state = await finish(hall, thread)
    assert hall.debater.statements == len(state.statements)
    assert not any(map(is_hint, thread.messages))


async def test_a_full_disk(hall):
    thread, released = await at_the_chairs_turn(hall)
    write = hall.deps.store.database.write

    def fill(connection):
        connection.execute(text("CREATE TABLE ballast (bytes)"))
        for _ in range(connection.scalar(text("PRAGMA freelist_count"))):
            connection.execute(text("INSERT INTO ballast VALUES (zeroblob(512))"))
        connection.execute(text("PRAGMA max_page_count = 1"))

    await write(fill)
    released.set()
    note = await note_in(thread)
    assert say("en", "waits.store") in note and say("en", "store.full") in note
    await hall.ren.say(thread, "What about now?")
    await write(lambda connection: connection.scalar(text("PRAGMA max_page_count = 999999")))
    await assert_nothing_lost(hall, thread)


async def test_a_lost_database(empty_hall, postgres):
    hall = empty_hall
    await hall.start_bot(MOOTHALL_DATABASE_URL=postgres.fresh_url())
    thread, released = await at_the_chairs_turn(hall)
    await asyncio.to_thread(postgres.stop)
    try:
        released.set()
        assert say("en", "store.unreachable") in await note_in(thread)
        await hall.ren.say(thread, "What about now?")
        assert "database" in await hall.ask(hall.mika, thread, "debate status")
    finally:
        await asyncio.to_thread(postgres.start)
    await assert_nothing_lost(hall, thread)
