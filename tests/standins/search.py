"""The six search services on loopback, each following its documented rules.

async with LoopbackSearch() as search:
    variables = search.environment()         # or environment("open,tavily,searxng")
    search.offer(Work("Title", "Text."))     # on Wikipedia; or offer(..., on="openalex")
    search.faults["arxiv"] = 503             # a status, HANG, or a `Raw` reply
    ...
    search.queries("wikipedia"), search.requests, search.violations
"""

import asyncio
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from aiohttp import web

from bot.adapters.search import SearchAccess
from tests.standins.models.script import Raw
from tests.standins.web import Site

HANG = "hang"
TAVILY_KEY = "tvly-loopback-key"
# Each service's path, and the field that holds the query.
SERVICES = {
    "wikipedia": ("/w/api.php", "gsrsearch"),
    "openalex": ("/works", "search"),
    "crossref": ("/works", "query.bibliographic"),
    "arxiv": ("/api/query", "search_query"),
    "tavily": ("/search", "query"),
    "searxng": ("/search", "q"),
}


@dataclass(frozen=True)
class Work:
    title: str
    text: str
    url: str = ""
    authors: tuple[str, ...] = ("Ada Khan", "Ben Ito", "Cy Roe")
    year: int = 2024
    doi: str = ""
    language: str = ""
    """Limits it to one Wikipedia."""

    @property
    def slug(self):
        return quote(self.title.replace(" ", "_"), safe="")


@dataclass(frozen=True)
class Request:
    service: str
    query: str
    fields: dict
    headers: dict
    language: str
    at: float


class LoopbackSearch:
    """With `matching`, a work is returned only if the query, read by that service's rules, matches it."""

    def __init__(self, matching=False):
        self.matching = matching
        self.works = defaultdict(list)
        self.faults = {}
        self.requests = []
        self.violations = []
        self.asked = asyncio.Event()
        self.gate = asyncio.Event()
        """Clear it to hold every reply back."""
        self.gate.set()
        self._active = Counter()
        self._site = Site()

    async def __aenter__(self):
        await self._site.__aenter__()
        for service, (path, _) in SERVICES.items():
            for prefix in ("/en", "/ja") if service == "wikipedia" else ("",):
                self._site.route(f"/{service}{prefix}{path}", self._handle)
        return self

    async def __aexit__(self, *error):
        await self._site.__aexit__(*error)

    def offer(self, *works, on="wikipedia"):
        self.works[on] += works

    def queries(self, service="wikipedia"):
        return [request.query for request in self.requests if request.service == service]

    def environment(self, services="open"):
        addresses = {f"MOOTHALL_{field.upper()}": url for field, url in self._addresses().items()}
        return {"MOOTHALL_SEARCH": services, "TAVILY_API_KEY": TAVILY_KEY, **addresses}

    def access(self, *services, **changes):
        return SearchAccess(
            services or ("open",), **{"tavily_key": TAVILY_KEY, **self._addresses(), **changes}
        )

    def _addresses(self):
        addresses = {f"{service}_url": self._site.url(f"/{service}") for service in SERVICES}
        addresses["wikipedia_url"] += "/{language}"
        return addresses

    async def _handle(self, http):
        service, language = http.path.split("/")[1:3]
        fields = await http.json() if http.method == "POST" else dict(http.query)
        query = fields[SERVICES[service][1]]
        request = Request(service, query, fields, dict(http.headers), language, time.monotonic())
        self.requests.append(request)
        self.asked.set()
        self._active[service] += 1
        try:
            self._check_etiquette(request)
            await self.gate.wait()
            fault = self.faults.get(service) or _objection(request)
            if fault == HANG:
                await asyncio.Event().wait()
            return _response(fault or Raw(200, _REPLIES[service](self._found(request))))
        finally:
            self._active[service] -= 1

    def _check_etiquette(self, request):
        agent = request.headers.get("User-Agent", "")
        calls, seconds, at_once = {
            "wikipedia": (200 if "@" in agent else 10, 60, 3),
            "crossref": (3, 1, 3) if "mailto" in request.fields else (1, 1, 1),
            "arxiv": (1, 3, 1),
        }.get(request.service, (100, 1, 100))
        # Half the window, since a loaded machine can deliver an earlier request late.
        recent = [
            r for r in self.requests if r.service == request.service and request.at - r.at < seconds / 2
        ]
        broken = {
            "too often": len(recent) > calls,
            "too many at once": self._active[request.service] > at_once,
            "no name of its own in User-Agent": not agent or agent.startswith("Python"),
        }
        self.violations += [f"{request.service}: {rule}" for rule, is_broken in broken.items() if is_broken]

    def _found(self, request):
        sizes = ("gsrlimit", "per_page", "rows", "max_results")
        limit = next((int(request.fields[size]) for size in sizes if size in request.fields), 10)
        return [
            work
            for work in self.works[request.service]
            if request.service != "wikipedia" or work.language in ("", request.language)
            if not self.matching or _matches(request, f"{work.title} {work.text}".lower())
        ][:limit]


def _response(reply):
    reply = Raw(reply) if isinstance(reply, int) else reply
    if isinstance(reply.body, dict):
        return web.json_response(reply.body, status=reply.status, headers=reply.headers)
    return web.Response(body=reply.body, status=reply.status, headers=reply.headers)


def _objection(request):
    if request.service == "tavily" and request.headers.get("Authorization") != f"Bearer {TAVILY_KEY}":
        return Raw(401, {"detail": {"error": "Unauthorized: missing or invalid API key."}})
    if request.service in ("searxng", "wikipedia") and request.fields.get("format") != "json":
        return Raw(200, "<!doctype html><title>Search</title>")
    is_unbalanced = request.query.count("(") != request.query.count(")") or request.query.count('"') % 2
    return 400 if request.service in ("arxiv", "openalex") and is_unbalanced else None


def _matches(request, text):
    """Three services require every word that no OR joins to another; the others take any."""
    plain = re.sub(r'all:|["()]| AND(?= )', "", request.query)
    groups = [
        [word.lower() in text for word in group.split("|")] for group in plain.replace(" OR ", "|").split()
    ]
    if request.service == "wikipedia":
        groups = [group for group in groups if len(group) == 1] or groups
    return (all if request.service in ("wikipedia", "openalex", "arxiv") else any)(map(any, groups))


def _wikipedia(works):
    pages = [
        {
            "title": work.title,
            "index": index,
            "extract": work.text,
            "fullurl": work.url or f"https://{work.language or 'en'}.wikipedia.org/wiki/{work.slug}",
        }
        for index, work in enumerate(works, 1)
    ]
    # Pages do not come in the order of their rank.
    return {"batchcomplete": True} | ({"query": {"pages": pages[::-1]}} if pages else {})


def _openalex(works):
    def inverted(text):
        index = defaultdict(list)
        for position, word in enumerate(text.split()):
            index[word].append(position)
        return index or None

    return {
        "results": [
            {
                "id": f"https://openalex.org/W{work.slug}",
                "title": work.title,
                "doi": f"https://doi.org/{work.doi}" if work.doi else None,
                "publication_year": work.year,
                "authorships": [{"author": {"display_name": name}} for name in work.authors],
                "primary_location": {"landing_page_url": work.url} if work.url else None,
                "abstract_inverted_index": inverted(work.text),
            }
            for work in works
        ]
    }


def _crossref(works):
    items = [
        {
            "DOI": work.doi or f"10.5555/{work.slug}",
            "title": [work.title],
            "author": [
                {"given": name.rpartition(" ")[0], "family": name.split()[-1]} for name in work.authors
            ],
            "published": {"date-parts": [[work.year, 1]]},
            "abstract": f"<jats:title>Abstract</jats:title><jats:p>{escape(work.text)}</jats:p>",
        }
        for work in works
    ]
    return {"status": "ok", "message": {"items": items}}


def _arxiv(works):
    entries = "".join(
        f"<entry><id>{escape(work.url or f'http://arxiv.org/abs/{work.slug}v1')}</id>"
        f"<title>{escape(work.title)}</title><summary>\n  {escape(work.text)}\n</summary>"
        f"<published>{work.year}-01-02T00:00:00Z</published>"
        + "".join(f"<author><name>{escape(name)}</name></author>" for name in work.authors)
        + (f"<arxiv:doi>{escape(work.doi)}</arxiv:doi>" if work.doi else "")
        + "</entry>"
        for work in works
    )
    spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
    return f'<?xml version="1.0" encoding="UTF-8"?><feed {spaces}>{entries}</feed>'


def _web(works):
    return {
        "results": [
            {"title": work.title, "url": work.url or f"https://example.org/{work.slug}", "content": work.text}
            for work in works
        ]
    }


_REPLIES = dict(zip(SERVICES, (_wikipedia, _openalex, _crossref, _arxiv, _web, _web), strict=True))
