"""What the readings say to a claim or a question."""

from dataclasses import dataclass
from typing import Literal

from bot.core.sources import Citation


@dataclass(frozen=True, slots=True)
class ClaimCheck:
    result: Literal["supported", "contradicted", "unclear"]
    passage: Citation | None = None
    """The passage that the model pointed to, as `context`. Only an unclear result can lack one."""


@dataclass(frozen=True, slots=True)
class Answer:
    text: str = ""
    """The answer with code's marks; empty when the readings do not cover the question."""
    citations: tuple[Citation, ...] = ()
