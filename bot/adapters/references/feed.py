"""Turns a feed into items, each known by its ID, its address and its title, and never by its date."""

import json
from calendar import timegm
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from html import escape
from io import BytesIO
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

import feedparser
from bs4 import BeautifulSoup

from bot.adapters.references.tidy import host_of, pick, tidy_text
from bot.core.errors import FetchError
from bot.core.language import shorten
from bot.core.search import Headline, Item
from bot.core.sources import Document
from bot.evidence.folding import skeleton

_MOST_ITEMS = 100
_TITLE_LENGTH, _SUMMARY_LENGTH, _OUTLET_LENGTH, _MARKUP_LENGTH = 200, 500, 40, 10_000
_TRACKING = ("utm_", "at_", "maca", "traffic_source")


@dataclass(frozen=True, slots=True)
class _Entry:
    """`title` and `summary` are HTML."""

    id: str
    link: str
    title: str
    summary: str
    published: float | None


def read_feed(content: bytes, url: str, charset: str) -> Document:
    """For the child process, which hands back a document. Its text is the items, as JSON."""
    items = parse_feed(content, url, charset)
    rows = [(item.headline.model_dump(), [*item.identities], item.published) for item in items]
    return Document("", json.dumps(rows))


def parse_feed(content: bytes, url: str, charset: str = "") -> list[Item]:
    """Raises `FetchError` unless there is an item."""
    try:
        is_json = content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
        name, entries = _from_json(content) if is_json else _from_xml(content, charset)
    except Exception:  # feedparser documents no errors, and raises several kinds on damaged input.
        raise FetchError("inquiry.not_a_feed") from None
    outlet = shorten(_plain(name), _OUTLET_LENGTH) or host_of(url)
    # Some feeds give every item the same address, or the same ID.
    uses = Counter(value for entry in entries for value in {entry.link, entry.id})
    items = []
    for entry in entries:
        summary, link = shorten(_plain(entry.summary), _SUMMARY_LENGTH), _address(url, entry.link)
        if title := shorten(_plain(entry.title) or summary, _TITLE_LENGTH):
            marks = [f"title {skeleton(title) or title}"]
            marks += [f"id {host_of(url)} {entry.id}"] if entry.id and uses[entry.id] == 1 else []
            marks += [f"link {_place(link)}"] if link and uses[entry.link] == 1 else []
            identities = (sha256(mark.encode(errors="replace")).hexdigest()[:12] for mark in marks)
            headline = Headline(title=title, summary=summary, url=link, outlet=outlet)
            items.append(Item(headline, frozenset(identities), entry.published))
    if not items:
        raise FetchError("inquiry.not_a_feed")
    return items


def _from_json(content: bytes) -> tuple[str, list[_Entry]]:
    """feedparser 6 does not read JSON Feed."""
    feed = json.loads(content)
    return escape(pick(str, feed, "title")), [
        _Entry(
            pick(str, item, "id"),
            pick(str, item, "url") or pick(str, item, "external_url"),
            escape(pick(str, item, "title")),
            escape(pick(str, item, "summary") or pick(str, item, "content_text"))
            or pick(str, item, "content_html"),
            _json_date(pick(str, item, "date_published") or pick(str, item, "date_modified")),
        )
        for item in pick(list, feed, "items")[:_MOST_ITEMS]
    ]


def _from_xml(content: bytes, charset: str) -> tuple[str, list[_Entry]]:
    # As a stream: feedparser would take bytes for the name of a file to open.
    feed = feedparser.parse(
        BytesIO(content),
        response_headers={"content-type": f"application/xml; charset={charset}"} if charset else None,
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    return _markup(feed.feed, "title"), [
        _Entry(
            entry.get("id", ""),
            entry.get("link", ""),
            _markup(entry, "title"),
            _markup(entry, "summary"),
            _xml_date(entry) or _xml_date(feed.feed),
        )
        for entry in feed.entries[:_MOST_ITEMS]
    ]


def _json_date(text: str) -> float | None:
    try:
        return datetime.fromisoformat(text).timestamp() or None
    except (ValueError, OverflowError, OSError):
        return None


def _xml_date(element: dict[str, Any]) -> float | None:
    """The date of an item or a feed. Some feeds write the epoch for one that they do not know."""
    dates = (element[name] for name in ("published_parsed", "updated_parsed") if name in element)
    return next((timegm(date) for date in dates if date and date.tm_year in range(1971, 10_000)), None)


def _markup(element: dict[str, object], name: str) -> str:
    text = str(element.get(name, ""))
    return escape(text) if pick(str, element.get(f"{name}_detail"), "type") == "text/plain" else text


def _plain(markup: str) -> str:
    whole = markup[:_MARKUP_LENGTH].encode(errors="replace").decode()
    soup = BeautifulSoup(f"<div>{whole}</div>", "lxml")
    for block in soup.select("p, br, li, div, h1, h2, h3, td"):
        block.append(" ")
    return " ".join(tidy_text(soup.get_text()).split())


def _address(feed: str, link: str) -> str:
    try:
        address = urljoin(feed, link.strip()) if link else ""
    except ValueError:
        return ""
    return address if host_of(address) else ""


def _place(link: str) -> str:
    parts = urlsplit(link)
    query = sorted(pair for pair in parse_qsl(parts.query, True) if not pair[0].startswith(_TRACKING))
    return f"{host_of(link)}{parts.path.rstrip('/')} {query}"
