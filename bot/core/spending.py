"""Caps and server settings, and model calls as the ledger counts them."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field

from bot.core.discussion import Header
from bot.core.frozen import Frozen
from bot.core.language import Language
from bot.core.model import Usage

Count = Annotated[int, Field(ge=0)] | None
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)] | None


class Caps(Frozen):
    """Limits on use; None is no limit. Days are UTC; `day_…` covers all servers and the terminal together."""

    member_debates: Count = None
    """Running debates of one member in a server."""
    member_day_calls: Count = None
    """Calls that one member may cause in a server in a day."""
    server_debates: Count = None
    """Running debates in one server."""
    debate_calls: Count = None
    """Calls in one discussion."""
    debate_cost: Dollars = None
    """Dollars in one discussion."""
    server_day_calls: Count = None
    """Calls of one server in a day."""
    server_day_cost: Dollars = None
    """Dollars of one server in a day."""
    day_calls: Count = None
    """All calls in a day."""
    day_cost: Dollars = None
    """All dollars in a day."""

    def within(self, outer: Self) -> Self:
        """The lower of the two, cap by cap."""
        lower = {
            name: min((cap for cap in (own, getattr(outer, name)) if cap is not None), default=None)
            for name, own in self
        }
        return self.model_copy(update=lower)


DEFAULT_CAPS = Caps(
    member_debates=2,
    member_day_calls=100,
    server_debates=5,
    debate_calls=300,
    debate_cost=0.5,
    server_day_calls=1000,
    server_day_cost=2.0,
    day_calls=5000,
    day_cost=5.0,
)


class ServerSettings(Frozen):
    channels: tuple[str, ...] = ()
    """The IDs of the allowed channels; empty allows every channel."""
    roles: tuple[str, ...] = ()
    """The IDs of the allowed roles; empty allows every member."""
    language: Language | None = None
    pace: Annotated[float, Field(ge=0, le=600)] | None = None
    preset: str = ""
    caps: Caps = Caps()


@dataclass(frozen=True, slots=True)
class Call:
    discussion: str
    """The discussion's ID; empty for a call that belongs to none, such as the doctor's."""
    server: str
    model: str
    purpose: str
    at: float
    estimate: Usage
    """The most that it should use. It stands in the ledger until the call is settled."""
    members: tuple[str, ...] = ()
    """The IDs of the members who caused it."""


@dataclass(frozen=True, slots=True)
class Reservation:
    id: int
    call: Call


@dataclass(frozen=True, slots=True)
class WindowFull:
    """The model's requests for this minute are used up."""

    seconds: float


@dataclass(frozen=True, slots=True)
class Spent:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    """The dollars spent on the calls that have a price."""
    unpriced_calls: int = 0
    estimated_calls: int = 0
    """Calls counted by their estimate: in flight, or cut off before the model reported its usage."""


@dataclass(frozen=True, slots=True)
class Standing:
    """A discussion's use of its model."""

    model: str
    last_minute: int
    """The last minute's requests by every discussion, since they share the limit."""
    per_minute: int
    spent: Spent


@dataclass(frozen=True, slots=True)
class UsageReport:
    days: list[tuple[str, Spent]]
    discussions: list[tuple[str, Spent]]
    headers: dict[str, Header]
    """The headers of the discussions whose titles may be shown."""
