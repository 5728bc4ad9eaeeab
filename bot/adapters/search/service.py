"""The base class and settings of search services. Sending, pacing and caching are the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from bot.adapters.search.pacing import Rate
from bot.adapters.search.results import SearchResult
from bot.adapters.search.text import Words
from bot.core.errors import MoothallError
from bot.core.language import Language

USER_AGENT = "Moothall/0.1 (a debate bot for study groups)"
ASKED_FOR = 4
"""More than are kept, since some turn out to be duplicates or have no text."""


@dataclass(frozen=True, slots=True)
class SearchAccess:
    """The operator's search settings. A blank address stands for the service's public one."""

    services: tuple[str, ...] = ()
    """As in `MOOTHALL_SEARCH`. `google` is the model's business, and is ignored here."""
    contact: str = field(default="", repr=False)
    openalex_key: str = field(default="", repr=False)
    tavily_key: str = field(default="", repr=False)
    wikipedia_url: str = field(default="", repr=False)
    openalex_url: str = field(default="", repr=False)
    crossref_url: str = field(default="", repr=False)
    arxiv_url: str = field(default="", repr=False)
    tavily_url: str = field(default="", repr=False)
    searxng_url: str = field(default="", repr=False)
    seconds: float = 5
    """For a whole search, waiting for a turn included."""


class SearchError(MoothallError):
    def __init__(self, reason: str, /, **values: str | int) -> None:
        super().__init__(f"search.{reason}", **values)


class Throttled(SearchError):
    """The service wants to be left alone, for `seconds` if it said how long."""

    seconds: float | None = None


@dataclass(frozen=True, slots=True, repr=False)
class HttpCall:
    url: str
    parameters: Mapping[str, str | int] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    json: Mapping[str, object] | None = None
    """Makes it a POST."""


class SearchService(ABC):
    name: ClassVar[str]
    address_setting: ClassVar[str]
    is_scholarly: ClassVar[bool] = False

    def __init__(self, access: SearchAccess) -> None:
        self.access = access

    @property
    @abstractmethod
    def rate(self) -> Rate: ...

    @abstractmethod
    def call(self, words: Words, language: Language) -> HttpCall | None:
        """Builds the request, or returns None when the service can do nothing with these words."""

    @abstractmethod
    def read(self, body: bytes) -> list[SearchResult]:
        """Parses a reply into results, best first. It runs in a thread."""

    def refusal(self, status: int) -> SearchError | None:
        """The error for an HTTP status that has a meaning of its own at this service."""
        return None

    def _contact_header(self) -> dict[str, str]:
        contact = self.access.contact
        return {"User-Agent": f"{USER_AGENT} (mailto:{contact})"} if contact else {}
