"""Abstracts of papers in any field and language."""

import json

from bot.adapters.references.tidy import pick
from bot.adapters.search.findings import Author, Paper, SearchResult, bare_doi, doi_url, paper_finding
from bot.adapters.search.pacing import Rate
from bot.adapters.search.service import ASKED_FOR, HttpCall, SearchError, SearchService, Throttled
from bot.adapters.search.text import boolean_query, results, without_markup
from bot.core.language import Language


class OpenAlex(SearchService):
    name = "OpenAlex"
    address_setting = "MOOTHALL_OPENALEX_URL"
    is_scholarly = True

    @property
    def rate(self) -> Rate:
        return Rate(5, 1, at_once=3)

    def call(self, words: list[str], language: Language) -> HttpCall:
        parameters: dict[str, str | int] = {
            "search": boolean_query(words),
            "filter": "has_abstract:true,is_retracted:false",
            "select": "id,doi,title,publication_year,authorships,primary_location,abstract_inverted_index",
            "per_page": ASKED_FOR,
        }
        if self.access.openalex_key:
            parameters["api_key"] = self.access.openalex_key
        address = self.access.openalex_url or "https://api.openalex.org"
        return HttpCall(f"{address.rstrip('/')}/works", parameters, self._contact_header())

    def read(self, body: bytes) -> list[SearchResult]:
        works = results(json.loads(body), "results")
        return list(filter(None, (paper_finding(_paper(work), self.name) for work in works)))

    def refusal(self, status: int) -> SearchError | None:
        if status in (401, 403):
            return SearchError("bad_key", key_setting="OPENALEX_API_KEY")
        return Throttled("wants_key") if status == 429 and not self.access.openalex_key else None


def _paper(work: object) -> Paper:
    doi = bare_doi(pick(str, work, "doi"))
    names = (pick(str, each, "author", "display_name").strip() for each in pick(list, work, "authorships"))
    placed = sorted(
        (position, word)
        for word, positions in pick(dict, work, "abstract_inverted_index").items()
        for position in pick(list, positions)
        if isinstance(position, int)
    )
    return Paper(
        title=without_markup(pick(str, work, "title")),
        abstract=without_markup(" ".join(word for _, word in placed)),
        authors=tuple(Author(name) for name in names if name),
        year=pick(int, work, "publication_year") or None,
        doi=doi,
        url=doi_url(doi) or pick(str, work, "primary_location", "landing_page_url") or pick(str, work, "id"),
    )
