"""What members do in a debate besides commenting: they vote, and they take sides."""

from typing import Literal, Self

from bot.core.events.base import Authored, Happening

Side = Literal["for", "against"]
Stance = Literal["agree", "disagree", "unsure"]
Ballot = Literal["first", "second"]
SIDES: tuple[Side, ...] = ("for", "against")
STANCES: tuple[Stance, ...] = ("agree", "disagree", "unsure")
MAX_TURN_MINUTES = 60


class Voted(Authored):
    """It has no post and no JSON line: only a recap's counts ever leave the store."""

    kind: Literal["vote"] = "vote"
    ballot: Ballot
    stance: Stance | None
    """None once erased."""

    def erased(self) -> Self:
        return self.model_copy(update={"author": None, "stance": None})


class SideTaken(Authored):
    kind: Literal["side_taken"] = "side_taken"
    side: Side | None
    """None gives it up."""
    turn_seconds: int


class FloorGiven(Happening):
    """The debate waits for the members who stand in for this speaker."""

    kind: Literal["floor_given"] = "floor_given"
    speaker: str
    round: int
    seconds: int
    team: tuple[int, ...]
    """The events by which they took the side."""

    def draws_on(self) -> tuple[int, ...]:
        return self.team


class FloorClosed(Happening):
    kind: Literal["floor_closed"] = "floor_closed"
    speaker: str
    round: int
    parts: tuple[int, ...]
    """The contributions that make up the turn. With none, the agent takes it."""
    rival: str = ""
    """The agent that rebuts them."""
    forfeited: bool = False
    """The side goes back to its agent for good."""


ParticipationEvent = Voted | SideTaken | FloorGiven | FloorClosed
