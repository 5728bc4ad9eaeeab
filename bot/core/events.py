"""The events that any format can log, and how an event gives up members' words.

These classes are the stored format: add fields only with defaults.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import ClassVar, Literal, Self

from bot.core.causes import Cause
from bot.core.frozen import Frozen
from bot.core.language import Language
from bot.core.sources import Citation, Document, GroundedBy, Pages

Reword = Callable[[str], str]
Intent = Literal["point", "chat", "aside"]
"""A point is owed an answer, members' chat is only context, and an aside is small talk."""
EVENT_VERSION = 1


class Member(Frozen):
    id: str
    name: str


class Event(Frozen):
    """Something that happened in a discussion.

    Each of its text fields is either changed by one of the erasing methods or listed in `kept`.
    """

    kind: str
    kept: ClassVar[tuple[str, ...]] = ()
    """Fields that erasure leaves: IDs, settings and others' public text. A subclass adds to its bases'."""
    paced: ClassVar[bool] = False
    """Whether the event is held back while members are still reading the post before it."""
    hands_over: ClassVar[bool] = False
    """Whether the discussion waits for people after this event."""

    def reworded(self, change: Reword) -> Self:
        """A copy with `change` applied to every text in which a model can repeat a member."""
        return self

    def without_topic(self) -> Self:
        """A copy without the topic, or what was made from it alone."""
        return self

    def unshared(self) -> Self:
        """Returns a copy without what other discussions in the channel draw on."""
        return self

    def cited(self) -> tuple[Citation, ...]:
        return ()

    def draws_on(self) -> tuple[int, ...]:
        """Earlier events whose words its post shows, and which it must be revised with."""
        return ()

    def subject(self) -> str:
        """Words that say what the discussion is about, which nobody's erasure takes out of it."""
        return ""


class Authored(Event):
    """An event that a person may have caused."""

    author: Member | None = None
    message_id: str = ""
    """The front end's message that it came from, if any. It survives erasure, so nothing is read twice."""
    kept: ClassVar[tuple[str, ...]] = ("message_id",)

    def words(self) -> str:
        """What the member wrote."""
        return ""

    def erased(self) -> Self:
        """A copy without its author and their words."""
        return self.model_copy(update={"author": None})


class Opening(Authored):
    """The first event. Each format adds its own copy of the cast and rules, without secrets."""

    format: str
    topic: str
    language: Language
    recipients: tuple[str, ...] = ()
    """Who receives members' text; empty when it stays on the operator's machine."""
    small_model: bool = False
    search: tuple[str, ...] = ()
    """The services that may be searched; empty when it keeps to the members' readings."""
    kept: ClassVar[tuple[str, ...]] = ("format", "recipients", "search")

    def without_topic(self) -> Self:
        return self.model_copy(update={"topic": ""})

    def subject(self) -> str:
        return self.topic


class Contributed(Authored):
    kind: Literal["contribution"] = "contribution"
    text: str
    """The member's words; empty once erased."""
    link: str = ""
    addressee: str = ""
    """The persona that the member replied to."""
    reply_to: int = 0
    """The event whose post they replied to, if known."""
    from_chair: bool = False
    audience: Literal["agents", "anyone", "members"] = "agents"
    """Whom the front end knows it to be for. A command or a terminal's line is for the agents."""
    intent: Intent = "point"
    awaits_file: bool = False
    """It came with a file that was still being read, and its answer may wait a little for that."""
    edited_after: int = 0
    """The log's length when its words were last changed; 0 if they never were."""
    kept = ("addressee",)

    def words(self) -> str:
        return self.text

    def erased(self) -> Self:
        return self.model_copy(update={"author": None, "text": "", "link": ""})


class ReferenceAdded(Authored):
    kind: Literal["reference"] = "reference"
    title: str
    text: str
    url: str = ""
    date: str = ""
    pages: Pages = Pages()
    warnings: tuple[Cause, ...] = ()
    from_channel: bool = False
    """It is one of the channel's readings. Its author is whoever may erase it, and has no name."""
    uploaded: bool = False
    """It is a member's own file, though it came in no message."""
    kept: ClassVar[tuple[str, ...]] = ("warnings",)

    @classmethod
    def of(cls, document: Document, by: Member | None, message_id: str = "") -> Self:
        return cls(author=by, message_id=message_id, uploaded=not document.url, **asdict(document))

    def document(self) -> Document:
        return Document(self.title, self.text, self.url, self.date, self.pages, self.warnings)

    def erased(self) -> Self:
        """A copy without its author. An attachment is part of their message, so it goes too; a page stays."""
        blanks = asdict(Document("", "")) if self.message_id or self.uploaded else {}
        return self.model_copy(update={"author": None, **blanks})


class Paused(Authored):
    kind: Literal["paused"] = "paused"
    cause: Cause | None = None
    """Why it was paused; None when a member asked for it."""
    hands_over = True
    kept = ("cause",)


class Resumed(Authored):
    kind: Literal["resumed"] = "resumed"
    rounds: int = 0
    """The new total of rounds, in a format that has them."""


class WrapUp(Frozen):
    """The plan for the recap that follows a discussion's end."""

    by_model: bool
    """Whether a model writes the recap. Otherwise nothing more is spent."""
    vote_seconds: int = 0
    """How long the recap waits for members who have yet to vote again."""


class Ended(Authored):
    kind: Literal["ended"] = "ended"
    cause: Cause | None = None
    unanswered: tuple[int, ...] = ()
    wrap_up: WrapUp | None = None
    kept = ("cause",)

    def draws_on(self) -> tuple[int, ...]:
        return self.unanswered


class Noticed(Event):
    kind: Literal["notice"] = "notice"
    cause: Cause
    kept = ("cause",)


class Restarted(Authored):
    """The chair starts afresh in the same place."""

    kind: Literal["restarted"] = "restarted"
    topic: str
    """The new topic; empty while the chair has yet to give one, and once erased."""

    def words(self) -> str:
        return self.topic

    def erased(self) -> Self:
        return self.model_copy(update={"author": None, "topic": ""})


class Statement(Event):
    """What an agent said in its turn."""

    kind: Literal["statement"] = "statement"
    speaker: str
    round: int
    """The round's number; 0 for an answer out of turn."""
    text: str
    """The agent's words, with the marks that code put after its quotations."""
    citations: tuple[Citation, ...] = ()
    searched: bool = False
    grounded_by: GroundedBy | None = None
    reasons: str = ""
    answers: tuple[int, ...] = ()
    """The contributions that it takes up. One made during the model call is not among them."""
    seen: int
    """The last event that the model could have seen."""
    invites: bool = False
    paced = True
    kept = ("speaker", "grounded_by.links")

    def draws_on(self) -> tuple[int, ...]:
        return self.answers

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


class Passed(Event):
    """A turn that produced nothing fit to show."""

    kind: Literal["passed"] = "passed"
    speaker: str
    round: int
    cause: Cause
    answers: tuple[int, ...] = ()
    """The contributions that went unanswered with it."""
    kept = ("speaker", "cause")

    def draws_on(self) -> tuple[int, ...]:
        return self.answers


class Rested(Event):
    """The rounds that were asked for are over."""

    kind: Literal["rested"] = "rested"
    rounds: int
    hands_over = True


COMMON_EVENTS = (
    Contributed,
    ReferenceAdded,
    Paused,
    Resumed,
    Ended,
    Noticed,
    Restarted,
    Statement,
    Passed,
    Rested,
)


@dataclass(frozen=True, slots=True)
class Record:
    """An event at its place in the log. The first has `seq` 1; `at` is Unix time."""

    seq: int
    at: float
    event: Event
