"""Scholarly works, as their catalogues describe them."""

from bot.core.frozen import Frozen


class Work(Frozen):
    title: str
    authors: tuple[str, ...]
    year: int | None
    doi: str
    """Bare, as in 10.1000/xyz; empty if it has none."""
    url: str
    service: str
