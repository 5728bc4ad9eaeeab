"""Which feeds a server reads, and which of their items it has been offered."""

import asyncio
import json
from collections.abc import Sequence

from bot.core.errors import MoothallError
from bot.core.language import Language
from bot.core.search import Headline
from bot.engine.ports import Feeds
from bot.engine.store_port import KeyValues

MAX_FEEDS = 10
_REMEMBERED = 15_000


class ServerFeeds:
    def __init__(self, feeds: Feeds, memory: KeyValues) -> None:
        self._feeds = feeds
        self._memory = memory
        # A server belongs to one process, so nobody else changes its lists.
        self._lock = asyncio.Lock()

    def defaults(self, language: Language) -> Sequence[str]:
        return self._feeds.defaults(language)

    async def feeds(self, server: str) -> list[str]:
        return await self._recall(f"feeds:{server}")

    async def add_feed(self, server: str, url: str) -> None:
        await self._feeds.check(url)
        async with self._lock:
            feeds = list(dict.fromkeys((*await self.feeds(server), url)))
            if len(feeds) > MAX_FEEDS:
                raise MoothallError("errors.too_many_feeds", most=MAX_FEEDS)
            await self._memory.remember(f"feeds:{server}", json.dumps(feeds))

    async def remove_feed(self, server: str, number: int) -> None:
        async with self._lock:
            feeds = await self.feeds(server)
            if not 1 <= number <= len(feeds):
                raise MoothallError("errors.no_such_feed", count=len(feeds))
            del feeds[number - 1]
            await self._memory.remember(f"feeds:{server}", json.dumps(feeds))

    async def offer(
        self, server: str, language: Language, feeds: Sequence[str], most: int
    ) -> tuple[tuple[Headline, ...], tuple[str, ...]]:
        """Headlines that the server has not been offered yet, and the feeds that did not answer."""
        news = await self._feeds.read(feeds or await self.feeds(server) or self.defaults(language))
        headlines: list[Headline] = []
        async with self._lock:
            seen = dict.fromkeys(await self._recall(f"offered:{server}"))
            for item in news.items:
                is_new = seen.keys().isdisjoint(item.identities)
                if is_new and len(headlines) >= most:
                    continue
                headlines += [item.headline] * is_new
                # Moved to the end, so that an item is not forgotten while a feed still carries it.
                for identity in item.identities:
                    seen[identity] = seen.pop(identity, None)
            await self._memory.remember(f"offered:{server}", json.dumps(list(seen)[-_REMEMBERED:]))
        return tuple(headlines), news.silent

    async def _recall(self, key: str) -> list[str]:
        found: list[str] = json.loads(await self._memory.recall(key) or "[]")
        return found
