"""The operator's choices about search, as plain values."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class SearchAccess:
    """A blank address stands for the service's public one."""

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
