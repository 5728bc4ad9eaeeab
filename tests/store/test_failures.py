"""Each failure is real, is named without a secret, and leaves the same store usable afterwards."""

import asyncio
import re
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

import bot.store
from bot.core.errors import StoreError
from bot.store import open_store
from bot.views.strings import catalogue
from tests.standins.postgres import PASSWORD
from tests.store.samples import add, said, start


@pytest.fixture(autouse=True)
def quiet_logs(caplog):
    yield
    messages = [record.getMessage() for record in caplog.get_records("call")]
    # asyncpg drops a future of its own when a connection attempt is abandoned, and asyncio logs that.
    assert [message for message in messages if "unexpected connection_lost()" not in message] == []


async def failure(attempt):
    with pytest.raises(StoreError) as caught:
        await attempt
    error = caught.value
    assert (error.__cause__, error.__context__) == (None, None)
    assert PASSWORD not in str(error.values)
    return error.key


async def test_a_full_disk(tmp_path):
    async with open_store("", tmp_path) as store:
        header = await start(store)
        await store.database.write(lambda c: c.scalar(text("PRAGMA max_page_count = 1")))
        assert await failure(add(store, header, said("long " * 9999))) == "store.full"
        assert (await store.log.load("d")).header == header
        await store.database.write(lambda c: c.scalar(text("PRAGMA max_page_count = 99999")))
        assert (await add(store, header, said("long " * 9999))).last_seq == 2


async def test_a_locked_file(tmp_path):
    async with open_store("", tmp_path, deadline=0.5) as store:
        header = await start(store)
        with closing(sqlite3.connect(tmp_path / "moothall.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            keys = await asyncio.gather(*(failure(add(store, header)) for _ in range(100)))
            assert set(keys) == {"store.locked"}
            assert await store.catalogue.header("d") == header
        assert (await add(store, header)).last_seq == 2


async def test_a_hung_disk(tmp_path):
    async with open_store("", tmp_path, deadline=0.5) as store:
        header = await start(store)
        disk = threading.Event()
        try:
            hung = store.database.write(lambda _: disk.wait())
            assert await asyncio.gather(failure(hung), failure(add(store, header))) == ["store.timeout"] * 2
        finally:
            disk.set()
        assert (await add(store, header)).last_seq == 2


async def test_a_damaged_file(tmp_path):
    async with open_store("", tmp_path) as store:
        await start(store)
    path = Path(store.database.location)
    path.write_bytes(path.read_bytes()[:4096])
    assert await failure(open_store("", tmp_path).__aenter__()) == "store.damaged"


async def test_postgres_stops_and_starts(postgres, tmp_path):
    url = postgres.fresh_url()
    async with open_store(url, tmp_path) as store:
        header = await start(store)
        await asyncio.gather(*(store.key_values.recall("ping") for _ in range(10)))
        with postgres.stopped():
            assert await failure(add(store, header)) == "store.unreachable"
            assert await failure(open_store(url, tmp_path).__aenter__()) == "store.unreachable"
        assert await asyncio.gather(*(store.catalogue.header("d") for _ in range(10))) == [header] * 10


async def test_postgres_hangs(postgres, tmp_path):
    async with open_store(postgres.fresh_url(), tmp_path, deadline=2) as store:
        header = await start(store)
        with postgres.frozen():
            keys = await asyncio.gather(*(failure(add(store, header)) for _ in range(20)))
        assert set(keys) == {"store.timeout"}
        assert (await add(store, header)).last_seq == 2
        with postgres.frozen():
            await store.database.close()


async def test_postgres_refuses_a_row_and_quotes_it(postgres, tmp_path):
    url = postgres.fresh_url()
    async with open_store(url, tmp_path) as store:
        postgres.sql("ALTER TABLE events ADD CHECK (seq < 2)", url)
        assert await failure(add(store, await start(store), said())) == "store.failed"


def test_every_failure_has_words_in_both_languages():
    source = "".join(path.read_text() for path in Path(bot.store.__file__).parent.glob("*.py"))
    for language in ("en", "ja"):
        worded = {key for key in catalogue(language) if key.startswith("store.")}
        assert worded == set(re.findall(r'"(store\.\w+)"', source))
