"""The search services for papers."""

import json

from lxml import etree

from bot.adapters.references.tidy import pick
from bot.adapters.search.pacing import Rate
from bot.adapters.search.results import Author, Paper, SearchResult, bare_doi, doi_url, paper_result
from bot.adapters.search.service import ASKED_FOR, HttpCall, SearchError, SearchService, Throttled
from bot.adapters.search.text import Words, boolean_query, result_list, without_markup
from bot.core.language import Language


class OpenAlex(SearchService):
    """Abstracts of papers in any field and language."""

    name = "OpenAlex"
    address_setting = "MOOTHALL_OPENALEX_URL"
    is_scholarly = True
    rate = Rate(5, 1, at_once=3)

    def call(self, words: Words, language: Language) -> HttpCall:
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
        works = result_list(json.loads(body), "results")
        return list(filter(None, (paper_result(_openalex_paper(work), self.name) for work in works)))

    def refusal(self, status: int) -> SearchError | None:
        if status in (401, 403):
            return SearchError("bad_key", key_setting="OPENALEX_API_KEY")
        return Throttled("wants_key") if status == 429 and not self.access.openalex_key else None


def _openalex_paper(work: object) -> Paper:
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


class Crossref(SearchService):
    """Abstracts that publishers have deposited with their DOIs."""

    name = "Crossref"
    address_setting = "MOOTHALL_CROSSREF_URL"
    is_scholarly = True

    @property
    def rate(self) -> Rate:
        return Rate(3, 1, at_once=3) if self.access.contact else Rate(1, 1, at_once=1)

    def call(self, words: Words, language: Language) -> HttpCall | None:
        # It ranks by any word and has no language filter, so kanji would bring Chinese papers too.
        if words.has_japanese:
            return None
        parameters: dict[str, str | int] = {
            "query.bibliographic": " ".join(words.every),
            "filter": "has-abstract:true",
            "select": "DOI,title,author,published,abstract",
            "rows": ASKED_FOR,
        }
        if self.access.contact:
            parameters["mailto"] = self.access.contact
        address = self.access.crossref_url or "https://api.crossref.org"
        return HttpCall(f"{address.rstrip('/')}/works", parameters, self._contact_header())

    def read(self, body: bytes) -> list[SearchResult]:
        works = result_list(json.loads(body), "message", "items")
        return list(filter(None, (paper_result(_crossref_paper(work), self.name) for work in works)))


def _crossref_paper(work: object) -> Paper:
    doi = bare_doi(pick(str, work, "DOI"))
    return Paper(
        title=without_markup(pick(str, work, "title", 0)),
        abstract=without_markup(pick(str, work, "abstract")),
        authors=tuple(filter(None, map(_crossref_author, pick(list, work, "author")))),
        year=pick(int, work, "published", "date-parts", 0, 0) or None,
        doi=doi,
        url=doi_url(doi),
    )


def _crossref_author(entry: object) -> Author | None:
    # An organisation has a name alone.
    family = (pick(str, entry, "family") or pick(str, entry, "name")).strip()
    return Author(f"{pick(str, entry, 'given')} {family}".strip(), family) if family else None


class Arxiv(SearchService):
    """Abstracts of preprints, which are in English."""

    name = "arXiv"
    address_setting = "MOOTHALL_ARXIV_URL"
    is_scholarly = True
    rate = Rate(1, 3, at_once=1)

    def refusal(self, status: int) -> SearchError | None:
        """Its users report a 406 as well as a 429 when it turns their searches away."""
        return Throttled("rate_limited") if status == 406 else None

    def call(self, words: Words, language: Language) -> HttpCall | None:
        if words.has_japanese:
            return None
        address = self.access.arxiv_url or "https://export.arxiv.org"
        return HttpCall(
            f"{address.rstrip('/')}/api/query",
            {"search_query": boolean_query(words, "all:"), "max_results": ASKED_FOR, "sortBy": "relevance"},
            self._contact_header(),
        )

    def read(self, body: bytes) -> list[SearchResult]:
        feed = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
        papers = [_arxiv_paper(entry) for entry in feed.findall("{*}entry")[:ASKED_FOR]]
        # An error comes as a feed with one entry.
        if etree.QName(feed).localname != "feed" or any("/api/errors" in paper.url for paper in papers):
            raise SearchError("unreadable")
        return list(filter(None, (paper_result(paper, self.name) for paper in papers)))


def _arxiv_paper(entry: etree._Element) -> Paper:
    year = _entry_text(entry, "published")[:4]
    names = (_entry_text(author, "name") for author in entry.findall("{*}author"))
    return Paper(
        title=_entry_text(entry, "title"),
        abstract=_entry_text(entry, "summary"),
        authors=tuple(Author(name) for name in names if name),
        year=int(year) if year.isdecimal() else None,
        doi=bare_doi(_entry_text(entry, "doi")),
        url=_entry_text(entry, "id").replace("http://arxiv.org/", "https://arxiv.org/"),
    )


def _entry_text(parent: etree._Element, name: str) -> str:
    """A child element's text on one line, since the feed wraps its lines in mid-sentence."""
    return " ".join(parent.findtext(f"{{*}}{name}", "").split())
