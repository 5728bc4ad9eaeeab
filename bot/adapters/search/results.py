"""What search services find, and how two results are known to be the same."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from bot.adapters.references.tidy import host_of, tidy_title
from bot.adapters.search.text import excerpt
from bot.core.language import shorten
from bot.core.search import Hit
from bot.core.sources import Document
from bot.evidence.folding import skeleton

# Many papers share a shorter title, such as "Introduction".
_DISTINCTIVE_TITLE_CHARS = 20
_DOI = re.compile(r"10\.\d{4,9}/\S+")


@dataclass(frozen=True, slots=True)
class Author:
    name: str
    family: str = ""
    """Where the service tells it from the given names."""

    @property
    def cited_as(self) -> str:
        return self.family or self.name.split()[-1]


@dataclass(frozen=True, slots=True)
class Paper:
    title: str
    abstract: str
    authors: tuple[Author, ...]
    year: int | None
    doi: str
    """Bare, as in 10.1000/xyz; empty if it has none."""
    url: str


@dataclass(frozen=True, slots=True)
class SearchResult:
    hit: Hit
    identities: frozenset[str]
    """Two results that share one are the same work."""
    paper: Paper | None = None


def bare_doi(text: str) -> str:
    found = _DOI.search(text)
    return found[0].lower() if found and found[0].isprintable() else ""


def doi_url(doi: str) -> str:
    return f"https://doi.org/{quote(doi)}" if doi else ""


def page_result(title: str, text: str, url: str, credit: str) -> SearchResult | None:
    """Makes a page's result, or None if it has no text or no address that members can open."""
    host, text = host_of(url), excerpt(text)
    if not host or not text:
        return None
    document = Document(tidy_title(title[:1000]) or host, text, url)
    return SearchResult(Hit(document, credit), frozenset({_normalised_url(url)}))


def paper_result(paper: Paper, service: str) -> SearchResult | None:
    names = [author.cited_as for author in paper.authors[:3]]
    authors = f"{names[0]} et al." if len(names) > 2 else " & ".join(names)
    citation = ", ".join(filter(None, (shorten(tidy_title(authors), 80), str(paper.year or ""))))
    credit = f"{citation}, via {service}" if citation else service
    if not (page := page_result(paper.title, paper.abstract, paper.url, credit)):
        return None
    identities = set(page.identities)
    if paper.doi:
        identities.add(_normalised_url(doi_url(paper.doi)))
    if len(title := skeleton(page.hit.document.title)) >= _DISTINCTIVE_TITLE_CHARS:
        identities.add(title)
    return SearchResult(page.hit, frozenset(identities), paper)


def _normalised_url(url: str) -> str:
    parts = urlsplit(url)
    place = unquote(f"{host_of(url)}{parts.path.rstrip('/')}?{parts.query}").lower()
    return re.sub(r"^arxiv\.org/abs/(.+?)(?:v\d+)?\?$", r"doi.org/10.48550/arxiv.\1?", place)
