"""What an experiment's file asks for."""

from dataclasses import dataclass
from pathlib import Path

from bot.core.language import Language

MAX_CONDITIONS = 24
MAX_REPEATS = 100
MAX_COMMENTS = 10
MAX_NAME = 60
MAX_TITLE = 200
FEWEST_RUNS = 5
"""With fewer, the spread between runs is too poorly known for the report to call a difference."""


@dataclass(frozen=True, slots=True)
class Condition:
    name: str
    topic: str
    reference: tuple[str, ...] = ()
    comments: tuple[str, ...] = ()
    comments_after: int = 1
    """The round that they follow; 0 puts them before the first."""
    thinking: bool = False
    rounds: int | None = None
    preset: str = ""
    model: str = ""
    search: bool = False


@dataclass(frozen=True, slots=True)
class Design:
    title: str
    language: Language
    conditions: tuple[Condition, ...]
    """The others are compared with the first."""
    folder: Path
    """Where its references are looked for."""
    repeats: int = FEWEST_RUNS
    judge: str = ""

    def order(self) -> list[tuple[str, int]]:
        """Every condition once, then again: it is balanced wherever it stops, and each goes first in turn."""
        names = [condition.name for condition in self.conditions]
        return [
            (names[(block + place) % len(names)], block + 1)
            for block in range(self.repeats)
            for place in range(len(names))
        ]
