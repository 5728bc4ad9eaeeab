"""The day of publication that a page's metadata states.

htmldate, even in its strict mode, falls back on dates in the text, in images' names and in copyright lines.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta

from lxml.html import HtmlElement

_PUBLISHED = re.compile(
    r"article[:.]published(_time)?|(dc\.date|dcterms)\.issued|citation_(publication_)?date|pub(lish)?_?date",
    re.I,
)
_MODIFIED = re.compile(r"article:modified_time")
_DAY = re.compile(r"\s*(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)")
# What content systems write for "never set".
_UNSET = date(1970, 1, 1)
_TIME_ZONES = timedelta(days=1)
_REWRITTEN_AFTER = timedelta(days=365)


def publication_date(tree: HtmlElement) -> str:
    days = _days(_meta(tree, _PUBLISHED)) or _days(_schema(tree, "datePublished"))
    # Several dates belong to several articles, or to their comments.
    if not days or max(days) - min(days) > _TIME_ZONES:
        return ""
    # A wiki's page states the day of its first draft, which says nothing about today's text.
    changes = _days([*_meta(tree, _MODIFIED), *_schema(tree, "dateModified")])
    return "" if any(day - days[0] > _REWRITTEN_AFTER for day in changes) else days[0].isoformat()


def _meta(tree: HtmlElement, names: re.Pattern[str]) -> Iterator[str]:
    for meta in tree.iter("meta"):
        if names.fullmatch(meta.get("property") or meta.get("name") or ""):
            yield meta.get("content") or meta.get("value") or ""


def _schema(tree: HtmlElement, name: str) -> Iterator[str]:
    """schema.org's property, in JSON-LD or in attributes."""
    for script in tree.xpath("//script[@type='application/ld+json']/text()"):
        yield from re.findall(rf'"{name}"\s*:\s*"([^"]*)', script)
    for element in tree.xpath("//*[contains(@itemprop, $name)]", name=name):
        yield element.get("content") or element.get("datetime") or ""


def _days(texts: Iterable[str]) -> list[date]:
    days = []
    for found in filter(None, map(_DAY.match, texts)):
        with suppress(ValueError):
            days.append(date(*map(int, found.groups())))
    return [day for day in days if day != _UNSET and day.year > 1000]
