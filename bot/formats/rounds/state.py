"""A debate's state."""

from collections.abc import Sequence

from bot.core.cast import Persona
from bot.core.events import (
    Contributed,
    Evaluated,
    Event,
    Framed,
    Opened,
    Ordered,
    Passed,
    Record,
    Restarted,
    Rested,
    Resumed,
    Searched,
    Spoke,
    ThinkingRequested,
)
from bot.core.state import State


class DebateState(State):
    opened: Opened

    def __init__(self, discussion: str, first: Record) -> None:
        super().__init__(discussion, first)
        self.preset = self.opened.preset
        self.first_failed_search: int | None = None
        self.dropped: dict[int, tuple[int, ...]] = {}
        """The points that each "new debate" left unanswered."""
        self._begin(1, self.opened.topic, self.opened.rounds)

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
        self.points: list[Contributed] = []
        self.passes_in_a_row = 0
        self.orders: list[str] = []
        self.searches: dict[tuple[int, str], tuple[int, ...]] = {}
        """The sources found, by round and speaker."""
        self.pending.clear()

    @property
    def cast(self) -> Sequence[Persona]:
        return self.preset.cast

    @property
    def rounds_begun(self) -> int:
        return len(self.turns_taken)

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

    def apply(self, record: Record) -> None:
        super().apply(record)
        match event := record.event:
            case Restarted():
                self.dropped[record.seq] = tuple(self.pending)
                self._begin(record.seq, event.topic, self.preset.rounds)
            case Contributed() if event.text:
                self.points.append(event)
            case Ordered() if event.text:
                self.orders.append(event.text)
            case Searched():
                self.searches[event.round, event.speaker] = self.add_sources(record.seq, event.sources)
                if event.failures and self.first_failed_search is None:
                    self.first_failed_search = record.seq
            case Framed():
                self.framed = event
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
            case Resumed():
                self.rounds = event.rounds

    def _take_turn(self, turn: Spoke | Passed) -> None:
        self.passes_in_a_row = self.passes_in_a_row + 1 if isinstance(turn, Passed) else 0
        for seq in turn.answers:
            self.pending.pop(seq, None)
        if turn.round:
            taken = self.turns_taken.setdefault(turn.round, set())
            taken.add(turn.speaker)
            if len(taken) == len(self.preset.speakers):
                self.rounds_done = turn.round
