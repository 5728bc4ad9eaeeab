"""A debate's state."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.cast import Persona
from bot.core.events import (
    Contributed,
    Ended,
    Event,
    Member,
    Passed,
    Record,
    Restarted,
    Rested,
    Resumed,
    Statement,
)
from bot.core.language import shorten
from bot.core.state import State
from bot.evidence.marks import without_ticks
from bot.features.debate.events import (
    SIDES,
    Evaluated,
    FloorClosed,
    FloorGiven,
    Framed,
    Judged,
    Opened,
    Ordered,
    Recapped,
    Searched,
    Side,
    SideTaken,
    Summarised,
    ThinkingRequested,
    Voted,
)
from bot.features.debate.members import BallotBox, Floor, MemberStatement, Team, Teams

# Later prompts repeat it. The rebuttal itself is given the whole text.
_PLEA_LENGTH = 1000


@dataclass(slots=True)
class Closing:
    """How far the wrap-up has come. Events are given by their `seq`."""

    ended_at: float = 0
    verdict: int | None = None
    summary: int | None = None
    recap: int | None = None


class DebateState(State):
    opened: Opened

    def __init__(self, discussion: str, first: Record) -> None:
        super().__init__(discussion, first)
        self.first_failed_search: int | None = None
        self.dropped: dict[int, tuple[int, ...]] = {}
        """The points that each "new debate" left unanswered."""
        self._begin(1, self.opened.topic, self.opened.rounds)

    def _begin(self, seq: int, topic: str, rounds: int) -> None:
        """Sets everything that the chair's "new debate" clears."""
        self.began_at = seq
        self.preset = self.opened.preset
        self.topic = topic
        self.rounds = rounds
        self.framed: Framed | None = None
        self.framed_at = 0
        self.turns_taken: dict[int, set[str]] = {}
        self.rounds_done = 0
        self.rounds_evaluated = 0
        self.thinking_rounds: set[int] = set()
        self.last_evaluation: Evaluated | None = None
        self.statements: list[Statement] = []
        self.points: list[Contributed] = []
        self.passes_in_a_row = 0
        self.orders: list[str] = []
        self.waiting_order = 0
        """The latest order that a round should follow, until a turn has been taken under it."""
        self.searches: dict[tuple[int, str], tuple[int, ...]] = {}
        """The sources found, by round and speaker."""
        self.pending.clear()
        self.statement_seqs: list[int] = []
        """Where each of `statements` is in the log."""
        self.ballots = BallotBox()
        self.teams = Teams()
        self.floor: Floor | None = None
        self.forgone: set[tuple[int, str]] = set()
        """The turns, by round and speaker, that members have left to the agent."""
        self.member_statements: dict[int, str] = {}
        """The contributions that were a side's turn, with the speaker that they stood in for."""
        self.closing = Closing()

    @property
    def cast(self) -> Sequence[Persona]:
        return self.preset.cast

    @property
    def rounds_begun(self) -> int:
        return len(self.turns_taken)

    def agent_of(self, side: Side) -> Persona | None:
        """The agent whose place members take when they argue this side."""
        return next((speaker for speaker in self.preset.speakers if speaker.role == side), None)

    def side_held_for(self, speaker: Persona) -> Side | None:
        """The side on which members speak in this agent's place, if they do."""
        return next((s for s in SIDES if self.teams[s].members and self.agent_of(s) == speaker), None)

    def rests_after(self, event: Event) -> bool:
        match event:
            case Rested():
                return True
            case Restarted():
                return not event.topic
            case Resumed():
                return self.rested and event.rounds <= self.rounds
            case _:
                return self.rested

    def resumes(self, event: Event) -> bool:
        return isinstance(event, Resumed | Restarted)

    def interrupted_by(self, event: Event) -> bool:
        if isinstance(event, SideTaken):
            # The statement in flight may be the very one that members will now make.
            return event.side is not None and not self.teams[event.side].members
        return isinstance(event, Restarted) or super().interrupted_by(event)

    def outdates_drafts(self, event: Event) -> bool:
        return isinstance(event, Ordered) or super().outdates_drafts(event)

    def apply(self, record: Record) -> None:
        super().apply(record)
        match event := record.event:
            case Restarted():
                self.dropped[record.seq] = tuple(self.pending)
                self._begin(record.seq, event.topic, self.preset.rounds)
            case Contributed() if event.text:
                self.points.append(event)
                self._hear_on_the_floor(record.seq, event)
            case Ordered() if event.text:
                self.orders.append(event.text)
                self.waiting_order = record.seq * event.starts_round
            case Searched():
                self.searches[event.round, event.speaker] = self.add_sources(record.seq, event.sources)
                if event.failures and self.first_failed_search is None:
                    self.first_failed_search = record.seq
            case Framed():
                self.framed, self.framed_at = event, record.seq
                self.preset = self.preset.for_academic_question() if event.academic else self.preset
            case Statement():
                self._add_statement(record.seq, event)
                self._take_turn(event)
            case Passed():
                self._take_turn(event)
            case Evaluated():
                self.rounds_evaluated = event.last_round
                self.last_evaluation = event
                if event.verdict == "needs_improvement":
                    self.thinking_rounds.add(event.last_round + 1)
            case ThinkingRequested():
                self.thinking_rounds.add(event.round)
            case Resumed():
                self.rounds = event.rounds
                if self.floor:
                    self.floor.since = record.at
            case _:
                self._apply_participation(record)
                self._apply_closing(record)

    def _apply_participation(self, record: Record) -> None:
        match event := record.event:
            case Voted():
                self.ballots.add(event)
            case SideTaken():
                self.teams.take(record.seq, event)
            case FloorGiven():
                side: Side = "for" if self.preset.persona(event.speaker).role == "for" else "against"
                self.floor = Floor(event, side, record.at)
            case FloorClosed():
                self._close_floor(event)

    def _apply_closing(self, record: Record) -> None:
        match event := record.event:
            case Ended():
                self.closing = Closing(record.at)
            case Judged():
                self.closing.verdict = record.seq
            case Summarised():
                self.closing.summary = record.seq
            case Recapped():
                self.closing.recap = record.seq
                if event.tally:
                    self.ballots.publish(record.seq, event.tally)

    def has_the_floor(self, member: Member) -> bool:
        return self.floor is not None and self.teams.side_of(member) == self.floor.side

    def _hear_on_the_floor(self, seq: int, point: Contributed) -> None:
        """Counts a team's words as its turn, answered once that is over, unless they are for the chair."""
        if not (self.floor and point.author and self.has_the_floor(point.author)):
            return
        if not any(p.id == point.addressee and p.role in ("chair", "judge") for p in self.cast):
            self.floor.parts[seq] = point.author.id
            del self.pending[seq]

    def _close_floor(self, closed: FloorClosed) -> None:
        assert self.floor
        floor, self.floor = self.floor, None
        # An edit can give words back to a message that was blank when the turn ended.
        self.pending |= {seq: self.contributions[seq] for seq in floor.parts if seq not in closed.parts}
        self.teams[floor.side].missed = 0 if closed.parts else self.teams[floor.side].missed + 1
        if closed.forfeited:
            self.teams[floor.side] = Team()
        if not closed.parts:
            self.forgone.add((closed.round, closed.speaker))
            return
        for seq in closed.parts:
            self._take_member_statement(seq, closed)
        self.passes_in_a_row = 0
        self._count_turn(closed.round, closed.speaker)

    def _take_member_statement(self, seq: int, closed: FloorClosed) -> None:
        point = self.contributions[seq]
        self.member_statements[seq] = closed.speaker
        self.pending.pop(seq, None)
        if not (point.text and point.author):
            return
        text, name = shorten(without_ticks(point.text), _PLEA_LENGTH), point.author.name
        self._add_statement(
            seq, MemberStatement(speaker=closed.speaker, round=closed.round, text=text, seen=seq, name=name)
        )
        if closed.rival:
            self.pending[seq] = point.model_copy(update={"addressee": closed.rival})

    def _add_statement(self, seq: int, statement: Statement) -> None:
        self.statements.append(statement)
        self.statement_seqs.append(seq)

    def _take_turn(self, turn: Statement | Passed) -> None:
        self.passes_in_a_row = self.passes_in_a_row + 1 if isinstance(turn, Passed) else 0
        for seq in turn.answers:
            self.pending.pop(seq, None)
        if turn.round and (isinstance(turn, Passed) or turn.seen >= self.waiting_order):
            self.waiting_order = 0
        if turn.round:
            self._count_turn(turn.round, turn.speaker)

    def _count_turn(self, round_number: int, speaker: str) -> None:
        taken = self.turns_taken.setdefault(round_number, set())
        taken.add(speaker)
        if len(taken) == len(self.preset.speakers):
            self.rounds_done = round_number
