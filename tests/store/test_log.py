import asyncio
from dataclasses import replace

import pytest

from bot.core.discussion import Header, Place, Receipt, Stored
from bot.core.errors import CapError, Conflict, StoreError
from bot.core.events import EVENT_VERSION, Member, Record
from bot.core.feature import event_classes
from bot.core.spending import Caps, ServerSettings
from bot.store import rows
from tests.store.samples import MIKA, NO_CAPS, NOON, REN, add, call, every_kind, opened, said, spoke, start


async def test_every_kind_of_event_comes_back_as_it_went_in(store):
    first, *rest = every_kind()
    assert {type(event) for event in every_kind()} == set(event_classes())
    header = await start(store, first=first)
    place = Place("discord", "s", "channel", "thread-d")
    assert header == Header("d", place, "rounds", first.topic, MIKA.id, "running", NOON, NOON, 1, 0, 0, "one")
    for event in rest:
        header = await add(store, header, event, drafts=rest)
    records = [Record(index + 1, NOON + index, event) for index, event in enumerate(every_kind())]
    assert await store.log.load("d") == Stored(header, records, tuple(rest))
    assert header.active_at == records[-1].at


async def test_awkward_text_round_trips(store):
    typed = "nul\0 \\u0000 '\";%s :x $1 日本語 👩‍🔬 \u2028\r\n \ufdd00\ufdd01\ufdd0\0"
    for number, (text, kept) in enumerate([(typed, typed), ("half \ud83d", "half \ufffd")]):
        header = await start(store, str(number), first=opened(text, Member(id="1", name=text)))
        await add(store, header, said(text), drafts=[spoke(text)])
        stored = await store.log.load(header.id)
        first, second = (record.event for record in stored.records)
        assert {stored.header.title, first.topic, first.author.name, second.text} == {kept}
        assert stored.drafts == (spoke(kept),)
        await store.key_values.remember(text, text)
        assert await store.key_values.recall(text) == kept
        assert await store.log.load(text) is None
        await store.ledger.reserve(call(text, text, text), NO_CAPS, 5)
        assert (await store.ledger.spent(text)).calls == 1


async def test_a_write_from_an_outdated_header_changes_nothing(store):
    behind = await start(store)
    old_epoch = await add(store, behind)
    current = await store.log.claim("d", "two")
    for header in (behind, old_epoch, replace(current.header, id="deleted")):
        with pytest.raises(Conflict):
            await add(store, header)
        with pytest.raises(Conflict):
            await store.log.save_drafts(header, [spoke()])
        with pytest.raises(Conflict):
            await store.log.rewrite(header, [Record(1, NOON, opened("Other"))])
    with pytest.raises(Conflict):
        await start(store)
    assert await store.log.load("d") == current


async def test_records_out_of_place_are_bugs(store):
    header = await start(store)
    with pytest.raises(ValueError, match="does not follow"):
        await store.log.append(header, Record(3, NOON, spoke()), "running")
    with pytest.raises(ValueError, match="no record"):
        await store.log.rewrite(header, [Record(2, NOON, spoke())])
    with pytest.raises(ValueError, match="starts with"):
        await start(store, "e", first=spoke())


async def test_rewriting_the_first_record_changes_the_header_but_not_its_times(store):
    header = await add(store, await start(store), drafts=[spoke()])
    changed = await store.log.rewrite(header, [Record(1, NOON + 999, opened("", None))])
    assert changed == replace(header, title="", starter="", epoch=1)
    records = [Record(1, NOON, opened("", None)), Record(2, NOON + 1, spoke())]
    assert await store.log.load("d") == Stored(changed, records, ())


async def test_receipts_are_ordered_replaceable_and_deleted_with_the_log(store):
    await add(store, await start(store))
    await store.ledger.reserve(call(), NO_CAPS, 0)
    await store.log.mark_delivered("d", 2, [Receipt(2, 1, "c", "hook"), Receipt(2, 0, "lost")], False)
    await store.log.mark_delivered("d", 1, [Receipt(1, 0, "a"), Receipt(2, 0, "b")], False)
    assert [receipt.message_id for receipt in await store.log.receipts("d")] == ["a", "b", "c"]
    assert [await store.log.delete("d"), await store.log.delete("d")] == [True, False]
    await store.log.mark_delivered("d", 3, [Receipt(3, 0, "late")], True)
    await store.log.purge()
    assert await store.log.receipts("d") == []
    assert await store.log.claim("d", "one") is None
    assert (await store.ledger.spent("d")).calls == 1


async def test_running_caps_count_running_debates_in_one_server(store):
    caps = Caps(member_debates=1, server_debates=2)
    first = await start(store, "a", caps=caps)
    with pytest.raises(CapError, match="member_debates"):
        await start(store, "refused", caps=caps)
    assert await store.log.load("refused") is None
    await start(store, "elsewhere", server="other", caps=caps)
    await start(store, "terminal", server="", caps=Caps(member_debates=0, server_debates=0))
    await start(store, "b", first=opened(author=REN), caps=caps)
    with pytest.raises(CapError, match="server_debates"):
        await store.log.check_running("s", "newcomer", caps)

    first = await add(store, first, caps=Caps(server_debates=0))  # Already running, so not held to it.
    first = await add(store, first, status="paused")
    await start(store, "c", caps=caps)
    with pytest.raises(CapError, match="member_debates"):
        await add(store, first, caps=caps)
    assert await store.catalogue.header("a") == first
    await store.log.delete("c")
    assert (await add(store, first, caps=caps)).status == "running"


async def test_a_cancelled_write_runs_to_its_end(store):
    task = asyncio.create_task(add(store, await start(store)))
    for _ in range(2):
        await asyncio.sleep(0)
        task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (await store.catalogue.header("d")).last_seq == 2


async def test_an_event_that_cannot_be_read_is_refused_without_quoting_it(store, monkeypatch):
    newer, broken = await start(store, "newer"), await start(store, "broken")
    with monkeypatch.context() as patch:
        patch.setattr(rows, "EVENT_VERSION", EVENT_VERSION + 1)
        await add(store, newer)
    await add(store, broken, said().model_copy(update={"kind": "unheard of"}))
    with pytest.raises(StoreError, match="newer_event"):
        await store.log.claim("newer", "two")
    assert (await store.catalogue.header("newer")).owner == "one"
    with pytest.raises(StoreError, match="unreadable") as caught:
        await store.log.load("broken")
    assert caught.value.__context__ is None


async def test_the_catalogue_finds_discussions(store):
    old = await start(store, "old", at=NOON - 10)
    other = await start(store, "other", server="t")
    terminal = await start(store, "terminal", server="", front="terminal", at=NOON + 1)
    busy = await start(store, "busy", at=NOON - 20)
    busy = await store.log.append(busy, Record(2, NOON + 2, said()), "running")
    catalogue = store.catalogue
    assert await catalogue.history(None, 10) == [busy, terminal, other, old]
    assert await catalogue.history("s", 1, offset=1) == [old]
    assert await catalogue.history("", 10) == [terminal]
    assert await catalogue.in_threads(["thread-old", *map(str, range(40_000))]) == [old]
    assert await catalogue.in_threads([]) == []
    assert await catalogue.unfinished("discord", ["s", ""]) == [busy, old]
    assert await catalogue.involving(REN.id) == ["busy"]
    assert await catalogue.involving("") == []
    assert await catalogue.stale("discord", NOON + 2, 10) == ["old", "other"]
    assert await catalogue.stale("discord", NOON + 2, 1) == ["old"]


async def test_memory_outlives_the_store(reopen):
    settings = ServerSettings(channels=("1",), language="ja", pace=2.5, caps=Caps(day_cost=1.5))
    async with reopen() as store:
        for value, saved in [("first", ServerSettings(preset="panel")), ("", settings)]:
            await store.key_values.remember("key", value)
            await store.key_values.save_server_settings("s", saved)
    with pytest.raises(StoreError, match="closed"):
        await store.key_values.recall("ping")
    async with reopen() as store:
        assert [await store.key_values.recall(key) for key in ("key", "other")] == ["", None]
        assert await store.key_values.server_settings("s") == settings
        assert await store.key_values.server_settings("other") == ServerSettings()


async def test_only_a_waiting_debate_of_the_servers_asked_for_is_idle(store):
    for name, status, place in (
        ("resting", "resting", {}),
        ("paused", "paused", {}),
        ("running", "running", {}),
        ("ended", "ended", {}),
        ("elsewhere", "resting", {"server": "t"}),
        ("terminal", "resting", {"front": "terminal"}),
        ("recent", "resting", {"at": NOON + 500}),
    ):
        await add(store, await start(store, name, **place), status=status)
    assert await store.catalogue.idle("discord", ["s"], NOON + 100) == ["paused", "resting"]
