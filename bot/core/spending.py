"""Model calls, as the ledger counts them."""

from dataclasses import dataclass

from bot.core.discussion import Header
from bot.core.model import Usage


@dataclass(frozen=True, slots=True)
class Call:
    discussion: str
    """Empty for a call that belongs to none, such as the doctor's."""
    server: str
    model: str
    purpose: str
    at: float
    estimate: Usage
    """The most that it should use. It stands in the ledger until the call is settled."""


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
    """Of the calls that have a price."""
    unpriced_calls: int = 0
    estimated_calls: int = 0
    """In flight, or cut off before the model reported its usage."""


@dataclass(frozen=True, slots=True)
class Standing:
    """A discussion's use of its model."""

    model: str
    last_minute: int
    """Requests by every discussion, since they share the limit."""
    per_minute: int
    spent: Spent


@dataclass(frozen=True, slots=True)
class UsageReport:
    days: list[tuple[str, Spent]]
    discussions: list[tuple[str, Spent]]
    headers: dict[str, Header]
    """Of the discussions whose titles may be shown."""
