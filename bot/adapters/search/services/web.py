"""Excerpts from the whole web. Tavily and SearXNG answer in the same shape."""

import json

from bot.adapters.references.tidy import host_of, pick
from bot.adapters.search.findings import SearchResult, page_finding
from bot.adapters.search.pacing import Rate
from bot.adapters.search.service import ASKED_FOR, HttpCall, SearchError, SearchService, Throttled
from bot.adapters.search.text import results, without_markup
from bot.core.language import Language


class _WebSearch(SearchService):
    def read(self, body: bytes) -> list[SearchResult]:
        reply = json.loads(body)
        pages = results(reply, "results")
        if not pages and pick(list, reply, "unresponsive_engines"):
            raise SearchError("no_engines")
        return list(filter(None, map(self._finding, pages)))

    def _finding(self, page: object) -> SearchResult | None:
        url = pick(str, page, "url")
        title, text = (without_markup(pick(str, page, field)) for field in ("title", "content"))
        return page_finding(title, text, url, f"{host_of(url)}, via {self.name}")


class Tavily(_WebSearch):
    name = "Tavily"
    address_setting = "MOOTHALL_TAVILY_URL"

    @property
    def rate(self) -> Rate:
        return Rate(60, 60, at_once=3)

    def call(self, words: list[str], language: Language) -> HttpCall:
        address = self.access.tavily_url or "https://api.tavily.com"
        return HttpCall(
            f"{address.rstrip('/')}/search",
            headers={"Authorization": f"Bearer {self.access.tavily_key}"},
            # A basic search costs one credit, and an advanced one two.
            json={"query": " ".join(words), "search_depth": "basic", "max_results": ASKED_FOR},
        )

    def refusal(self, status: int) -> SearchError | None:
        if status in (401, 403):
            return SearchError("bad_key", key_setting="TAVILY_API_KEY")
        return Throttled("credits_spent") if status in (432, 433) else None


class Searxng(_WebSearch):
    name = "SearXNG"
    address_setting = "MOOTHALL_SEARXNG_URL"

    @property
    def rate(self) -> Rate:
        return Rate(30, 60, at_once=3)

    def call(self, words: list[str], language: Language) -> HttpCall:
        address = self.access.searxng_url.rstrip("/").removesuffix("/search")
        return HttpCall(
            f"{address}/search",
            {"q": " ".join(words), "format": "json", "language": language, "safesearch": 1},
        )

    def refusal(self, status: int) -> SearchError | None:
        return {403: SearchError("json_off"), 429: Throttled("limiter_on")}.get(status)
