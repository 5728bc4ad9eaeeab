"""What searches bring back."""

from dataclasses import dataclass

from bot.core.document import Document
from bot.core.events import Cause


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
