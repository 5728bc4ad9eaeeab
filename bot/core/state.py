"""A debate's state: a fold of its log, and nothing else."""

from collections.abc import Sequence
from typing import Self

from bot.core.discussion import Status
from bot.core.events import (
    Contributed,
    Ended,
    Evaluated,
    Event,
    Framed,
    Opened,
    Passed,
    Paused,
    Record,
    ReferenceAdded,
    Rested,
    Resumed,
    Spoke,
    ThinkingRequested,
)


class State:
    """Only `apply` changes it, at a cost that does not grow with the log."""

    def __init__(self, discussion: str, first: Record) -> None:
        assert isinstance(first.event, Opened)
        self.id = discussion
        self.opened = first.event
        self.preset = first.event.preset
        self.language = first.event.language
        self.records = [first]
        self.framed: Framed | None = None
        self.rounds = first.event.rounds
        self.turns_taken: dict[int, set[str]] = {}
        self.rounds_done = 0
        self.rounds_evaluated = 0
        self.thinking_rounds: set[int] = set()
        self.last_evaluation: Evaluated | None = None
        self.statements: list[Spoke] = []
        self.contributions: dict[int, Contributed] = {}
        self.pending: dict[int, Contributed] = {}
        self.references: dict[int, ReferenceAdded] = {}
        self.paused: Paused | None = None
        self.ended: Ended | None = None
        self.rested = False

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
        match event := record.event:
            case Framed():
                self.framed = event
            case Contributed():
                self.contributions[record.seq] = event
                if event.text:
                    self.pending[record.seq] = event
            case ReferenceAdded() if event.text:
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

    def _take_turn(self, turn: Spoke | Passed) -> None:
        for seq in turn.answers:
            self.pending.pop(seq, None)
        if turn.round:
            taken = self.turns_taken.setdefault(turn.round, set())
            taken.add(turn.speaker)
            if len(taken) == len(self.preset.speakers):
                self.rounds_done = turn.round
