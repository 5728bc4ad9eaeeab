"""Writes that share a commit still succeed or fail one by one."""

import asyncio
import sqlite3
from contextlib import closing

from bot.core.errors import CapError, Conflict
from bot.core.spending import Caps
from bot.store import open_store
from tests.store.samples import NO_CAPS, add, call, start


async def test_one_failure_neither_undoes_nor_repeats_its_neighbours(store):
    first, second = await start(store, "a"), await start(store, "b")
    outcomes = await asyncio.gather(
        store.ledger.reserve(call("a"), NO_CAPS, 0),
        add(store, first),
        add(store, first),
        store.ledger.reserve(call("b"), Caps(debate_cost=0.01), 0),
        add(store, second),
        return_exceptions=True,
    )
    assert {type(each) for each in outcomes if isinstance(each, Exception)} == {Conflict, CapError}
    assert [len((await store.log.load(name)).records) for name in "ab"] == [2, 2]
    assert [(await store.ledger.spent(name)).calls for name in "ab"] == [1, 0]


async def test_writes_share_a_commit_and_none_returns_before_it(tmp_path):
    statements = []
    async with open_store("", tmp_path) as store:
        await store.database.write(
            lambda c: c.connection.driver_connection.set_trace_callback(statements.append)
        )

        async def remember(key):
            await store.key_values.remember(key, "kept")
            with closing(sqlite3.connect(store.database.location)) as other:
                return other.execute("SELECT value FROM memory WHERE key = ?", (key,)).fetchall()

        statements.clear()
        assert await asyncio.gather(*map(remember, "abcdefgh")) == [[("kept",)]] * 8
        assert statements.count("COMMIT") == 1


async def test_a_gathered_write_outlives_its_callers_cancellation_and_the_closing(tmp_path):
    async with open_store("", tmp_path) as store:
        await asyncio.gather(start(store, "a"), start(store, "b"))  # So that the next one waits for company.
        writing = asyncio.create_task(start(store, "c"))
        await asyncio.sleep(0)
        writing.cancel()
    await asyncio.wait([writing])
    async with open_store("", tmp_path) as store:
        assert writing.cancelled() and await store.log.load("c")
