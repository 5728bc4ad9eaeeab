"""What a stand-in can be told to do with a request. A plain string is short for `Say(text)`."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Say:
    text: str | tuple[str, ...]
    """A tuple gives the streamed pieces exactly; a string is streamed word by word."""
    reasoning: str = ""
    """Sent in the provider's own field for it."""
    truncated: bool = False
    usage: bool = True
    cached: int = 0
    """How many of the prompt's tokens are reported as read from a cache."""
    delay: float = 0
    """Seconds before the first byte."""
    gap: float = 0
    """Seconds between streamed pieces."""

    @property
    def pieces(self):
        return re.findall(r"\s*\S+|\s+", self.text) if isinstance(self.text, str) else list(self.text)


@dataclass(frozen=True, init=False)
class Grounded(Say):
    """Gemini searches, if the request lets it. `links` are pairs of title and address."""

    links: tuple[tuple[str, str], ...] = ()
    queries: tuple[str, ...] = ()

    def __init__(self, text, links=(), queries=("a query",), **options):
        super().__init__(text, **options)
        object.__setattr__(self, "links", tuple(links))
        object.__setattr__(self, "queries", tuple(queries))


@dataclass(frozen=True)
class Cut(Say):
    """The reply breaks off after `text`."""

    text: str | tuple[str, ...] = "The reply breaks"
    how: str = "drop"
    """One of "drop" (the connection), "end" (without a finish reason) and "error" (in the stream)."""


@dataclass(frozen=True)
class Blocked(Say):
    """The content filter ends the reply after `text`."""

    text: str | tuple[str, ...] = ""


@dataclass(frozen=True)
class Hang(Say):
    """Nothing follows `text` until the client leaves."""

    text: str | tuple[str, ...] = ""


@dataclass(frozen=True)
class Endless:
    """A response that repeats `piece` until the client leaves."""

    piece: str
    content_type: str = "text/event-stream"
    status: int = 200


@dataclass(frozen=True)
class Refuse:
    """An error in the provider's own words: bad_key, unknown_model, minute_quota, day_quota, overloaded,
    too_long or rejected. A `Fault` of one of these names will do. Gemini also has cannot_ground."""

    fault: str
    retry_after: float | None = None


@dataclass(frozen=True)
class Raw:
    """Exactly this response: a recording, or any status. A dictionary is sent as JSON."""

    status: int
    body: dict | str | bytes = ""
    content_type: str = "application/json"
    headers: dict = field(default_factory=dict)
