"""The events that every format has, and how an event gives up members' words."""

from collections.abc import Callable
from typing import Literal, Self

from pydantic import Field

from bot.core.errors import MoothallError
from bot.core.frozen import Frozen
from bot.core.language import Language
from bot.core.sources import Citation

Reword = Callable[[str], str]


class Member(Frozen):
    id: str
    name: str


class Cause(Frozen):
    """An interface string and its values, so that the reason can be told again later."""

    key: str
    values: dict[str, str | int | float] = Field(default_factory=dict)

    @classmethod
    def of(cls, error: MoothallError) -> Self:
        return cls(key=error.key, values=error.values)


class Happening(Frozen):
    """An event with free text must override whichever of these reaches it."""

    def reworded(self, change: Reword) -> Self:
        """With `change` applied to every text in which a model can repeat a member."""
        return self

    def without_topic(self) -> Self:
        """Without the topic, or what was made from it alone."""
        return self

    def cited(self) -> tuple[Citation, ...]:
        return ()

    def draws_on(self) -> tuple[int, ...]:
        """Earlier events whose words its post shows, and which it must be revised with."""
        return ()

    def subject(self) -> str:
        """Words that say what the discussion is about, which nobody's erasure takes out of it."""
        return ""


class Authored(Happening):
    """An event that a person may have caused."""

    author: Member | None = None
    message_id: str = ""
    """The front end's message that it came from, if any. It survives erasure, so nothing is read twice."""

    def words(self) -> str:
        """What the member wrote."""
        return ""

    def erased(self) -> Self:
        """Without its author and their words."""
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

    def without_topic(self) -> Self:
        return self.model_copy(update={"topic": ""})

    def subject(self) -> str:
        return self.topic


class Contributed(Authored):
    kind: Literal["contribution"] = "contribution"
    text: str
    """Empty once erased."""
    link: str = ""
    addressee: str = ""
    """The persona that the member replied to."""
    reply_to: int = 0
    """The event whose post they replied to, if known."""
    from_chair: bool = False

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

    def erased(self) -> Self:
        """An attachment is part of the member's message, unlike a public page."""
        blanks = {"title": "", "text": "", "url": "", "date": ""} if self.message_id else {}
        return self.model_copy(update={"author": None, **blanks})


class Paused(Authored):
    kind: Literal["paused"] = "paused"
    cause: Cause | None = None
    """None when a member asked for it."""


class Resumed(Authored):
    kind: Literal["resumed"] = "resumed"
    rounds: int = 0
    """The new total, in a format that has rounds."""


class WrapUp(Frozen):
    """A recap is to follow."""

    by_model: bool
    """Otherwise nothing more is spent."""
    vote_seconds: int = 0
    """How long it waits for members who have yet to vote again."""


class Ended(Authored):
    kind: Literal["ended"] = "ended"
    cause: Cause | None = None
    unanswered: tuple[int, ...] = ()
    wrap_up: WrapUp | None = None


class Noticed(Happening):
    kind: Literal["notice"] = "notice"
    cause: Cause


CommonEvent = Contributed | ReferenceAdded | Paused | Resumed | Ended | Noticed
