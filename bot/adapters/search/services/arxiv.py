"""Abstracts of preprints, which are in English."""

from lxml import etree

from bot.adapters.search.findings import Author, Paper, SearchResult, bare_doi, paper_finding
from bot.adapters.search.pacing import Rate
from bot.adapters.search.service import ASKED_FOR, HttpCall, SearchError, SearchService
from bot.adapters.search.text import boolean_query, has_japanese
from bot.core.language import Language


class Arxiv(SearchService):
    name = "arXiv"
    address_setting = "MOOTHALL_ARXIV_URL"
    is_scholarly = True

    @property
    def rate(self) -> Rate:
        return Rate(1, 3, at_once=1)

    def call(self, words: list[str], language: Language) -> HttpCall | None:
        if has_japanese(words):
            return None
        address = self.access.arxiv_url or "https://export.arxiv.org"
        return HttpCall(
            f"{address.rstrip('/')}/api/query",
            {"search_query": boolean_query(words, "all:"), "max_results": ASKED_FOR, "sortBy": "relevance"},
            self._contact_header(),
        )

    def read(self, body: bytes) -> list[SearchResult]:
        feed = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
        papers = [_paper(entry) for entry in feed.findall("{*}entry")[:ASKED_FOR]]
        # An error comes as a feed with one entry.
        if etree.QName(feed).localname != "feed" or any("/api/errors" in paper.url for paper in papers):
            raise SearchError("unreadable")
        return list(filter(None, (paper_finding(paper, self.name) for paper in papers)))


def _paper(entry: etree._Element) -> Paper:
    year = _text(entry, "published")[:4]
    names = (_text(author, "name") for author in entry.findall("{*}author"))
    return Paper(
        title=_text(entry, "title"),
        abstract=_text(entry, "summary"),
        authors=tuple(Author(name) for name in names if name),
        year=int(year) if year.isdecimal() else None,
        doi=bare_doi(_text(entry, "doi")),
        url=_text(entry, "id").replace("http://arxiv.org/", "https://arxiv.org/"),
    )


def _text(parent: etree._Element, name: str) -> str:
    """The feed wraps its lines in mid-sentence."""
    return " ".join(parent.findtext(f"{{*}}{name}", "").split())
