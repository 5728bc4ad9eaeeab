"""The events of the `rounds` format."""

from typing import Literal, Self

from pydantic import Field

from bot.core.cast import Level, Preset
from bot.core.echoes import GAP
from bot.core.events.base import Authored, Cause, Happening, Opening, Reword
from bot.core.frozen import Frozen
from bot.core.sources import Citation, GroundedBy, Source

Verdict = Literal["good", "needs_improvement", "not_scored", "judge_unreliable"]


class Origin(Frozen):
    """The inquiry's question that a debate was opened on."""

    discussion: str
    node: int
    link: str = ""


class Opened(Opening):
    kind: Literal["opened"] = "opened"
    format: Literal["rounds"] = "rounds"
    preset: Preset
    rounds: int
    history_depth: int
    models: dict[str, str] = Field(default_factory=dict)
    """By persona, for the introduction."""
    grounded: bool = False
    """A searching turn is one call that Google grounds."""
    origin: Origin | None = None
    votes: bool = False
    level: Level = "general"
    weak_language: bool = False
    """A speaker's model was not trained for this language."""

    def subject(self) -> str:
        return " ".join((self.topic, *(persona.name for persona in self.preset.cast)))


class Restarted(Authored):
    """The chair starts afresh in the same place."""

    kind: Literal["restarted"] = "restarted"
    topic: str
    """Empty while the chair has yet to give one, and once erased."""

    def words(self) -> str:
        return self.topic

    def erased(self) -> Self:
        return self.model_copy(update={"author": None, "topic": ""})


class Ordered(Authored):
    kind: Literal["order"] = "order"
    text: str
    """Empty once erased."""
    starts_round: bool = False

    def words(self) -> str:
        return self.text

    def erased(self) -> Self:
        return self.model_copy(update={"author": None, "text": ""})


class Framed(Happening):
    kind: Literal["motion"] = "motion"
    motion: str
    position_for: str
    position_against: str
    academic: bool = False
    """It asks what is true, and not what to do."""
    reading_tokens: int | None = None
    """How much of the readings every speaker can be given, if known."""

    def without_topic(self) -> Self:
        return self.model_copy(update=dict.fromkeys(("motion", "position_for", "position_against"), GAP))

    def subject(self) -> str:
        return f"{self.motion} {self.position_for} {self.position_against}"


class Searched(Happening):
    kind: Literal["search"] = "search"
    speaker: str
    round: int
    query: str
    sources: tuple[Source, ...] = ()
    failures: tuple[Cause, ...] = ()

    def without_topic(self) -> Self:
        return self.model_copy(update={"query": ""})


class Spoke(Happening):
    kind: Literal["statement"] = "statement"
    speaker: str
    round: int
    """0 for an answer out of turn."""
    text: str
    """With the marks that code put after its quotations."""
    citations: tuple[Citation, ...] = ()
    searched: bool = False
    grounded_by: GroundedBy | None = None
    reasons: str = ""
    answers: tuple[int, ...] = ()
    """The contributions that it takes up. One made during the model call is not among them."""
    seen: int
    """The last event that the model could have seen."""
    invites: bool = False

    def cited(self) -> tuple[Citation, ...]:
        return self.citations

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(
            update={
                "text": change(self.text),
                "reasons": change(self.reasons),
                "citations": tuple(citation.reworded(change) for citation in self.citations),
                "grounded_by": self.grounded_by and self.grounded_by.reworded(change),
            }
        )


class Passed(Happening):
    """A turn that produced nothing fit to show."""

    kind: Literal["passed"] = "passed"
    speaker: str
    round: int
    cause: Cause
    answers: tuple[int, ...] = ()
    """The contributions that went unanswered with it."""


class Measures(Frozen):
    repetition: float
    points: int
    points_answered: int


class Evaluated(Happening):
    kind: Literal["evaluation"] = "evaluation"
    first_round: int
    last_round: int
    verdict: Verdict
    scores: dict[str, int] = Field(default_factory=dict)
    strength: str = ""
    problem: str = ""
    measures: Measures

    @property
    def total(self) -> int | None:
        return sum(self.scores.values()) if self.scores else None

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(update={"strength": change(self.strength), "problem": change(self.problem)})


class ThinkingRequested(Authored):
    kind: Literal["thinking"] = "thinking"
    round: int


class Rested(Happening):
    kind: Literal["rested"] = "rested"
    rounds: int


RoundsEvent = (
    Opened | Restarted | Ordered | Framed | Searched | Spoke | Passed | Evaluated | ThinkingRequested | Rested
)
