"""The subject is required of the services, and of what they return."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.adapters.search import open_search
from bot.adapters.search.text import boolean_query, query_words
from bot.engine.source_index import find_sources
from bot.evidence.keywords import topic_query
from bot.features.inquiry.queries import case_query
from tests.standins.search import Work


@pytest.mark.parametrize(
    ("topic", "subject"),
    [
        ("Should schools ban homework?", "homework"),
        ("Is it a good idea for high school students to be required to wear uniforms?", "uniforms"),
        ("Should governments legalise euthanasia?", "euthanasia"),
        ("This house supports congestion charges", "congestion charges"),
        ("Should fake news be banned?", "fake news"),
        ("Should schools be abolished?", "schools"),
        ("学校は宿題を禁止すべきか", "宿題"),
        ("県はダムを造るべきか", "ダム"),
        ("AIは仕事を奪うか", "AI 仕事"),
    ],
)
def test_the_subject_is_neither_the_actor_nor_the_action(topic, subject):
    assert query_words(topic_query(topic)).required == tuple(subject.split())


@given(st.text('ab S学校はをべき制度()"-1 ', max_size=40))
def test_any_topic_gives_a_balanced_query(topic):
    query = boolean_query(query_words(topic_query(topic)))
    assert query.count("(") == query.count(")") and query.count('"') % 2 == 0


async def test_a_page_without_the_subject_is_dropped(services):
    pages = Work("Book bans in schools", "Schools ban books."), Work("Homework", "Schools set homework.")
    for service in ("wikipedia", "openalex"):
        services.offer(*pages, on=service)
    query = topic_query("Should schools ban homework?", "risks")
    async with open_search(services.access(seconds=60)) as searcher:
        sources, _ = await find_sources(searcher, query, "en")
        works, _ = await searcher.papers(query, "en")
    assert {each.title for each in (*sources, *works)} == {"Homework"} and sources and works
    assert services.queries() == ["homework schools OR ban OR risks"]
    assert services.queries("openalex") == ["homework AND (schools OR ban OR risks)"]


async def test_a_search_for_cases_finds_a_precedent_from_elsewhere(services):
    services.matching = True
    services.offer(Work("Chicken tax", "A case of tariffs on light trucks."))
    headline = "Norland threatens Sudia with tariffs"
    query = case_query("Should Norland put tariffs on allies?", "They bring talks.", headline, "en")
    async with open_search(services.access(seconds=60)) as searcher:
        sources, _ = await find_sources(searcher, query, "en")
    assert (query.subject, [source.title for source in sources]) == (("tariffs",), ["Chicken tax"])
