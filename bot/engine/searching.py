"""Turns a search into a few sources that bear on it."""

from bot.core.events import Cause
from bot.core.language import Language
from bot.core.sources import Source
from bot.engine.ports import Search
from bot.evidence.terms import terms

_SOURCES_PER_SEARCH = 4
# Scholarly services return their best match however poor it is.
_LEAST_SHARED_TERMS = 2


async def find_sources(
    search: Search, query: str, language: Language
) -> tuple[tuple[Source, ...], tuple[Cause, ...]]:
    results, wanted = await search.search(query, language), set(terms(query))
    sources = [
        Source(title=hit.document.title, text=hit.document.text, url=hit.document.url, credit=hit.credit)
        for hit in results.hits
    ]
    shared = {source: len(wanted.intersection(terms(f"{source.title}\n{source.text}"))) for source in sources}
    relevant = [source for source in shared if shared[source] >= min(_LEAST_SHARED_TERMS, len(wanted) // 2)]
    relevant.sort(key=shared.__getitem__, reverse=True)
    return tuple(relevant[:_SOURCES_PER_SEARCH]), results.failures
