"""A server's weekly debate, as it is stored."""

from hashlib import sha256
from typing import Annotated, Literal

from pydantic import Field

from bot.core.causes import Cause
from bot.core.frozen import Frozen
from bot.core.language import Language
from bot.evidence.folding import skeleton

MOTIONS_A_WEEK = 3
MAX_MOTION = 200
MAX_MOTIONS = 200
MAX_VOTE_HOURS = 144
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Timing(Frozen):
    """When the debate starts, on the zone's wall clock."""

    day: Annotated[int, Field(ge=0, le=6)]
    """Monday is 0."""
    minute: Annotated[int, Field(ge=0, lt=24 * 60)]
    zone: str
    vote_hours: Annotated[int, Field(ge=1, le=MAX_VOTE_HOURS)] = 24


class Motion(Frozen):
    text: str
    url: str = ""
    outlet: str = ""


class Ballot(Frozen):
    """One week's vote, from the drawing of its motions until its result has been shown."""

    id: str
    """Also the ID of its debate, which therefore cannot be started twice."""
    week: str
    channel: str
    language: Language
    motions: tuple[Motion, ...]
    notes: tuple[Cause, ...] = ()
    """Why the motions are not all from where the organiser would expect."""
    closes_at: float
    message: str = ""
    tally: tuple[int, ...] | None = None
    """None until the votes are counted."""
    thread: str = ""
    failure: Cause | None = None
    """Why it was called off, or its winner could not be debated."""
    sent_after: str | None = None
    """Set while a post may or may not have arrived: the channel's last message before it."""

    @property
    def is_open(self) -> bool:
        return self.tally is None and self.failure is None

    @property
    def winner(self) -> Motion | None:
        """The motion with the most votes. Of those that tie, it is the first listed."""
        return self.motions[self.tally.index(max(self.tally))] if self.tally and any(self.tally) else None


class Notice(Frozen):
    """Something that the server has yet to be told."""

    id: str
    cause: Cause
    motion: str = ""
    """The winner that could not be debated. Without one, the notice is of a pause."""
    sent_after: str | None = None


class Schedule(Frozen):
    status: Literal["on", "paused", "off"] = "off"
    cause: Cause | None = None
    """Why it is paused."""
    channel: str = ""
    timing: Timing | None = None
    locale: Language = "en"
    """For a server whose settings name no language."""
    since: float = 0
    """When it was last set or resumed. No earlier debate is owed."""
    weeks: tuple[str, ...] = ()
    """The latest ISO weeks dealt with. A high-water mark would stick if the clock once ran ahead."""
    unanswered: int = 0
    motions: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()
    """Digests of the motions and stories that have been offered, the latest last."""
    from_readings: bool = False
    """Motions come from the channel's newest reading, and not from the news."""
    ballot: Ballot | None = None
    notice: Notice | None = None


def digest_of(motion: str) -> str:
    """Identifies a motion, whatever its case, width and punctuation."""
    return sha256((skeleton(motion) or motion).encode(errors="replace")).hexdigest()[:12]
