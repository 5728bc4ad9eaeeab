"""What searches and news feeds bring back."""

from dataclasses import dataclass

from bot.core.events import Cause
from bot.core.frozen import Frozen
from bot.core.sources import Document


class Work(Frozen):
    title: str
    authors: tuple[str, ...]
    year: int | None
    doi: str
    """Bare, as in 10.1000/xyz; empty if it has none."""
    url: str
    service: str


@dataclass(frozen=True, slots=True)
class Hit:
    document: Document
    """Its text is what the service gave (a lead section, an abstract, an excerpt); its URL is http(s)."""
    credit: str
    """Where it is from, for members: "Wikipedia (CC BY-SA)", "Khan et al., 2024, via OpenAlex"."""


@dataclass(frozen=True, slots=True)
class Results:
    hits: tuple[Hit, ...]
    failures: tuple[Cause, ...] = ()
    """One for each service that failed or was too slow."""


class Headline(Frozen):
    title: str
    summary: str = ""
    url: str = ""
    outlet: str


@dataclass(frozen=True, slots=True)
class Item:
    headline: Headline
    identities: frozenset[str]
    """Two items that share one are the same, whatever their dates."""


@dataclass(frozen=True, slots=True)
class News:
    items: tuple[Item, ...]
    """Each feed's first, then each feed's second, and so on."""
    silent: tuple[str, ...] = ()
    """The hosts of the feeds that gave nothing."""
