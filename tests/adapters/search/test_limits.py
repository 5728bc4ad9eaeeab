"""Pacing, rests and the cache, on a clock that the tests move."""

import asyncio
import time
from contextlib import suppress
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.adapters.search import lookups
from bot.adapters.search.lookups import LookupResult, Lookups, open_session
from bot.adapters.search.pacing import NoTurn, Pacer, Rate
from bot.adapters.search.scholarly import Arxiv
from bot.adapters.search.text import query_words
from bot.adapters.search.web import Tavily, Wikipedia
from bot.core.search import Query
from tests.standins.models import Raw
from tests.standins.search import Work


class StillClock:
    time = 0.0

    def now(self):
        return self.time

    async def sleep(self, seconds):
        self.time += seconds + 1e-6


@pytest.fixture
def clock():
    return StillClock()


@pytest.fixture
async def connect(services, clock):
    async with open_session() as session:
        yield lambda kind, seconds=30: Lookups(kind(services.access()), session, seconds, clock)


async def test_a_crowd_keeps_to_the_limit_and_the_rest_are_left_out_quietly(services, connect):
    services.offer(Work("A", "Text."))
    wikipedia = connect(Wikipedia)
    outcomes = await asyncio.gather(
        *(wikipedia.look_up(query_words(Query(f"word{n}")), "en") for n in range(40))
    )
    assert len(services.requests) == 10
    assert outcomes.count(LookupResult()) == 30


async def test_arxiv_gets_one_call_in_three_seconds(services, connect, clock):
    arxiv = connect(Arxiv)
    for word in ("one", "two"):
        await arxiv.look_up(query_words(Query(word)), "en")
    assert clock.time >= 3
    # The stand-in goes by the real clock.
    services.violations.clear()


@pytest.mark.parametrize(
    ("status", "header"),
    [(429, lambda: "600"), (503, lambda: "600"), (429, lambda: formatdate(time.time() + 600, usegmt=True))],
)
async def test_retry_after_is_obeyed(services, connect, clock, status, header):
    services.faults["tavily"] = Raw(status, headers={"Retry-After": header()})
    tavily = connect(Tavily)
    assert (await tavily.look_up(query_words(Query("one")), "en")).failure
    services.faults.clear()
    clock.time = 500
    assert await tavily.look_up(query_words(Query("one")), "en") == LookupResult()
    assert len(services.requests) == 1
    clock.time = 601
    await tavily.look_up(query_words(Query("one")), "en")
    assert len(services.requests) == 2


async def test_arxiv_s_406_is_a_limit_and_no_wrong_address(services, connect):
    services.faults["arxiv"] = 406
    arxiv = connect(Arxiv)
    assert (await arxiv.look_up(query_words(Query("one")), "en")).failure.key == "search.rate_limited"


async def test_rests_double_until_a_call_succeeds(services, connect, clock):
    tavily = connect(Tavily, seconds=1000)
    starts = []
    for number, fault in enumerate([429, 429, 429, None, 429, None]):
        services.faults["tavily"] = fault
        await tavily.look_up(query_words(Query(f"word{number}")), "en")
        starts.append(round(clock.time))
    assert starts == [0, 30, 90, 210, 210, 240]


async def test_the_cache_expires_and_is_bounded(services, connect, clock, monkeypatch):
    monkeypatch.setattr(lookups, "CACHE_ENTRIES", 2)
    tavily = connect(Tavily)
    for word in ("one", "one", "two", "three", "two", "one"):
        await tavily.look_up(query_words(Query(word)), "en")
    clock.time += lookups.CACHE_SECONDS
    await tavily.look_up(query_words(Query("one")), "en")
    assert services.queries("tavily") == ["one", "two", "three", "one", "one"]


@given(st.integers(1, 4), st.lists(st.floats(0, 4), min_size=1, max_size=30))
def test_no_window_holds_too_many_calls_and_none_starts_late(calls, pauses):
    clock, starts = StillClock(), []

    async def run():
        pacer = Pacer(Rate(calls, 5, at_once=1), clock)
        for pause in pauses:
            asked = clock.time = clock.time + pause
            with suppress(NoTurn):
                async with pacer.turn(within=2):
                    starts.append(clock.time)
            assert clock.time - asked < 2.001

    asyncio.run(run())
    assert starts
    assert all(later - earlier >= 5 for earlier, later in zip(starts, starts[calls:], strict=False))
