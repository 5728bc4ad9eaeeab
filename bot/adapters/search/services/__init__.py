"""The services, by their names in `MOOTHALL_SEARCH`."""

from bot.adapters.search.service import SearchAccess, SearchService
from bot.adapters.search.services.arxiv import Arxiv
from bot.adapters.search.services.crossref import Crossref
from bot.adapters.search.services.openalex import OpenAlex
from bot.adapters.search.services.web import Searxng, Tavily
from bot.adapters.search.services.wikipedia import Wikipedia

_BY_SETTING: dict[str, tuple[type[SearchService], ...]] = {
    "open": (Wikipedia, OpenAlex, Crossref, Arxiv),
    "tavily": (Tavily,),
    "searxng": (Searxng,),
}


def chosen_services(access: SearchAccess) -> list[SearchService]:
    return [service(access) for name in access.services for service in _BY_SETTING.get(name, ())]
