"""Which members have taken a side, and how they have voted."""

from collections import Counter
from dataclasses import dataclass, field

from bot.core.errors import MoothallError
from bot.core.events import Member, Statement
from bot.features.debate.events import (
    SIDES,
    STANCES,
    FloorGiven,
    Side,
    SideTaken,
    Stance,
    Tally,
    Voted,
    VoteRound,
    VoteShift,
)

FEWEST_SHOWN = 5


class MemberStatement(Statement):
    """A member's part of a turn, among the agents' statements. It is never stored."""

    name: str


@dataclass(slots=True)
class Team:
    members: dict[str, int] = field(default_factory=dict)
    """By a member's ID, the event by which they joined."""
    turn_seconds: int = 0
    missed: int = 0
    """The turns that it has missed in a row."""


@dataclass(slots=True)
class Floor:
    """A practice turn in progress, while the debate waits for members to write."""

    given: FloorGiven
    side: Side
    deadline: float
    is_warned: bool = False
    parts: dict[int, str] = field(default_factory=dict)
    """Each contribution so far, with its author's ID."""
    remarks: list[int] = field(default_factory=list)
    """What the side has written that may be no speech. It stands as one if the turn ends without any."""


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


@dataclass(slots=True)
class BallotBox:
    _cast: dict[VoteRound, dict[str, Stance]] = field(
        default_factory=lambda: {"first": {}, "second": {}}, repr=False
    )
    published: Tally | None = None
    """The tally once shown. It is final, since the difference between two would give a vote away."""
    published_in: int = 0
    """The first recap that showed the tally."""

    def add(self, vote: Voted) -> None:
        if vote.author and vote.stance:
            self._cast[vote.ballot][vote.author.id] = vote.stance

    def publish(self, seq: int, tally: Tally) -> None:
        if tally.moves and not self.published:
            self.published, self.published_in = tally, seq

    def was_open_at(self, seq: int) -> bool:
        return not self.published or seq < self.published_in

    def has_voted(self, member: Member, ballot: VoteRound) -> bool:
        return member.id in self._cast[ballot]

    @property
    def awaits_second_votes(self) -> bool:
        return not self.published and not self._cast["first"].keys() <= self._cast["second"].keys()

    def vote(self, member: Member, ballot: VoteRound, stance: Stance) -> Voted | None:
        """The event for a member's vote; None if that vote already stands."""
        if self.published:
            raise MoothallError("votes.closed")
        if self._cast[ballot].get(member.id) == stance:
            return None
        if ballot == "first" and self.has_voted(member, "second"):
            raise MoothallError("votes.first_is_over")
        return Voted(author=Member(id=member.id, name=""), ballot=ballot, stance=stance)

    def tally(self) -> Tally:
        if self.published:
            return self.published
        first, second = self._cast["first"], self._cast["second"]
        pairs = Counter((first[voter], second[voter]) for voter in first.keys() & second.keys())
        moves = (
            VoteShift(before=before, after=after, count=pairs[before, after])
            for before in STANCES
            for after in STANCES
            if pairs[before, after] and pairs.total() >= FEWEST_SHOWN
        )
        return Tally(twice=pairs.total(), once=len(first.keys() ^ second.keys()), moves=tuple(moves))
