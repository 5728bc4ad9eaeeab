"""The `Feeds` port: RSS, Atom and JSON feeds, fetched through the references' address guard."""

import asyncio
import importlib
import logging
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from bot.adapters.references.limits import MEGABYTE, Limits
from bot.adapters.search.findings import host_of
from bot.core.errors import FetchError
from bot.core.language import Language
from bot.core.news import Item, News
from bot.engine.tasks import cancel_and_wait

if TYPE_CHECKING:
    from bot.adapters.references.download import Download

log = logging.getLogger(__name__)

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
_LIMITS = Limits(max_bytes=5 * MEGABYTE, fetch_seconds=15)


class FeedReader:
    straggler_seconds = 3.0
    """How long the others have once one feed has been read."""

    def __init__(
        self, allow_hosts: Collection[str] = (), defaults: Mapping[Language, Sequence[str]] | None = None
    ) -> None:
        self._allow_hosts = tuple(allow_hosts)
        self._defaults = defaults or {}

    def defaults(self, language: Language) -> Sequence[str]:
        return self._defaults.get(language) or DEFAULT_FEEDS[language]

    async def check(self, url: str) -> None:
        await _parse(await self._download(url))

    async def read(self, urls: Sequence[str]) -> News:
        loop, feeds = asyncio.get_running_loop(), dict[str, list[Item]]()
        downloads = {asyncio.create_task(self._download(url)): url for url in urls}
        waiting, deadline = set(downloads), None
        try:
            while waiting:
                seconds = None if deadline is None else max(0.0, deadline - loop.time())
                done, waiting = await asyncio.wait(waiting, timeout=seconds, return_when="FIRST_COMPLETED")
                if not done:
                    break
                for download in done:
                    try:
                        feeds[downloads[download]] = await _parse(download.result())
                        deadline = deadline or loop.time() + self.straggler_seconds
                    except FetchError as error:
                        log.info("The feed at %s failed: %s", host_of(downloads[download]), error.key)
        finally:
            await cancel_and_wait(*downloads)
        rows = zip_longest(*(feeds.get(url, ()) for url in urls))
        silent = dict.fromkeys(host_of(url) or "?" for url in urls if url not in feeds)
        return News(tuple(item for row in rows for item in row if item), tuple(silent))

    async def _download(self, url: str) -> "Download":
        # Too slow to import at start-up, or on the event loop.
        await asyncio.to_thread(importlib.import_module, "bot.adapters.references.download")
        from bot.adapters.references.addresses import AddressGuard
        from bot.adapters.references.download import download

        return await download(url, AddressGuard(self._allow_hosts, None), _LIMITS)


async def _parse(got: "Download") -> list[Item]:
    def parse() -> list[Item]:
        from bot.adapters.feeds.parsing import parse_feed

        return parse_feed(got.content, got.url, got.charset)

    return await asyncio.to_thread(parse)
