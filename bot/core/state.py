"""A debate's state: a fold of its log, and nothing else."""

from collections.abc import Sequence
from typing import Self

from bot.core.discussion import Status
from bot.core.events import (
    Authored,
    Contributed,
    Ended,
    Evaluated,
    Event,
    Framed,
    Opened,
    Ordered,
    Passed,
    Paused,
    Record,
    ReferenceAdded,
    Restarted,
    Rested,
    Resumed,
    Searched,
    Spoke,
    ThinkingRequested,
)
from bot.core.sources import Source


class State:
    """Only `apply` changes it, at a cost that does not grow with the log."""

    def __init__(self, discussion: str, first: Record) -> None:
        assert isinstance(first.event, Opened)
        self.id = discussion
        self.opened = first.event
        self.preset = first.event.preset
        self.language = first.event.language
        self.records = [first]
        self.heard: set[str] = set()
        """The messages that have been logged."""
        self.contributions: dict[int, Contributed] = {}
        self.references: dict[int, ReferenceAdded] = {}
        self.sources: list[Source] = []
        """Source n is at n - 1. An erased one keeps its place, without its text."""
        self.source_numbers: dict[int, tuple[int, ...]] = {}
        """By the event that brought them."""
        self.first_failed_search: int | None = None
        self._begin(1, first.event.topic, first.event.rounds)

    def _begin(self, seq: int, topic: str, rounds: int) -> None:
        """Everything that the chair's "new debate" clears."""
        self.began_at = seq
        self.topic = topic
        self.rounds = rounds
        self.framed: Framed | None = None
        self.turns_taken: dict[int, set[str]] = {}
        self.rounds_done = 0
        self.rounds_evaluated = 0
        self.thinking_rounds: set[int] = set()
        self.last_evaluation: Evaluated | None = None
        self.statements: list[Spoke] = []
        self.passes_in_a_row = 0
        self.pending: dict[int, Contributed] = {}
        self.orders: list[str] = []
        self.searches: dict[tuple[int, str], tuple[int, ...]] = {}
        """The sources found, by round and speaker."""
        self.paused: Paused | None = None
        self.ended: Ended | None = None
        self.rested = not topic and seq > 1

    @classmethod
    def fold(cls, discussion: str, records: Sequence[Record]) -> Self:
        state = cls(discussion, records[0])
        for record in records[1:]:
            state.apply(record)
        return state

    @property
    def last_seq(self) -> int:
        return len(self.records)

    @property
    def rounds_begun(self) -> int:
        return len(self.turns_taken)

    @property
    def status(self) -> Status:
        if self.ended:
            return "ended"
        if self.paused:
            return "paused"
        return "resting" if self.rested else "running"

    def status_after(self, event: Event) -> Status:
        """What `status` will be once the event is applied."""
        match event:
            case Ended():
                return "ended"
            case Restarted():
                return "running" if event.topic else "resting"
            case Resumed():
                return "resting" if self.rested and event.rounds <= self.rounds else "running"
            case Paused() if not self.ended:
                return "paused"
            case Rested() if self.status == "running":
                return "resting"
            case _:
                return self.status

    def record(self, seq: int) -> Record:
        return self.records[seq - 1]

    def apply(self, record: Record) -> None:
        self.records.append(record)
        event = record.event
        if isinstance(event, Authored) and event.message_id:
            self.heard.add(event.message_id)
        match event:
            case Restarted():
                self._begin(record.seq, event.topic, self.preset.rounds)
            case Ordered() if event.text:
                self.orders.append(event.text)
            case Searched():
                self.searches[event.round, event.speaker] = self._add_sources(record.seq, event.sources)
                if event.failures and self.first_failed_search is None:
                    self.first_failed_search = record.seq
            case Framed():
                self.framed = event
            case Contributed():
                self.contributions[record.seq] = event
                if event.text:
                    self.pending[record.seq] = event
            case ReferenceAdded():
                self._add_sources(record.seq, [Source(title=event.title, text=event.text, url=event.url)])
                if event.text:
                    self.references[record.seq] = event
            case Spoke():
                self.statements.append(event)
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
            case Paused():
                self.paused = event
            case Resumed():
                self.paused = self.ended = None
                self.rested = self.rested and event.rounds <= self.rounds
                self.rounds = event.rounds
            case Rested():
                self.rested = True
            case Ended():
                self.ended = event

    def _add_sources(self, seq: int, sources: Sequence[Source]) -> tuple[int, ...]:
        """What a second search finds again keeps its first number."""
        numbers = []
        for source in sources:
            if not (source.credit and source in self.sources):
                self.sources.append(source)
            numbers.append(self.sources.index(source) + 1 if source.credit else len(self.sources))
        self.source_numbers[seq] = tuple(numbers)
        return self.source_numbers[seq]

    def _take_turn(self, turn: Spoke | Passed) -> None:
        self.passes_in_a_row = self.passes_in_a_row + 1 if isinstance(turn, Passed) else 0
        for seq in turn.answers:
            self.pending.pop(seq, None)
        if turn.round:
            taken = self.turns_taken.setdefault(turn.round, set())
            taken.add(turn.speaker)
            if len(taken) == len(self.preset.speakers):
                self.rounds_done = turn.round
