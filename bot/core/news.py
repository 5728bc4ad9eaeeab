"""What news feeds offer."""

from dataclasses import dataclass

from bot.core.frozen import Frozen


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
