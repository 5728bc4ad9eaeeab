"""Which members have taken a side in place of its agent, and the turn that they are taking."""

from dataclasses import dataclass, field

from bot.core.events import Member, Spoke
from bot.core.events.participation import SIDES, FloorGiven, Side, SideTaken


class Pleaded(Spoke):
    """A member's part of a turn, among the agents' statements. It is never stored."""

    name: str


@dataclass(slots=True)
class Team:
    members: dict[str, int] = field(default_factory=dict)
    """By a member's ID, the event by which they joined."""
    turn_seconds: int = 0
    missed: int = 0
    """Turns in a row."""


@dataclass(slots=True)
class Floor:
    given: FloorGiven
    side: Side
    since: float
    parts: dict[int, str] = field(default_factory=dict)
    """Each contribution so far, with its author's ID."""


class Teams(dict[Side, Team]):
    def __init__(self) -> None:
        super().__init__({side: Team() for side in SIDES})

    def side_of(self, member: Member | None) -> Side | None:
        return next((side for side, team in self.items() if member and member.id in team.members), None)

    def take(self, seq: int, taken: SideTaken) -> None:
        if taken.author is None:
            return
        for team in self.values():
            team.members.pop(taken.author.id, None)
        if taken.side:
            team = self[taken.side]
            team.members[taken.author.id] = seq
            team.turn_seconds, team.missed = taken.turn_seconds, 0
