"""The lead sections of articles, from the Wikipedia in the debate's language."""

import json

from bot.adapters.references.tidy import pick
from bot.adapters.search.findings import SearchResult, page_finding
from bot.adapters.search.pacing import Rate
from bot.adapters.search.service import ASKED_FOR, HttpCall, SearchError, SearchService, Throttled
from bot.adapters.search.text import subject_and_rest
from bot.core.language import Language


class Wikipedia(SearchService):
    name = "Wikipedia"
    address_setting = "MOOTHALL_WIKIPEDIA_URL"

    @property
    def rate(self) -> Rate:
        return Rate(200 if self.access.contact else 10, 60, at_once=3)

    def call(self, words: list[str], language: Language) -> HttpCall:
        address = self.access.wikipedia_url or "https://{language}.wikipedia.org"
        # Its search knows no brackets. Words joined by OR are optional, and all others are required.
        subject, rest = subject_and_rest(words)
        parameters: dict[str, str | int] = {
            "action": "query",
            "generator": "search",
            "gsrsearch": " ".join([*subject, " OR ".join(rest)]).strip(),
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
            page_finding(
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
