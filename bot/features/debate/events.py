"""A debate's own events. They are the stored format: add fields only with defaults."""

from typing import Literal, Self

from pydantic import Field

from bot.core.cast import Level, Preset
from bot.core.causes import Cause
from bot.core.echoes import GAP
from bot.core.events import Authored, Event, Opening, Reword
from bot.core.frozen import Frozen
from bot.core.sources import Citation, Source

Verdict = Literal["good", "needs_improvement", "not_scored", "judge_unreliable"]
Side = Literal["for", "against"]
Stance = Literal["agree", "disagree", "unsure"]
VoteRound = Literal["first", "second"]
SIDES: tuple[Side, ...] = ("for", "against")
STANCES: tuple[Stance, ...] = ("agree", "disagree", "unsure")
MAX_TURN_MINUTES = 60
VerdictOutcome = Literal["for", "against", "too_close", "not_judged"]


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
    """The models' names by persona, for the introduction."""
    grounded: bool = False
    """Whether a searching turn is one call that Google grounds."""
    origin: Origin | None = None
    votes: bool = False
    level: Level = "general"
    checks_members: bool = False
    """Members' quotations are checked. In a debate from before that was done, they stay as they are."""
    weak_language: bool = False
    """Whether some speaker's model was not trained for this language."""
    kept = ("preset", "models", "origin")

    def subject(self) -> str:
        return " ".join((self.topic, *(persona.name for persona in self.preset.cast)))


class Ordered(Authored):
    kind: Literal["order"] = "order"
    text: str
    """The order's words; empty once erased."""
    starts_round: bool = False

    def words(self) -> str:
        return self.text

    def erased(self) -> Self:
        return self.model_copy(update={"author": None, "text": ""})


class Framed(Event):
    kind: Literal["motion"] = "motion"
    motion: str
    position_for: str
    position_against: str
    academic: bool = False
    """Whether the motion asks what is true, and not what to do."""
    earlier_debates: int = 0
    """How many of the channel's earlier debates the speakers are told of."""
    channel_readings: tuple[int, ...] = ()
    """The events that brought the channel's readings, which its card lists."""
    reading_tokens: int | None = None
    """How much of the readings every speaker can be given, if known."""

    def without_topic(self) -> Self:
        return self.model_copy(update=dict.fromkeys(("motion", "position_for", "position_against"), GAP))

    def draws_on(self) -> tuple[int, ...]:
        return self.channel_readings

    def subject(self) -> str:
        return f"{self.motion} {self.position_for} {self.position_against}"


class Searched(Event):
    kind: Literal["search"] = "search"
    speaker: str
    round: int
    query: str
    sources: tuple[Source, ...] = ()
    failures: tuple[Cause, ...] = ()
    kept = ("speaker", "sources", "failures")

    def without_topic(self) -> Self:
        return self.model_copy(update={"query": ""})


class Measures(Frozen):
    repetition: float
    points: int
    points_answered: int


class Evaluated(Event):
    kind: Literal["evaluation"] = "evaluation"
    first_round: int
    last_round: int
    verdict: Verdict
    scores: dict[str, int] = Field(default_factory=dict)
    strength: str = ""
    problem: str = ""
    measures: Measures
    paced = True

    @property
    def total(self) -> int | None:
        return sum(self.scores.values()) if self.scores else None

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(update={"strength": change(self.strength), "problem": change(self.problem)})


class ThinkingRequested(Authored):
    kind: Literal["thinking"] = "thinking"
    round: int


class Voted(Authored):
    """A member's vote. It has no post and no JSON line: only a recap's counts ever leave the store."""

    kind: Literal["vote"] = "vote"
    ballot: VoteRound
    stance: Stance | None
    """How they voted; None once erased."""

    def erased(self) -> Self:
        return self.model_copy(update={"author": None, "stance": None})


class SideTaken(Authored):
    kind: Literal["side_taken"] = "side_taken"
    side: Side | None
    """The side that the member takes; None gives theirs up."""
    turn_seconds: int


class FloorGiven(Event):
    """The debate waits for the members who stand in for this speaker."""

    kind: Literal["floor_given"] = "floor_given"
    speaker: str
    round: int
    seconds: int
    team: tuple[int, ...]
    """The events by which those members took the side."""
    kept = ("speaker",)

    def draws_on(self) -> tuple[int, ...]:
        return self.team


class FloorClosed(Event):
    kind: Literal["floor_closed"] = "floor_closed"
    speaker: str
    round: int
    parts: tuple[int, ...]
    """The contributions that make up the turn. With none, the agent takes it."""
    rival: str = ""
    """The agent that rebuts them."""
    forfeited: bool = False
    """Whether the side goes back to its agent for good."""
    kept = ("speaker", "rival")


class TimeWarned(Event):
    """A side is told that its turn has a minute left."""

    kind: Literal["time_warned"] = "time_warned"
    side: Side


class QuotationsChecked(Authored):
    """A member's message as code marked it. It has that message's author and ID, and is erased with it."""

    kind: Literal["quotations_checked"] = "quotations_checked"
    point: int
    text: str
    citations: tuple[Citation, ...] = ()
    """For a quotation that was not found, `context` is the reading's nearest sentence."""
    has_note: bool = False
    """A quotation was wrong, so the thread is told."""

    def erased(self) -> Self:
        return self.model_copy(update={"author": None, "text": "", "citations": ()})

    def reworded(self, change: Reword) -> Self:
        citations = tuple(
            each.model_copy(update={"context": change(each.context)}) for each in self.citations
        )
        return self.model_copy(update={"citations": citations})

    def cited(self) -> tuple[Citation, ...]:
        return self.citations


class LeftOver(Event):
    """Points to the room that had waited too long, and will not be taken up."""

    kind: Literal["left_over"] = "left_over"
    points: tuple[int, ...]

    def draws_on(self) -> tuple[int, ...]:
        return self.points


class Judged(Event):
    kind: Literal["verdict"] = "verdict"
    outcome: VerdictOutcome
    reason: str = ""
    """The judge's reason, when a side has won."""
    cause: Cause | None = None
    """Why it was not judged."""
    kept = ("cause",)

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(update={"reason": change(self.reason)})


class Notes(Frozen):
    """What later debates in the channel may know of this one. It holds no member's words or name."""

    motion: str
    arguments: tuple[str, ...] = ()
    disputed: str = ""
    questions: tuple[str, ...] = ()


class Summarised(Event):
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
    notes: Notes | None = None
    kept = ("cause", "links")

    def without_topic(self) -> Self:
        return self.model_copy(update={"notes": None})

    def unshared(self) -> Self:
        return self.without_topic()

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(
            update={
                "agreed": change(self.agreed),
                "disputed": change(self.disputed),
                "questions": tuple(map(change, self.questions)),
                "notes": self.notes
                and Notes(
                    motion=self.notes.motion,
                    arguments=tuple(map(change, self.notes.arguments)),
                    disputed=change(self.notes.disputed),
                    questions=tuple(map(change, self.notes.questions)),
                ),
            }
        )


class VoteShift(Frozen):
    before: Stance
    after: Stance
    count: int


class Tally(Frozen):
    twice: int
    once: int
    moves: tuple[VoteShift, ...] = ()
    """How those who voted twice moved or stayed put. Empty when they are too few to stay anonymous."""


class Point(Frozen):
    seq: int
    answer: int | None
    """The statement that took it up."""


class Recapped(Event):
    """A debate's recap. It points into the log, so that an edit or an erasure reaches it too."""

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


EVENTS = (
    *(Opened, Ordered, Framed, Searched, Evaluated, ThinkingRequested),
    *(Voted, SideTaken, FloorGiven, FloorClosed, Judged, Summarised, Recapped),
    *(TimeWarned, QuotationsChecked, LeftOver),
)
