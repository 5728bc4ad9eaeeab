"""Search services behind the `Search` port."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from bot.adapters.search.service import SearchAccess

if TYPE_CHECKING:
    from bot.engine.ports import Search

__all__ = ["SearchAccess", "open_search"]


@asynccontextmanager
async def open_search(access: SearchAccess) -> AsyncIterator["Search"]:
    """Opens the search services. Open them once a process, to share the rate limits and the cache."""
    from bot.adapters.search.lookups import open_session
    from bot.adapters.search.searcher import Searcher

    async with open_session() as session:
        searcher = Searcher(access, session)
        try:
            yield searcher
        finally:
            await searcher.close()
