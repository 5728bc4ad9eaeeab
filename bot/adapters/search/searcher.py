"""Asks every service at once, and merges what they find."""

import asyncio
import logging
from collections.abc import Iterable, Sequence

from bot.adapters.references.tidy import tidy_title
from bot.adapters.search.findings import SearchResult
from bot.adapters.search.lookups import LookupResult, Lookups
from bot.adapters.search.text import keywords
from bot.core.events import Cause
from bot.core.language import Language
from bot.core.search import Results, Work
from bot.evidence.terms import terms

HITS_PER_SERVICE = 2
_MOST_AUTHORS = 20

_log = logging.getLogger(__name__)


class Searcher:
    def __init__(self, lookups: Sequence[Lookups]) -> None:
        self._lookups = lookups
        self.names = tuple(each.service.name for each in lookups)
        self._scholarly = [each for each in lookups if each.service.is_scholarly]
        self.has_papers = bool(self._scholarly)

    async def search(self, query: str, language: Language) -> Results:
        if not (words := keywords(query)):
            return Results(())
        outcomes = await asyncio.gather(*(_look_up(each, words, language) for each in self._lookups))
        failures = tuple(outcome.failure for outcome in outcomes if outcome.failure)
        return Results(tuple(found.hit for found in _interleave(o.findings for o in outcomes)), failures)

    async def papers(self, query: str, language: Language) -> tuple[tuple[Work, ...], tuple[Cause, ...]]:
        if not (words := keywords(query)):
            return (), ()
        outcomes = await asyncio.gather(*(_look_up(each, words, language) for each in self._scholarly))
        services = {
            found: each.service.name
            for each, outcome in zip(self._scholarly, outcomes, strict=True)
            for found in outcome.findings
        }
        # Scholarly services return their best match however poor it is.
        wanted = set(terms(query))
        related = (
            [f for f in o.findings if _shared_terms(f, wanted) >= min(2, len(wanted))] for o in outcomes
        )
        works = tuple(_work(found, services[found]) for found in _interleave(related))
        return works, tuple(outcome.failure for outcome in outcomes if outcome.failure)

    async def close(self) -> None:
        await asyncio.gather(*(each.close() for each in self._lookups))


async def _look_up(lookups: Lookups, words: list[str], language: Language) -> LookupResult:
    try:
        return await lookups.look_up(words, language)
    except Exception:
        # A bug in one adapter must not end a debate.
        service = lookups.service
        _log.exception("Search at %s broke", service.name)
        values = {"service": service.name, "setting": service.address_setting}
        return LookupResult(failure=Cause(key="search.unreadable", values={**values}))


def _shared_terms(finding: SearchResult, wanted: set[str]) -> int:
    document = finding.hit.document
    return len(wanted.intersection(terms(f"{document.title}\n{document.text}")))


def _work(finding: SearchResult, service: str) -> Work:
    paper, document = finding.paper, finding.hit.document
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
    """Each service in turn gives its best finding that no other has given."""
    queues = [iter(ranking) for ranking in rankings]
    seen: set[str] = set()
    hits = []
    for queue in queues * HITS_PER_SERVICE:
        for finding in queue:
            is_new = seen.isdisjoint(finding.identities)
            seen |= finding.identities
            if is_new:
                hits.append(finding)
                break
    return tuple(hits)
