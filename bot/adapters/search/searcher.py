"""Asks every service at once, and merges what they find."""

import asyncio
import logging
from collections.abc import Iterable, Sequence

from bot.adapters.search.findings import Finding
from bot.adapters.search.keywords import keywords
from bot.adapters.search.lookups import Lookups, Outcome
from bot.core.events import Cause
from bot.core.language import Language
from bot.core.search import Hit, Results

HITS_PER_SERVICE = 2

_log = logging.getLogger(__name__)


class Searcher:
    def __init__(self, lookups: Sequence[Lookups]) -> None:
        self._lookups = lookups
        self.names = tuple(each.service.name for each in lookups)

    async def search(self, query: str, language: Language) -> Results:
        if not (words := keywords(query)):
            return Results(())
        outcomes = await asyncio.gather(*(_look_up(each, words, language) for each in self._lookups))
        failures = tuple(outcome.failure for outcome in outcomes if outcome.failure)
        return Results(_interleave(outcome.findings for outcome in outcomes), failures)

    async def close(self) -> None:
        await asyncio.gather(*(each.close() for each in self._lookups))


async def _look_up(lookups: Lookups, words: list[str], language: Language) -> Outcome:
    try:
        return await lookups.look_up(words, language)
    except Exception:
        # A bug in one adapter must not end a debate.
        service = lookups.service
        _log.exception("Search at %s broke", service.name)
        values = {"service": service.name, "setting": service.address_setting}
        return Outcome(failure=Cause(key="search.unreadable", values={**values}))


def _interleave(rankings: Iterable[Sequence[Finding]]) -> tuple[Hit, ...]:
    """Each service in turn gives its best finding that no other has given."""
    queues = [iter(ranking) for ranking in rankings]
    seen: set[str] = set()
    hits = []
    for queue in queues * HITS_PER_SERVICE:
        for finding in queue:
            is_new = seen.isdisjoint(finding.identities)
            seen |= finding.identities
            if is_new:
                hits.append(finding.hit)
                break
    return tuple(hits)
