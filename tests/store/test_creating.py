"""A log's opening and its first inputs are one write."""

import pytest

from bot.core.discussion import Place, Stored
from bot.core.errors import CapError
from bot.core.events import Record
from bot.core.spending import Caps
from tests.store.samples import NO_CAPS, NOON, opened, said, start

PLACE = Place("discord", "s", "c", "t")
FIRST = Record(1, NOON, opened().model_copy(update={"author": None}))
INPUTS = [Record(2, NOON + 1, said("one")), Record(3, NOON + 2, said("two"))]


async def test_the_inputs_are_stored_and_can_expire(store):
    header = await store.log.create("d", PLACE, FIRST, "one", NO_CAPS, INPUTS)
    assert await store.log.load("d") == Stored(header, [FIRST, *INPUTS], ())
    assert (header.last_seq, header.active_at) == (3, NOON + 2)
    assert await store.catalogue.stale("discord", NOON + 3, 9) == ["d"]


async def test_a_refusal_leaves_nothing(store):
    await start(store, "other")
    with pytest.raises(CapError):
        await store.log.create("d", PLACE, FIRST, "one", Caps(server_debates=1), INPUTS)
    with pytest.raises(ValueError, match="numbered"):
        await store.log.create("d", PLACE, FIRST, "one", NO_CAPS, INPUTS[1:])
    assert await store.log.load("d") is None
