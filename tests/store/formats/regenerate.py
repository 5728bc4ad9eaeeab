"""Writes the stored database of the current format: `python -m tests.store.formats.regenerate`.

Once a format has been released, its file must never be written again.
"""

import asyncio
import shutil
import tempfile
from pathlib import Path

from bot.core.discussion import Exchange, Receipt
from bot.core.model import Usage
from bot.core.sources import Document
from bot.core.spending import DEFAULT_CAPS, ServerSettings
from bot.features.course.service import prepared
from bot.features.course.state import Question, Review
from bot.features.course.store import SqlCourses
from bot.features.schedule.store import SqlSchedules
from bot.store import open_store
from tests.store.samples import NO_CAPS, REN, add, call, first_kinds, later_kinds, spoke, start
from tests.store.test_schedules import VOTING, count

FOLDER = Path(__file__).parent
FORMAT = 2
_CAPS = DEFAULT_CAPS.model_copy(update={"member_day_calls": None})  # Format 1 had no such cap.


async def fill(store):
    first, *rest = first_kinds()
    header = await start(store, first=first)
    for event in rest:
        header = await add(store, header, event, drafts=[spoke("Written ahead.")])
    await store.log.mark_delivered("d", 2, [Receipt(1, 0, "100"), Receipt(2, 0, "101", "7")], False)
    await store.ledger.settle(await store.ledger.reserve(call(), NO_CAPS, 0), Usage(80, 20, 0.03))
    await store.ledger.reserve(call(cost=None), NO_CAPS, 0)
    await store.key_values.remember("key", "value")
    await store.key_values.save_server_settings("s", ServerSettings(roles=("9",), language="ja", caps=_CAPS))
    await store.exchanges.save(Exchange("x", "", "d", "asked", said="said", seq=2))
    await SqlSchedules(store.database).change("s", lambda *_: (VOTING, 100), 50)
    await SqlSchedules(store.database).vote("s", "b1", REN.id, 2, 60)


async def contents(store):
    return [
        await store.log.load("d"),
        await store.log.receipts("d"),
        await store.catalogue.unfinished("discord", ["s"]),
        await store.catalogue.involving(REN.id),
        await store.ledger.calls_since("m", 0),
        await store.ledger.spent_by_discussion("s", 5),
        await store.ledger.spent_by_day(None, 0),
        await store.key_values.recall("key"),
        await store.key_values.server_settings("s"),
        await store.exchanges.find(["x"]),
        await SqlSchedules(store.database).load("s"),
        await SqlSchedules(store.database).due(100),
        await count(store, "s"),
    ]


async def fill_course(store):
    """What format 2 added: a course, and more kinds of event."""
    header = await start(store, "later")
    for event in later_kinds():
        header = await add(store, header, event)
    courses = SqlCourses(store.database)
    document = Document("Notes", "Marking took twice as long.\f採点の時間は二倍になった。")
    reading, _ = await courses.add("s:c", REN.id, REN.id, *prepared(document), 50)
    fields = {"text": "How long?", "why": "", "passage": "Marking took twice as long.", "source": "Notes"}
    question = Question(id="q", subject=reading.id, options=("Twice", "Half"), right=0, **fields)
    await courses.add_questions("s:c", [question], None)
    await courses.review("s:c", REN.id, "q", lambda _: Review(answered_at=60, step=0), 60)


async def course_contents(store):
    """Without the reading's ID, which is drawn at random."""
    courses = SqlCourses(store.database)
    [reading] = await courses.readings("s:c")
    return [
        await store.log.load("later"),
        (reading.number, reading.adder, reading.details),
        await courses.parts(reading.id),
        sorted(row[1:] for row in await courses.buckets("s:c", range(64))),
        [question.model_dump(exclude={"subject"}) for question in await courses.questions("s:c")],
        await courses.reviews("s:c", REN.id),
    ]


async def main():
    with tempfile.TemporaryDirectory() as home:
        async with open_store("", Path(home)) as store:
            await fill(store)
            await fill_course(store)
        shutil.copyfile(store.database.location, FOLDER / f"version-{FORMAT}.db")


if __name__ == "__main__":
    asyncio.run(main())
