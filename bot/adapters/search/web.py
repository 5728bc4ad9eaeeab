"""The search services for Wikipedia and the whole web."""

import json

from bot.adapters.references.tidy import host_of, pick
from bot.adapters.search.pacing import Rate
from bot.adapters.search.results import SearchResult, page_result
from bot.adapters.search.service import ASKED_FOR, HttpCall, SearchError, SearchService, Throttled
from bot.adapters.search.text import Words, result_list, without_markup
from bot.core.language import Language


class Wikipedia(SearchService):
    """The lead sections of articles, from the Wikipedia in the debate's language."""

    name = "Wikipedia"
    address_setting = "MOOTHALL_WIKIPEDIA_URL"

    @property
    def rate(self) -> Rate:
        return Rate(200 if self.access.contact else 10, 60, at_once=3)

    def call(self, words: Words, language: Language) -> HttpCall:
        address = self.access.wikipedia_url or "https://{language}.wikipedia.org"
        # Its search knows no brackets. Words joined by OR are optional, and all others are required.
        parameters: dict[str, str | int] = {
            "action": "query",
            "generator": "search",
            "gsrsearch": " ".join([*words.required, " OR ".join(words.alternatives)]).strip(),
            "gsrlimit": ASKED_FOR,
            "prop": "extracts|info|pageprops",
            "ppprop": "disambiguation",
            "inprop": "url",
            "exintro": 1,
            "explaintext": 1,
            "format": "json",
            "formatversion": 2,
        }
        url = f"{address.replace('{language}', language).rstrip('/')}/w/api.php"
        return HttpCall(url, parameters, self._contact_header())

    def read(self, body: bytes) -> list[SearchResult]:
        reply = json.loads(body)
        # Errors come with status 200.
        if code := pick(str, reply, "error", "code"):
            is_busy = code in ("ratelimited", "maxlag") or "too-busy" in code
            raise Throttled("rate_limited") if is_busy else SearchError("unreadable")
        if not {"batchcomplete", "query"} & pick(dict, reply).keys():
            raise SearchError("unreadable")
        pages = sorted(pick(list, reply, "query", "pages"), key=lambda page: pick(int, page, "index"))
        found = (
            page_result(
                pick(str, page, "title"),
                pick(str, page, "extract"),
                pick(str, page, "fullurl"),
                "Wikipedia (CC BY-SA)",
            )
            for page in pages[:ASKED_FOR]
            if "disambiguation" not in pick(dict, page, "pageprops")
        )
        return list(filter(None, found))

    def refusal(self, status: int) -> SearchError | None:
        return Throttled("wants_contact") if status in (403, 429) and not self.access.contact else None


class _WebSearch(SearchService):
    """Excerpts from the whole web. Tavily and SearXNG answer in the same shape."""

    def read(self, body: bytes) -> list[SearchResult]:
        reply = json.loads(body)
        pages = result_list(reply, "results")
        if not pages and pick(list, reply, "unresponsive_engines"):
            raise SearchError("no_engines")
        return list(filter(None, map(self._result, pages)))

    def _result(self, page: object) -> SearchResult | None:
        url = pick(str, page, "url")
        title, text = (without_markup(pick(str, page, field)) for field in ("title", "content"))
        return page_result(title, text, url, f"{host_of(url)}, via {self.name}")


class Tavily(_WebSearch):
    name = "Tavily"
    address_setting = "MOOTHALL_TAVILY_URL"
    rate = Rate(60, 60, at_once=3)

    def call(self, words: Words, language: Language) -> HttpCall:
        address = self.access.tavily_url or "https://api.tavily.com"
        return HttpCall(
            f"{address.rstrip('/')}/search",
            headers={"Authorization": f"Bearer {self.access.tavily_key}"},
            # A basic search costs one credit, and an advanced one two.
            json={"query": " ".join(words.every), "search_depth": "basic", "max_results": ASKED_FOR},
        )

    def refusal(self, status: int) -> SearchError | None:
        if status in (401, 403):
            return SearchError("bad_key", key_setting="TAVILY_API_KEY")
        return Throttled("credits_spent") if status in (432, 433) else None


class Searxng(_WebSearch):
    name = "SearXNG"
    address_setting = "MOOTHALL_SEARXNG_URL"
    rate = Rate(30, 60, at_once=3)

    def call(self, words: Words, language: Language) -> HttpCall:
        address = self.access.searxng_url.rstrip("/").removesuffix("/search")
        return HttpCall(
            f"{address}/search",
            {"q": " ".join(words.every), "format": "json", "language": language, "safesearch": 1},
        )

    def refusal(self, status: int) -> SearchError | None:
        return {403: SearchError("json_off"), 429: Throttled("limiter_on")}.get(status)
