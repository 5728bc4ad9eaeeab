"""Asks every service at once, and merges what they find."""

import asyncio
from collections.abc import Iterable, Sequence

import aiohttp

from bot.adapters.references.tidy import tidy_title
from bot.adapters.search.lookups import Lookups
from bot.adapters.search.results import SearchResult
from bot.adapters.search.scholarly import Arxiv, Crossref, OpenAlex
from bot.adapters.search.service import SearchAccess, SearchService
from bot.adapters.search.text import query_words
from bot.adapters.search.web import Searxng, Tavily, Wikipedia
from bot.core.causes import Cause
from bot.core.language import Language
from bot.core.search import Query, Results, Work
from bot.evidence.keywords import mentions
from bot.evidence.terms import terms

HITS_PER_SERVICE = 2
_MOST_AUTHORS = 20
# By their names in `MOOTHALL_SEARCH`.
_SERVICES: dict[str, tuple[type[SearchService], ...]] = {
    "open": (Wikipedia, OpenAlex, Crossref, Arxiv),
    "tavily": (Tavily,),
    "searxng": (Searxng,),
}


class Searcher:
    def __init__(self, access: SearchAccess, session: aiohttp.ClientSession) -> None:
        services = (service(access) for name in access.services for service in _SERVICES.get(name, ()))
        self._lookups = [Lookups(service, session, access.seconds) for service in services]
        self.names = tuple(each.service.name for each in self._lookups)
        self._scholarly = [each for each in self._lookups if each.service.is_scholarly]
        self.has_papers = bool(self._scholarly)

    async def search(self, query: Query, language: Language) -> Results:
        if not (words := query_words(query)).every:
            return Results(())
        outcomes = await asyncio.gather(*(each.look_up(words, language) for each in self._lookups))
        failures = tuple(outcome.failure for outcome in outcomes if outcome.failure)
        return Results(tuple(found.hit for found in _interleave(o.results for o in outcomes)), failures)

    async def papers(self, query: Query, language: Language) -> tuple[tuple[Work, ...], tuple[Cause, ...]]:
        if not (words := query_words(query)).every:
            return (), ()
        outcomes = await asyncio.gather(*(each.look_up(words, language) for each in self._scholarly))
        services = {
            found: each.service.name
            for each, outcome in zip(self._scholarly, outcomes, strict=True)
            for found in outcome.results
        }
        # Scholarly services return their best match however poor it is.
        related = ([found for found in o.results if _is_related(found, query)] for o in outcomes)
        works = tuple(_work(found, services[found]) for found in _interleave(related))
        return works, tuple(outcome.failure for outcome in outcomes if outcome.failure)

    async def close(self) -> None:
        await asyncio.gather(*(each.close() for each in self._lookups))


def _is_related(result: SearchResult, query: Query) -> bool:
    document = result.hit.document
    wanted, found = set(terms(query.text)), set(terms(f"{document.title}\n{document.text}"))
    return mentions(found, query.subject) and len(wanted & found) >= min(2, len(wanted))


def _work(result: SearchResult, service: str) -> Work:
    paper, document = result.paper, result.hit.document
    assert paper
    authors = tuple(tidy_title(author.name[:100]) for author in paper.authors[:_MOST_AUTHORS])
    return Work(
        title=document.title,
        authors=authors,
        year=paper.year,
        doi=paper.doi,
        url=document.url,
        service=service,
    )


def _interleave(rankings: Iterable[Sequence[SearchResult]]) -> tuple[SearchResult, ...]:
    """Merges rankings: each service in turn gives its best result that no other has given."""
    queues = [iter(ranking) for ranking in rankings]
    seen: set[str] = set()
    hits = []
    for queue in queues * HITS_PER_SERVICE:
        for result in queue:
            is_new = seen.isdisjoint(result.identities)
            seen |= result.identities
            if is_new:
                hits.append(result)
                break
    return tuple(hits)
