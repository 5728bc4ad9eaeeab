from dataclasses import replace

import pytest

from bot.core.discussion import Exchange
from bot.core.errors import CapError
from bot.core.model import Usage
from bot.core.spending import Caps
from tests.store.samples import NO_CAPS, add, call, spoke, start


async def test_a_fork_copies_a_prefix_and_leaves_its_source_alone(store):
    header = await add(store, await start(store), spoke("One."))
    await add(store, header, spoke("Two."), drafts=[spoke("Three.")])
    source = await store.log.load("d")
    assert await store.log.fork("d", 2, "d.b", "resting", "other")
    copy = await store.log.load("d.b")
    assert (copy.records, copy.drafts) == (source.records[:2], ())
    changes = {"id": "d.b", "status": "resting", "owner": "other", "last_seq": 2, "delivered": 2}
    assert copy.header == replace(source.header, **changes)
    assert await store.log.load("d") == source
    assert not await store.log.fork("d", 4, "d.c", "resting", "other")
    assert not await store.log.fork("gone", 1, "gone.c", "resting", "other")


async def test_a_family_is_deleted_together_with_its_exchanges(store):
    for discussion in ("d", "dd"):
        await start(store, discussion)
    await store.log.fork("d", 1, "d.b", "resting", "")
    kept, lost = Exchange("x", "", "dd", "asked"), Exchange("y", "", "d.b", "asked")
    for exchange in (kept, lost, kept := replace(kept, said="said", seq=1)):
        await store.exchanges.save(exchange)
    assert await store.exchanges.find("xyz") == {"x": kept, "y": lost}
    assert not await store.log.delete("d.unknown")
    assert await store.log.delete("d.b")
    await store.exchanges.save(lost)
    assert [header.id for header in await store.catalogue.history(None, 9)] == ["dd"]
    assert await store.exchanges.find("xyz") == {"x": kept}


async def test_a_family_shares_its_caps_but_each_knows_its_own_tokens(store):
    async def spend(discussion, tokens):
        reservation = await store.ledger.reserve(replace(call(), discussion=discussion), NO_CAPS, 0)
        await store.ledger.settle(reservation, Usage(tokens, 1))

    await spend("d", 1)
    bookmark = await store.ledger.last_call()
    await spend("d", 10)
    await spend("d.b", 100)
    assert await store.ledger.tokens_after("d", bookmark) == Usage(10, 1)
    assert (await store.ledger.spent("d.b")).input_tokens == 111
    with pytest.raises(CapError):
        await store.ledger.reserve(replace(call(), discussion="d.c"), Caps(debate_calls=3), 0)
