"""A debate's state."""

from collections import Counter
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
    ReferenceAdded,
    Restarted,
    Rested,
    Resumed,
    Statement,
)
from bot.core.language import shorten
from bot.core.state import State
from bot.evidence.marks import without_ticks
from bot.evidence.spans import quotation_spans
from bot.features.debate.events import (
    SIDES,
    Evaluated,
    FloorClosed,
    FloorGiven,
    Framed,
    Judged,
    LeftOver,
    Opened,
    Ordered,
    QuotationsChecked,
    Recapped,
    Searched,
    Side,
    SideTaken,
    Summarised,
    ThinkingRequested,
    TimeWarned,
    Voted,
)
from bot.features.debate.members import BallotBox, Floor, MemberStatement, Team, Teams

# Later prompts repeat it. The rebuttal itself is given the whole text.
_SPEECH_LENGTH = 1000
WARNING_SECONDS = 60


@dataclass(slots=True)
class Closing:
    """How far the wrap-up has come. Events are given by their `seq`."""

    ended: int = 0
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
        self.sponsor = self.opened.author
        """Whoever asked for the rounds that are running."""
        self.names = {member.id: member.name for member in filter(None, [self.opened.author])}
        """The name of everyone who has taken part, by their ID."""
        self.checks: dict[int, QuotationsChecked] = {}
        """The check of each message's quotations, by the message."""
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
        self.points: dict[int, Contributed] = {}
        """Members' points and speeches, and the chat that a speaker has taken up."""
        self.chat: list[int] = []
        """The chat that no speaker has yet seen in its turn."""
        self.passed_over: Counter[int] = Counter()
        """How many statements have taken up other points to the room than this one."""
        self.answers_in_a_row = 0
        """The answers out of turn since the rounds last moved on."""
        self.unchecked: dict[int, None] = {}
        """The messages with quotations that are still to be checked, in order."""
        self.awaiting_files: dict[str, int] = {}
        """By its ID, each message whose quotations may come from a file that is still being read."""
        self.last_members_round = 0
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
    def agents(self) -> Sequence[Persona]:
        """Those of the cast that ever speak."""
        return [p for p in self.cast if p.role == "chair" or not self.preset.members_argue]

    @property
    def chair(self) -> Persona:
        """The agent that chairs, or the first speaker where none does."""
        speakers = self.preset.speakers
        return next((speaker for speaker in speakers if speaker.role == "chair"), speakers[0])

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
                self._hear(record.seq, event)
            case QuotationsChecked() if event.text:
                self._mark(event)
            case ReferenceAdded() if event.message_id in self.awaiting_files:
                self.unchecked[self.awaiting_files.pop(event.message_id)] = None
            case LeftOver():
                for seq in event.points:
                    self.pending.pop(seq, None)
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
                self._take_up(event)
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
                self.rounds, self.sponsor = event.rounds, event.author or self.sponsor
                self.answers_in_a_row = 0
                if self.floor:
                    self.floor.deadline, self.floor.is_warned = record.at + self.floor.given.seconds, False
            case _:
                self._apply_participation(record)
                self._apply_closing(record)

    def _apply_participation(self, record: Record) -> None:
        match event := record.event:
            case Voted():
                self.ballots.add(event)
            case SideTaken():
                self.teams.take(record.seq, event)
                self._note_name(event.author)
            case FloorGiven():
                side: Side = "for" if self.preset.persona(event.speaker).role == "for" else "against"
                self.floor = Floor(event, side, record.at + event.seconds)
            case TimeWarned() if self.floor:
                # A warning that a restart has delayed still leaves its minute.
                self.floor.deadline = max(self.floor.deadline, record.at + WARNING_SECONDS)
                self.floor.is_warned = True
            case FloorClosed():
                self._close_floor(event)

    def _apply_closing(self, record: Record) -> None:
        match event := record.event:
            case Ended():
                self.closing = Closing(record.seq, record.at)
            case Judged():
                self.closing.verdict = record.seq
            case Summarised():
                self.closing.summary = record.seq
            case Recapped():
                self.closing.recap = record.seq
                if event.tally:
                    self.ballots.publish(record.seq, event.tally)

    def has_the_floor(self, member: Member) -> bool:
        return self.floor is not None and not self.ended and self.teams.side_of(member) == self.floor.side

    def is_speech(self, point: Contributed) -> bool:
        """Whether a point is part of its side's turn: any but one that is put to the chair."""
        is_for_chair = any(p.id == point.addressee and p.role in ("chair", "judge") for p in self.cast)
        return point.author is not None and self.has_the_floor(point.author) and not is_for_chair

    def marked(self, seq: int) -> str:
        """A member's words with code's marks on their quotations, and with no tick of their own."""
        return self.checks[seq].text if seq in self.checks else without_ticks(self.contributions[seq].text)

    def _note_name(self, member: Member | None) -> None:
        if member:
            self.names[member.id] = member.name

    def _hear(self, seq: int, message: Contributed) -> None:
        self._note_name(message.author)
        if message.from_chair:
            self.sponsor = message.author
        is_checked = self.opened.checks_members and message.intent != "aside" and not self.ended
        if is_checked and quotation_spans(message.text):
            is_read = any(added.message_id == message.message_id for added in self.references.values())
            if message.awaits_file and not is_read:
                self.awaiting_files[message.message_id] = seq
            else:
                self.unchecked[seq] = None
        if message.intent == "chat":
            self.chat.append(seq)
            if self.floor and message.audience != "members" and self.is_speech(message):
                self.floor.remarks.append(seq)
        if message.intent != "point":
            return
        self.points[seq] = message
        if self.floor and message.author and self.is_speech(message):
            # It is answered only once the turn is over.
            self.floor.parts[seq] = message.author.id
            del self.pending[seq]
        elif self.preset.members_argue and not (message.addressee or self.ended):
            # It is for the sides to answer.
            del self.pending[seq]

    def _mark(self, check: QuotationsChecked) -> None:
        self.unchecked.pop(check.point, None)
        self.checks[check.point] = check
        if check.point in self.member_statements and check.point in self.statement_seqs:
            index = self.statement_seqs.index(check.point)
            self.statements[index] = self._with_marks(check.point, self.statements[index])

    def _with_marks(self, seq: int, speech: Statement) -> Statement:
        citations = self.checks[seq].citations if seq in self.checks else ()
        return speech.model_copy(
            update={"text": shorten(self.marked(seq), _SPEECH_LENGTH), "citations": citations}
        )

    def _take_up(self, statement: Statement) -> None:
        """Notes the chat that the statement has seen or used, and the points that it has left waiting."""
        answered = {seq: self.contributions[seq] for seq in statement.answers}
        self.points |= {seq: point for seq, point in answered.items() if point.text}
        if statement.round:
            self.chat = [seq for seq in self.chat if seq > statement.seen]
        if any(not point.addressee for point in answered.values()):
            self.passed_over.update(
                seq for seq, point in self.pending.items() if seq <= statement.seen and not point.addressee
            )

    def _close_floor(self, closed: FloorClosed) -> None:
        assert self.floor
        floor, self.floor = self.floor, None
        # An edit can give words back to a message that was blank when the turn ended.
        for seq in () if self.preset.members_argue else floor.parts.keys() - set(closed.parts):
            self.pending[seq] = self.contributions[seq]
        self.teams[floor.side].missed = 0 if closed.parts else self.teams[floor.side].missed + 1
        if closed.forfeited:
            self.teams[floor.side] = Team()
        if not (closed.parts or self.preset.members_argue):
            self.forgone.add((closed.round, closed.speaker))
            return
        for seq in closed.parts:
            self._take_member_statement(seq, closed)
        self.passes_in_a_row, self.last_members_round = 0, closed.round
        self._count_turn(closed.round, closed.speaker)

    def _take_member_statement(self, seq: int, closed: FloorClosed) -> None:
        point = self.contributions[seq]
        self.member_statements[seq] = closed.speaker
        self.pending.pop(seq, None)
        self.chat = [each for each in self.chat if each != seq]
        if not (point.text and point.author):
            return
        self.points[seq] = point
        said = MemberStatement(
            speaker=closed.speaker, round=closed.round, text="", seen=seq, name=point.author.name
        )
        self._add_statement(seq, self._with_marks(seq, said))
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
        else:
            self.answers_in_a_row += 1

    def _count_turn(self, round_number: int, speaker: str) -> None:
        taken = self.turns_taken.setdefault(round_number, set())
        taken.add(speaker)
        self.answers_in_a_row = 0
        if len(taken) == len(self.preset.speakers):
            self.rounds_done = round_number
