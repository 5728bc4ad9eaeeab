"""What follows the end of a debate: a verdict, a summary, and the recap that shows them."""

from typing import Literal, Self

from pydantic import Field

from bot.core.events.base import Cause, Happening, Reword
from bot.core.events.participation import Side, Stance
from bot.core.frozen import Frozen

Outcome = Literal["for", "against", "too_close", "not_judged"]


class Judged(Happening):
    kind: Literal["verdict"] = "verdict"
    outcome: Outcome
    reason: str = ""
    """The judge's, when a side has won."""
    cause: Cause | None = None
    """Why it was not judged."""

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(update={"reason": change(self.reason)})


class Summarised(Happening):
    kind: Literal["summary"] = "summary"
    agreed: str = ""
    disputed: str = ""
    questions: tuple[str, ...] = ()
    best: dict[Side, int] = Field(default_factory=dict)
    """The event that holds each side's best argument."""
    best_by_model: bool = False
    cause: Cause | None = None
    """Why no model wrote it."""
    links: dict[int, str] = Field(default_factory=dict)
    """The address of each post that the recap points to."""

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(
            update={
                "agreed": change(self.agreed),
                "disputed": change(self.disputed),
                "questions": tuple(map(change, self.questions)),
            }
        )


class Move(Frozen):
    before: Stance
    after: Stance
    count: int


class Tally(Frozen):
    twice: int
    once: int
    moves: tuple[Move, ...] = ()
    """Of those who voted twice, staying put included. Empty when they are too few to stay anonymous."""


class Point(Frozen):
    seq: int
    answer: int | None
    """The statement that took it up."""


class Recapped(Happening):
    """It points into the log, so that an edit or an erasure reaches it too."""

    kind: Literal["recap"] = "recap"
    motion: int
    summary: int
    verdict: int | None
    best: tuple[int, ...]
    rounds: int
    statements: int
    points: tuple[Point, ...]
    sources: dict[int, int]
    """How often each source was cited, by its number."""
    source_events: tuple[int, ...]
    evaluations: tuple[int, ...]
    tally: Tally | None

    def draws_on(self) -> tuple[int, ...]:
        shown = (self.motion, self.summary, self.verdict, *self.best, *(point.seq for point in self.points))
        return (*filter(None, shown), *self.source_events)


ClosingEvent = Judged | Summarised | Recapped
