"""What can happen in a discussion. These classes are the stored format: add fields only with defaults."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter

from bot.core.cast import Preset
from bot.core.errors import MoothallError
from bot.core.frozen import Frozen
from bot.core.language import Language
from bot.core.sources import Citation, GroundedBy, Source

EVENT_VERSION = 1


class Member(Frozen):
    id: str
    name: str


class Authored(Frozen):
    """An event that a person may have caused. Erasure sets `author` to None."""

    author: Member | None = None
    message_id: str = ""
    """The front end's message that it came from, if any. It survives erasure, so nothing is read twice."""


class Cause(Frozen):
    """An interface string and its values, so that the reason can be told again later."""

    key: str
    values: dict[str, str | int | float] = Field(default_factory=dict)

    @classmethod
    def of(cls, error: MoothallError) -> Self:
        return cls(key=error.key, values=error.values)


class Opened(Authored):
    kind: Literal["opened"] = "opened"
    format: Literal["rounds"] = "rounds"
    topic: str
    language: Language
    preset: Preset
    rounds: int
    history_depth: int
    recipients: tuple[str, ...] = ()
    """Who receives members' text; empty when it stays on the operator's machine."""
    small_model: bool = False
    models: dict[str, str] = Field(default_factory=dict)
    """By persona, for the introduction."""
    search: tuple[str, ...] = ()
    """The services that may be searched; empty when the debate keeps to the members' readings."""
    grounded: bool = False
    """A searching turn is one call that Google grounds."""


class Restarted(Authored):
    """The chair starts afresh in the same place."""

    kind: Literal["restarted"] = "restarted"
    topic: str
    """Empty while the chair has yet to give one, and once erased."""


class Ordered(Authored):
    kind: Literal["order"] = "order"
    text: str
    """Empty once erased."""


class Framed(Frozen):
    kind: Literal["motion"] = "motion"
    motion: str
    position_for: str
    position_against: str


class Contributed(Authored):
    kind: Literal["contribution"] = "contribution"
    text: str
    """Empty once erased."""
    link: str = ""
    addressee: str = ""
    """The persona that the member replied to."""
    from_chair: bool = False


class ReferenceAdded(Authored):
    kind: Literal["reference"] = "reference"
    title: str
    text: str
    url: str = ""


class Searched(Frozen):
    kind: Literal["search"] = "search"
    speaker: str
    round: int
    query: str
    sources: tuple[Source, ...] = ()
    failures: tuple[Cause, ...] = ()


class Spoke(Frozen):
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


class Passed(Frozen):
    """A turn that produced nothing fit to show."""

    kind: Literal["passed"] = "passed"
    speaker: str
    round: int
    cause: Cause
    answers: tuple[int, ...] = ()
    """The contributions that went unanswered with it."""


Verdict = Literal["good", "needs_improvement", "not_scored", "judge_unreliable"]


class Measures(Frozen):
    repetition: float
    points: int
    points_answered: int


class Evaluated(Frozen):
    kind: Literal["evaluation"] = "evaluation"
    first_round: int
    last_round: int
    verdict: Verdict
    scores: dict[str, int] = Field(default_factory=dict)
    problem: str = ""
    measures: Measures

    @property
    def total(self) -> int | None:
        return sum(self.scores.values()) if self.scores else None


class ThinkingRequested(Authored):
    kind: Literal["thinking"] = "thinking"
    round: int


class Paused(Authored):
    kind: Literal["paused"] = "paused"
    cause: Cause | None = None
    """None when a member asked for it."""


class Resumed(Authored):
    kind: Literal["resumed"] = "resumed"
    rounds: int
    """The new total."""


class Rested(Frozen):
    kind: Literal["rested"] = "rested"
    rounds: int


class Ended(Authored):
    kind: Literal["ended"] = "ended"
    cause: Cause | None = None
    unanswered: tuple[int, ...] = ()


class Noticed(Frozen):
    kind: Literal["notice"] = "notice"
    cause: Cause


Event = (
    Opened
    | Restarted
    | Ordered
    | Framed
    | Searched
    | Contributed
    | ReferenceAdded
    | Spoke
    | Passed
    | Evaluated
    | ThinkingRequested
    | Paused
    | Resumed
    | Rested
    | Ended
    | Noticed
)
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])


@dataclass(frozen=True, slots=True)
class Record:
    """An event at its place in the log. The first has `seq` 1; `at` is Unix time."""

    seq: int
    at: float
    event: Event
