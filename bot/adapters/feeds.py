"""The `Feeds` port: RSS, Atom and JSON feeds, fetched through the references' address guard."""

import asyncio
import importlib
import json
import logging
import time
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from bot.adapters.references.child import ParseJob, parse_in_child
from bot.adapters.references.kinds import Kind
from bot.adapters.references.limits import MEGABYTE, Limits
from bot.adapters.references.tidy import host_of
from bot.core.errors import FetchError
from bot.core.language import Language
from bot.core.search import Headline, Item, News
from bot.engine.tasks import cancel_and_wait

if TYPE_CHECKING:
    from bot.adapters.references.download import Download

log = logging.getLogger(__name__)

NEWS_DAYS = 30
"""An older item is no longer news. A monthly feed still has one."""
DEFAULT_FEEDS: dict[Language, tuple[str, ...]] = {
    "en": (
        "https://feeds.bbci.co.uk/news/world/rss.xml",
        "https://www.aljazeera.com/xml/rss/all.xml",
        "https://rss.dw.com/rdf/rss-en-world",
        "https://news.un.org/feed/subscribe/en/news/all/rss.xml",
    ),
    "ja": (
        "https://www3.nhk.or.jp/rss/news/cat6.xml",
        "https://feeds.bbci.co.uk/japanese/rss.xml",
        "https://news.yahoo.co.jp/rss/topics/world.xml",
    ),
}


class FeedReader:
    limits = Limits(max_bytes=5 * MEGABYTE, fetch_seconds=15, parse_seconds=20)
    straggler_seconds = 3.0
    """How long the others have to arrive once one feed has been read."""

    def __init__(
        self, allow_hosts: Collection[str] = (), defaults: Mapping[Language, Sequence[str]] | None = None
    ) -> None:
        self._allow_hosts = tuple(allow_hosts)
        self._defaults = defaults or {}
        self._parsers = asyncio.Semaphore(self.limits.parsers)

    def defaults(self, language: Language) -> Sequence[str]:
        return self._defaults.get(language) or DEFAULT_FEEDS[language]

    async def check(self, url: str) -> None:
        await self._parse(await self._download(url))

    async def read(self, urls: Sequence[str]) -> News:
        feeds, arrived = dict[str, list[Item]](), set[str]()

        async def fetch(url: str) -> None:
            try:
                got = await self._download(url)
                arrived.add(url)
                feeds[url] = await self._parse(got)
            except FetchError as error:
                log.info("The feed at %s failed: %s", host_of(url), error.key)

        tasks = {url: asyncio.create_task(fetch(url)) for url in dict.fromkeys(urls)}
        try:
            waiting = set(tasks.values())
            while waiting and not feeds:
                _, waiting = await asyncio.wait(waiting, return_when="FIRST_COMPLETED")
            if waiting:
                await asyncio.wait(waiting, timeout=self.straggler_seconds)
            # One that waits for a parser is not late.
            await asyncio.gather(*(task for url, task in tasks.items() if url in arrived or task.done()))
        finally:
            await cancel_and_wait(*tasks.values())
        rows = zip_longest(*(feeds.get(url, ()) for url in urls))
        silent = dict.fromkeys(host_of(url) or "?" for url in urls if url not in feeds)
        return News(tuple(item for row in rows for item in row if item), tuple(silent))

    async def _download(self, url: str) -> "Download":
        # Too slow to import at start-up, or on the event loop.
        await asyncio.to_thread(importlib.import_module, "bot.adapters.references.download")
        from bot.adapters.references.addresses import AddressGuard
        from bot.adapters.references.download import download

        return await download(url, AddressGuard(self._allow_hosts, None), self.limits)

    async def _parse(self, got: "Download") -> list[Item]:
        """A feed's recent items. An odd feed can take hours to parse, and only a process can be ended."""
        async with self._parsers:
            parsed = await parse_in_child(ParseJob(Kind.FEED, got.url, got.charset, self.limits), got.content)
        items = (
            Item(Headline(**fields), frozenset(marks), at) for fields, marks, at in json.loads(parsed.text)
        )
        oldest = time.time() - NEWS_DAYS * 86_400
        if recent := [item for item in items if item.published is None or item.published >= oldest]:
            return recent
        raise FetchError("inquiry.feed_stopped", days=NEWS_DAYS)
