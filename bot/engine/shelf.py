"""Keeps one discussion's library in step with its sources."""

import asyncio
from collections.abc import Sequence

from bot.core.sources import Citation, Source
from bot.evidence.library import Library, Volume


class Shelf:
    def __init__(self) -> None:
        self._volumes: dict[Source, Volume] = {}

    async def library(self, sources: Sequence[Source]) -> Library:
        sources = list(sources)
        if any(source not in self._volumes for source in sources):
            known = self._volumes
            self._volumes = await asyncio.to_thread(lambda: {s: known.get(s) or Volume(s) for s in sources})
        return Library([self._volumes[source] for source in sources])


async def check_quote(sources: Sequence[Source], quote: str) -> Citation:
    """For a person's quotation, which names no source."""
    library = await Shelf().library(sources)
    return library.check(quote, library.numbers)
