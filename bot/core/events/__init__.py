"""What can happen in a discussion. These classes are the stored format: add fields only with defaults."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from bot.core.events.base import (
    Authored,
    Cause,
    CommonEvent,
    Contributed,
    Ended,
    Member,
    Noticed,
    Opening,
    Paused,
    ReferenceAdded,
    Resumed,
)
from bot.core.events.closing import ClosingEvent
from bot.core.events.inquiry import InquiryEvent
from bot.core.events.participation import ParticipationEvent
from bot.core.events.research import ResearchEvent
from bot.core.events.rounds import (
    Evaluated,
    Framed,
    Measures,
    Opened,
    Ordered,
    Passed,
    Restarted,
    Rested,
    RoundsEvent,
    Searched,
    Spoke,
    ThinkingRequested,
    Verdict,
)

__all__ = [
    "EVENTS",
    "EVENT_VERSION",
    "Authored",
    "Cause",
    "Contributed",
    "Ended",
    "Evaluated",
    "Event",
    "Framed",
    "Measures",
    "Member",
    "Noticed",
    "Opened",
    "Opening",
    "Ordered",
    "Passed",
    "Paused",
    "Record",
    "ReferenceAdded",
    "Restarted",
    "Rested",
    "Resumed",
    "Searched",
    "Spoke",
    "ThinkingRequested",
    "Verdict",
]

EVENT_VERSION = 1
Event = CommonEvent | RoundsEvent | ParticipationEvent | ClosingEvent | InquiryEvent | ResearchEvent
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])


@dataclass(frozen=True, slots=True)
class Record:
    """An event at its place in the log. The first has `seq` 1; `at` is Unix time."""

    seq: int
    at: float
    event: Event
