import asyncio
from collections import Counter

from bot.core.errors import CapError
from bot.core.model import Usage
from bot.core.spending import Caps, Reservation, Spent, WindowFull
from tests.store.samples import DAY, NO_CAPS, NOON, add, call, start


async def refusal(store, attempt, caps, per_minute=0):
    try:
        await store.ledger.reserve(attempt, caps, per_minute)
    except CapError as error:
        return error.cap
    return None


async def test_settling_replaces_the_estimate_on_the_day_it_was_reserved(store):
    ledger = store.ledger
    reservation = await ledger.reserve(call(), NO_CAPS, 0)
    assert await ledger.spent("d") == Spent(1, 100, 50, 0.1, 0, 1)
    await ledger.reserve(call("e", "t", at=NOON + DAY, cost=None), NO_CAPS, 0)
    await ledger.settle(reservation, Usage(1, 1, None), estimated=True)
    await ledger.settle(reservation, Usage(80, 20, 0.03))
    settled, unpriced = Spent(1, 80, 20, 0.03, 0, 0), Spent(1, 100, 50, 0, 1, 1)
    assert await ledger.spent_by_discussion(None, 5) == [("e", unpriced), ("d", settled)]
    assert await ledger.spent_by_discussion(None, 1) == [("e", unpriced)]
    assert await ledger.spent_by_discussion("s", 5) == [("d", settled)]
    assert await ledger.spent_by_day(None, 0) == [("2026-01-02", unpriced), ("2026-01-01", settled)]
    assert await ledger.spent_by_day("s", NOON + 60) == [("2026-01-01", settled)]
    assert await ledger.spent_by_day("s", NOON + DAY) == []
    assert await ledger.spent("never") == Spent()


async def test_each_cap_admits_up_to_its_limit_and_only_binds_its_own_scope(store):
    scopes = {"debate": {"discussion": "other"}, "server_day": {"server": "other"}, "day": {"at": NOON - DAY}}
    day = 0
    for scope, outside in scopes.items():
        for cap, limit in [(f"{scope}_calls", 3), (f"{scope}_cost", 0.3)]:  # 0.1 * 3 > 0.3 in floats.
            day += 1
            inside, caps = {"discussion": cap, "at": NOON + day * DAY}, Caps(**{cap: limit})
            assert [await refusal(store, call(**inside), caps) for _ in range(4)] == [None, None, None, cap]
            assert (await store.ledger.spent(cap)).calls == 3
            assert await refusal(store, call(**inside | outside), caps) is None


async def test_the_terminal_and_the_doctor_have_fewer_caps(store):
    assert await refusal(store, call(server=""), Caps(server_day_calls=0, server_day_cost=0)) is None
    assert await refusal(store, call(server=""), Caps(debate_calls=1)) == "debate_calls"
    assert await refusal(store, call("", ""), Caps(debate_calls=0, debate_cost=0)) is None
    assert await refusal(store, call("", ""), Caps(day_calls=2)) == "day_calls"
    assert [name for name, _ in await store.ledger.spent_by_discussion(None, 5)] == ["d"]


async def test_the_window_slides_and_caps_come_first(store):
    ledger = store.ledger
    for second in (0, 10, 20):
        await ledger.reserve(call(at=NOON + second), NO_CAPS, 3)
    assert await ledger.reserve(call(at=NOON + 45), NO_CAPS, 3) == WindowFull(15)
    assert await ledger.reserve(call(at=NOON + 45), NO_CAPS, 2) == WindowFull(25)
    assert await refusal(store, call(at=NOON + 45), Caps(day_calls=3), 3) == "day_calls"
    assert (await ledger.spent("d")).calls == 3
    assert isinstance(await ledger.reserve(call(model="other", at=NOON + 45), NO_CAPS, 1), Reservation)
    assert isinstance(await ledger.reserve(call(at=NOON + 60), NO_CAPS, 3), Reservation)
    assert await ledger.calls_since("m", NOON + 10) == 3


async def test_racing_stores_never_pass_a_limit(reopen):
    async with reopen() as one, reopen() as two, reopen() as three:

        async def race(attempt):
            attempts = (attempt(store, number) for number, store in enumerate([one, two, three] * 10))
            outcomes = await asyncio.gather(*attempts, return_exceptions=True)
            return Counter(type(outcome).__name__ for outcome in outcomes)

        async def spend(store, number):
            attempt = call(f"d{number % 4}", f"s{number % 2}")
            reservation = await store.ledger.reserve(attempt, Caps(day_cost=0.7), 0)
            await store.ledger.settle(reservation, attempt.estimate)
            return reservation

        def call_around_midnight(store, number):
            return store.ledger.reserve(call("", "", "n", NOON + DAY / 2 - number % 2), NO_CAPS, 5)

        assert await race(spend) == {"Reservation": 7, "CapError": 23}
        assert await race(call_around_midnight) == {"Reservation": 5, "WindowFull": 25}

        caps = Caps(server_debates=2)
        assert await race(lambda store, n: start(store, str(n), caps=caps)) == {"Header": 2, "CapError": 28}
        paused = [await add(one, await start(one, f"p{n}", server="t"), status="paused") for n in range(30)]
        assert await race(lambda store, n: add(store, paused[n], caps=caps)) == {"Header": 2, "CapError": 28}
        header = await start(one, "shared")
        assert await race(lambda store, _: add(store, header)) == {"Header": 1, "Conflict": 29}
