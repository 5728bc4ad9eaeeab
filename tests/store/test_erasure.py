import asyncio
import random
import re
import sqlite3
from contextlib import closing

import pytest

from bot.core.errors import StoreError
from bot.core.events import Member, Record
from bot.store import open_store
from bot.store.sqlite import PAGE_SIZE
from tests.store.samples import MIKA, NO_CAPS, NOON, REN, add, call, opened, said, spoke, start


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.iterdir())


async def test_erased_words_names_and_ids_leave_the_files_of_an_open_store(tmp_path):
    secrets = ["秘密の議題", "my diagnosis", "a draft quoting it", MIKA.id, MIKA.name, REN.id, REN.name]
    async with open_store("", tmp_path) as store, open_store("", tmp_path) as other:
        header = await start(store, first=opened(secrets[0]))
        header = await add(store, header, said(secrets[1] * 2000), drafts=[spoke(secrets[2])])
        await store.ledger.reserve(call(), NO_CAPS, 0)
        await other.log.load("d")
        await store.log.purge()
        assert all(secret.encode() in on_disk(tmp_path) for secret in secrets)

        await store.log.rewrite(header, [Record(1, NOON, opened("", None)), Record(2, NOON, said("", None))])
        await store.log.purge()
        assert [secret for secret in secrets if secret.encode() in on_disk(tmp_path)] == []


async def test_no_stray_copy_survives_when_rows_have_moved_between_pages(tmp_path):
    chance = random.Random(1)

    def words(mark):
        return f"<mark {mark}>" * chance.choice([1, 2, 5, 10, 40])

    async def live(store, number):
        member = Member(id=f"<mark {number}>", name=words(number))
        header = await start(store, f"d{number}", first=opened(words(number), member))
        for _ in range(4):
            header = await add(store, header, said(words(number), member), drafts=[spoke(words(number))])
            edited = Record(chance.randint(2, header.last_seq), NOON, said(words(number), member))
            header = await store.log.rewrite(header, [edited])

    async with open_store("", tmp_path) as store:
        await asyncio.gather(*(live(store, number) for number in range(100)))
        await store.log.purge()
        # Strays are rare, so also check what rules them out: no text on a tree's page, whose type is not 0.
        file = (tmp_path / "moothall.db").read_bytes()
        pages = (file[start : start + PAGE_SIZE] for start in range(0, len(file), PAGE_SIZE))
        assert {page[0] for page in pages if re.search(rb"<mark \d+>", page)} == {0}

        remaining = chance.sample(range(100), 100)
        while remaining:
            for _ in range(20):
                await store.log.delete(f"d{remaining.pop()}")
            await store.log.purge()
            assert {int(mark) for mark in re.findall(rb"<mark (\d+)>", on_disk(tmp_path))} == set(remaining)


async def test_purge_does_not_claim_success_while_a_backup_holds_old_pages(tmp_path):
    async with open_store("", tmp_path, deadline=0.5) as store:
        await start(store, first=opened("a secret"))
        with closing(sqlite3.connect(tmp_path / "moothall.db")) as backup:
            backup.execute("BEGIN")
            backup.execute("SELECT * FROM events").fetchall()
            await store.log.delete("d")
            with pytest.raises(StoreError, match="locked"):
                await store.log.purge()
        await store.log.purge()
        assert b"a secret" not in on_disk(tmp_path)
