"""Abstracts that publishers have deposited with their DOIs."""

import json

from bot.adapters.references.tidy import pick
from bot.adapters.search.findings import Author, Paper, SearchResult, bare_doi, doi_url, paper_finding
from bot.adapters.search.pacing import Rate
from bot.adapters.search.service import ASKED_FOR, HttpCall, SearchService
from bot.adapters.search.text import has_japanese, results, without_markup
from bot.core.language import Language


class Crossref(SearchService):
    name = "Crossref"
    address_setting = "MOOTHALL_CROSSREF_URL"
    is_scholarly = True

    @property
    def rate(self) -> Rate:
        return Rate(3, 1, at_once=3) if self.access.contact else Rate(1, 1, at_once=1)

    def call(self, words: list[str], language: Language) -> HttpCall | None:
        # It ranks by any word and has no language filter, so kanji would bring Chinese papers too.
        if has_japanese(words):
            return None
        parameters: dict[str, str | int] = {
            "query.bibliographic": " ".join(words),
            "filter": "has-abstract:true",
            "select": "DOI,title,author,published,abstract",
            "rows": ASKED_FOR,
        }
        if self.access.contact:
            parameters["mailto"] = self.access.contact
        address = self.access.crossref_url or "https://api.crossref.org"
        return HttpCall(f"{address.rstrip('/')}/works", parameters, self._contact_header())

    def read(self, body: bytes) -> list[SearchResult]:
        works = results(json.loads(body), "message", "items")
        return list(filter(None, (paper_finding(_paper(work), self.name) for work in works)))


def _paper(work: object) -> Paper:
    doi = bare_doi(pick(str, work, "DOI"))
    return Paper(
        title=without_markup(pick(str, work, "title", 0)),
        abstract=without_markup(pick(str, work, "abstract")),
        authors=tuple(filter(None, map(_author, pick(list, work, "author")))),
        year=pick(int, work, "published", "date-parts", 0, 0) or None,
        doi=doi,
        url=doi_url(doi),
    )


def _author(entry: object) -> Author | None:
    # An organisation has a name alone.
    family = (pick(str, entry, "family") or pick(str, entry, "name")).strip()
    return Author(f"{pick(str, entry, 'given')} {family}".strip(), family) if family else None
