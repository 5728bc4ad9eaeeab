"""Searches through the port, against the stand-ins."""

import asyncio
import gzip
import logging
import socket

import pytest

from bot.adapters.search import SearchAccess, open_search
from bot.config import load_settings
from bot.core.search import Query
from bot.startup import search_access
from bot.views.strings import say
from tests.standins.models import Raw
from tests.standins.search import HANG, SERVICES, TAVILY_KEY, Work

ALL = ("open", "tavily", "searxng")
QUERY = "universities AI tools exams risks criticism"
TEXT = "Universities let AI into exams, and marks rose by 4.5% (p<0.05, a<b and c>d)."


async def search(services, query=QUERY, language="en", chosen=ALL, **changes):
    async with open_search(services.access(*chosen, **{"seconds": 60} | changes)) as searcher:
        return await searcher.search(Query(query), language)


def titles(results):
    return [hit.document.title for hit in results.hits]


async def test_two_hits_a_service_take_turns_though_no_text_has_every_word(services):
    services.matching = True
    for name in SERVICES:
        services.offer(
            Work("Beside the point", "Bees."), *(Work(f"{name} {n}", TEXT) for n in "123"), on=name
        )
    access = search_access(load_settings(environ=services.environment("open,tavily,searxng")))
    assert access == services.access(*ALL)
    results = await search(services)
    assert titles(results) == [f"{name} {n}" for n in "12" for name in SERVICES]
    assert {hit.document.text for hit in results.hits} == {TEXT}
    assert [hit.credit for hit in results.hits[:6]] == [
        "Wikipedia (CC BY-SA)",
        *(f"Khan et al., 2024, via {name}" for name in ("OpenAlex", "Crossref", "arXiv")),
        *(f"example.org, via {name}" for name in ("Tavily", "SearXNG")),
    ]
    assert results.failures == ()


async def test_japanese_goes_only_where_it_can_work(services):
    services.matching = True
    services.offer(Work("携帯電話", "学校へのスマホの持ち込み。", language="ja"))
    assert titles(await search(services, "学校 スマホ 禁止 効果", "ja")) == ["携帯電話"]
    assert {request.service for request in services.requests} == {
        "wikipedia",
        "openalex",
        "tavily",
        "searxng",
    }


async def test_a_query_cannot_carry_a_services_syntax(services):
    results = await search(services, 'insource:/a.*b/ -phones NOT "ban (COVID-19 OR x~2|y&z=1')
    assert results.failures == ()
    assert services.queries() == ["insource b phones OR ban OR COVID-19 OR x OR 2 OR y OR z OR 1"]
    assert 'all:"COVID-19"' in services.queries("arxiv")[0]


async def test_nothing_is_sent_without_words_or_services(services):
    assert (await search(services, "?! the")).hits == ()
    async with open_search(SearchAccess(("google",))) as searcher:
        assert searcher.names == ()
        assert (await searcher.search(Query(QUERY), "en")).hits == ()
    assert services.requests == []


async def test_one_work_appears_once(services):
    title = "Open-book exams with AI tools"
    services.offer(
        Work(title, TEXT, doi="10.1000/A"), Work("B", TEXT, doi="10.48550/arXiv.2401.1"), on="openalex"
    )
    services.offer(Work("Retitled", TEXT, doi="10.1000/a"), Work("C", TEXT), on="crossref")
    services.offer(Work(title.upper(), TEXT), Work("B2", TEXT, "http://arxiv.org/abs/2401.1v2"), on="arxiv")
    services.offer(Work("D", TEXT, "https://www.example.org/d/"), on="tavily")
    services.offer(Work("D2", TEXT, "http://example.org/d#top"), on="searxng")
    assert titles(await search(services)) == [title, "C", "B2", "D"]


async def test_hits_need_text_and_a_web_address_and_are_bounded(services):
    bad = ("javascript:x", "ftp://example.org/a", "https://a b", "https://[", "https://a.org@b.org/")
    services.offer(*(Work("Bad", TEXT, url) for url in bad), Work("Blank", "<p> </p>"), on="searxng")
    services.offer(Work("<b>Long</b> &amp; dull", "Marks rose by 15%. " * 999), on="searxng")
    (hit,) = (await search(services)).hits
    assert hit.document.title == "Long & dull"
    assert 3900 < len(hit.document.text) <= 4000
    assert hit.document.text.endswith("15%.")


async def test_the_contact_and_keys_go_only_to_their_services(services):
    await search(services, contact="me@example.org", openalex_key="alex-key")

    def receivers(text):
        return {request.service for request in services.requests if text in str(request)}

    assert receivers("me@example.org") == {"wikipedia", "openalex", "crossref", "arxiv"}
    assert (receivers("alex-key"), receivers(TAVILY_KEY)) == ({"openalex"}, {"tavily"})


@pytest.mark.parametrize(
    ("service", "fault", "reason"),
    [
        ("wikipedia", 429, "wants_contact"),
        ("wikipedia", Raw(200, {"error": {"code": "ratelimited", "info": QUERY}}), "rate_limited"),
        ("wikipedia", Raw(200, "[]"), "unreadable"),
        ("openalex", 429, "rate_limited"),
        ("openalex", Raw(401, f"alex-key {QUERY}"), "bad_key"),
        ("openalex", Raw(200, "[" * 100_000), "unreadable"),
        ("crossref", 503, "down"),
        ("crossref", Raw(302, headers={"Location": "/elsewhere"}), "refused"),
        ("crossref", Raw(200, {"message": QUERY}), "unreadable"),
        ("arxiv", Raw(200, f"Rate exceeded {QUERY}"), "unreadable"),
        (
            "arxiv",
            Raw(200, "<feed><entry><id>http://arxiv.org/api/errors#x</id></entry></feed>"),
            "unreadable",
        ),
        ("tavily", 401, "bad_key"),
        ("tavily", 432, "credits_spent"),
        (
            "tavily",
            Raw(
                200,
                gzip.compress(b'{"results": []}' + b" " * 3_000_000),
                headers={"Content-Encoding": "gzip"},
            ),
            "unreadable",
        ),
        ("searxng", 403, "json_off"),
        ("searxng", 429, "limiter_on"),
        ("searxng", Raw(200, {"results": [], "unresponsive_engines": [["a", "timeout"]]}), "no_engines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_failure_is_named_and_spares_the_rest(services, caplog, service, fault, reason):
    caplog.set_level(logging.DEBUG)
    for name in SERVICES:
        services.offer(Work(name, TEXT), on=name)
    services.faults[service] = fault
    results = await search(services, openalex_key="alex-key")
    (cause,) = results.failures
    assert cause.key == f"search.{reason}"
    assert titles(results) == [name for name in SERVICES if name != service]
    assert all(service in say(language, cause.key, **cause.values).lower() for language in ("en", "ja"))
    assert not any(record.exc_info for record in caplog.records)
    assert not any(secret in f"{cause} {caplog.text}" for secret in ("alex-key", TAVILY_KEY, "criticism"))


async def test_a_silent_service_is_given_up(services):
    services.faults["tavily"] = HANG
    results = await search(services, chosen=["tavily"], seconds=0.5)
    assert [cause.key for cause in results.failures] == ["search.too_slow"]


async def test_an_unreachable_service(services):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}"
        results = await search(services, chosen=["searxng"], searxng_url=url)
    assert [cause.key for cause in results.failures] == ["search.unreachable"]


async def test_debates_share_a_lookup_and_stopping_one_spares_the_other(services):
    services.offer(Work("A", TEXT), on="tavily")
    services.gate.clear()
    async with open_search(services.access("tavily", seconds=60)) as searcher:
        stopped, other = (
            asyncio.create_task(searcher.search(Query(q), "en")) for q in (QUERY, QUERY.upper())
        )
        await services.asked.wait()
        stopped.cancel()
        services.gate.set()
        assert titles(await other) == titles(await searcher.search(Query(QUERY), "en")) == ["A"]
    assert len(services.requests) == 1


async def test_closing_ends_the_lookups(services):
    services.faults["tavily"] = HANG
    async with open_search(services.access("tavily", seconds=60)) as searcher:
        waiting = asyncio.create_task(searcher.search(Query(QUERY), "en"))
        await services.asked.wait()
    with pytest.raises(asyncio.CancelledError):
        await waiting
