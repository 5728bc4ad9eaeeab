"""Writes the stored database of the current format: `python -m tests.store.formats.regenerate`.

Once a format has been released, its file must never be written again.
"""

import asyncio
import shutil
import tempfile
from pathlib import Path

from bot.core.discussion import Exchange, Receipt
from bot.core.events import EVENT_VERSION
from bot.core.model import Usage
from bot.core.spending import DEFAULT_CAPS, ServerSettings
from bot.features.schedule.store import SqlSchedules
from bot.store import open_store
from tests.store.samples import NO_CAPS, REN, add, call, every_kind, spoke, start
from tests.store.test_schedules import VOTING, count

FOLDER = Path(__file__).parent


async def fill(store):
    first, *rest = every_kind()
    header = await start(store, first=first)
    for event in rest:
        header = await add(store, header, event, drafts=[spoke("Written ahead.")])
    await store.log.mark_delivered("d", 2, [Receipt(1, 0, "100"), Receipt(2, 0, "101", "7")], False)
    await store.ledger.settle(await store.ledger.reserve(call(), NO_CAPS, 0), Usage(80, 20, 0.03))
    await store.ledger.reserve(call(cost=None), NO_CAPS, 0)
    await store.key_values.remember("key", "value")
    await store.key_values.save_server_settings(
        "s", ServerSettings(roles=("9",), language="ja", caps=DEFAULT_CAPS)
    )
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


async def main():
    with tempfile.TemporaryDirectory() as home:
        async with open_store("", Path(home)) as store:
            await fill(store)
        shutil.copyfile(store.database.location, FOLDER / f"version-{EVENT_VERSION}.db")


if __name__ == "__main__":
    asyncio.run(main())
