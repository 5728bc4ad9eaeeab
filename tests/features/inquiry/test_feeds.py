import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.adapters.feeds import FeedReader
from bot.adapters.references.feed import parse_feed
from bot.core.errors import FetchError
from tests.standins.classroom import rss
from tests.standins.web import HOST, Site

FEED = "https://news.example/feed"


def test_real_feeds_of_every_kind_are_read(shared_data):
    folder = shared_data / "feeds"
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
        items = parse_feed((folder / name).read_bytes(), FEED)
        found = len(items), items[0].headline.title, items[0].headline.url
        assert found == (expected["entries"], expected["first_title"], expected["first_link"]), name


async def test_a_feed_comes_back_whole_from_the_child_process():
    async with Site() as site:
        feed = rss(("難民  & <b>国境</b>", "/a")).encode("shift_jis")
        url = site.serve("/feed", feed, "application/rss+xml; charset=shift_jis")
        [item] = (await FeedReader([HOST]).read([url])).items
    assert [item] == parse_feed(feed, url, "shift_jis") and item.headline.title == "難民 & 国境"


async def test_a_feed_that_keeps_the_parser_busy_is_given_up():
    reader = FeedReader([HOST])
    reader.limits = replace(reader.limits, parse_seconds=1.5)
    async with Site() as site:
        # feedparser's time grows with the square of the number of blank lines.
        url = site.serve("/feed", "\n" * 1_000_000 + rss(("Story", site.url())))
        with pytest.raises(FetchError) as refusal:
            await reader.check(url)
    assert refusal.value.key == "references.too_complex"


async def test_a_private_host_is_not_fetched_unless_allowed():
    async with Site() as site:
        news = await FeedReader().read([site.serve("/feed", rss(("Story", site.url())))])
    assert (news.items, news.silent, site.requests) == ((), (HOST,), [])


@pytest.mark.parametrize(
    ("title", "link", "is_same"),
    [
        ("Talks fail", "https://news.example/a?utm_source=x#1", True),
        ("Talks resume!", "https://news.example/moved", True),
        ("Talks fail", "https://news.example/a?id=2", False),
    ],
)
def test_an_item_is_known_again_by_its_address_or_its_title(title, link, is_same):
    [first] = parse_feed(rss(("Talks resume", "/a")).encode(), FEED)
    [second] = parse_feed(rss((title, link), date="Sat, 10 Jan 2026 09:00:00 GMT").encode(), FEED)
    assert bool(first.identities & second.identities) == is_same


def test_only_web_addresses_are_kept_and_a_body_is_never_taken_for_a_file_s_name(tmp_path):
    (file := tmp_path / "feed").write_text(rss(("Story", "javascript:alert(1)")))
    assert parse_feed(file.read_bytes(), FEED)[0].headline.url == ""
    with pytest.raises(FetchError):
        parse_feed(bytes(file), FEED)


@given(st.text(), st.text())
def test_any_title_and_address_give_a_headline_or_a_clear_error(title, link):
    for feed in (rss((title, link)), json.dumps({"items": [{"title": title, "url": link}, None]})):
        with suppress(FetchError):
            assert all(item.headline.title for item in parse_feed(feed.encode(), FEED))


OLD = "2020-01-05T09:00:00Z"
ATOM = '<feed xmlns="http://www.w3.org/2005/Atom">{}<entry><title>Old</title>{}</entry></feed>'


@pytest.mark.parametrize(
    "feed",
    [
        rss(("Old", "/a"), date="Sun, 05 Jan 2020 09:00:00 GMT"),
        ATOM.format("", f"<updated>{OLD}</updated>"),
        ATOM.format(f"<updated>{OLD}</updated>", ""),
        json.dumps({"items": [{"title": "Old", "date_published": OLD}]}),
    ],
)
def test_every_kind_of_feed_dates_its_items(feed):
    assert parse_feed(feed.encode(), FEED)[0].published == 1_578_214_800


async def test_old_items_are_skipped_and_a_stopped_feed_is_named():
    old = {"title": "Old", "date_published": OLD}
    async with Site() as site:
        stopped = site.serve("/stopped", json.dumps({"items": [old]}))
        mixed = site.serve("/mixed", json.dumps({"items": [old, {"title": "New", "date_published": "?"}]}))
        news = await FeedReader([HOST]).read([stopped, mixed])
        with pytest.raises(FetchError) as refusal:
            await FeedReader([HOST]).check(stopped)
    assert ([item.headline.title for item in news.items], news.silent) == (["New"], (HOST,))
    assert refusal.value.key == "inquiry.feed_stopped"
