"""What a search asks for, and what searches and news feeds bring back."""

from dataclasses import dataclass

from bot.core.causes import Cause
from bot.core.frozen import Frozen
from bot.core.sources import Document


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    subject: tuple[str, ...] = ()
    """The words that every result must have. There are none when a model wrote the query."""


class Work(Frozen):
    title: str
    authors: tuple[str, ...]
    year: int | None
    doi: str
    """The bare DOI, as in 10.1000/xyz; empty if it has none."""
    url: str
    service: str


@dataclass(frozen=True, slots=True)
class Hit:
    document: Document
    """The page found. Its text is what the service gave (lead, abstract or excerpt); its URL is http(s)."""
    credit: str
    """Where it is from, for members: "Wikipedia (CC BY-SA)", "Khan et al., 2024, via OpenAlex"."""


@dataclass(frozen=True, slots=True)
class Results:
    hits: tuple[Hit, ...]
    failures: tuple[Cause, ...] = ()
    """A cause for each service that failed or was too slow."""


class Headline(Frozen):
    title: str
    summary: str = ""
    url: str = ""
    outlet: str


@dataclass(frozen=True, slots=True)
class Item:
    headline: Headline
    identities: frozenset[str]
    """Keys that identify the item. Two items that share one are the same, whatever their dates."""
    published: float | None = None
    """In seconds since the epoch; None if the feed does not say."""


@dataclass(frozen=True, slots=True)
class News:
    items: tuple[Item, ...]
    """The feeds' items, interleaved: each feed's first, then each feed's second, and so on."""
    silent: tuple[str, ...] = ()
    """The hosts of the feeds that gave nothing."""
