"""What every discussion's state has. A state is a fold of its log, and nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from bot.core.cast import Persona
from bot.core.discussion import Status
from bot.core.events import (
    Authored,
    Contributed,
    Ended,
    Event,
    Member,
    Opening,
    Paused,
    Record,
    ReferenceAdded,
    Resumed,
)
from bot.core.sources import Source


class State(ABC):
    """A discussion's state. Only `apply` changes it, at a cost that does not grow with the log."""

    def __init__(self, discussion: str, first: Record) -> None:
        assert isinstance(first.event, Opening)
        self.id = discussion
        self.opened: Opening = first.event
        self.language = first.event.language
        self.records = [first]
        self.heard: set[str] = set()
        """The messages whose text has been logged."""
        self.contributions: dict[int, Contributed] = {}
        self.pending: dict[int, Contributed] = {}
        """The contributions that the format has yet to deal with."""
        self.references: dict[int, ReferenceAdded] = {}
        self.sources: list[Source] = []
        """The sources, with number n at n - 1. An erased one keeps its place, without its text."""
        self.source_numbers: dict[int, tuple[int, ...]] = {}
        """The sources' numbers, by the event that brought them."""
        self.paused: Paused | None = None
        self.ended: Ended | None = None
        self.rested = False

    @property
    @abstractmethod
    def cast(self) -> Sequence[Persona]: ...

    @abstractmethod
    def rests_after(self, event: Event) -> bool:
        """Whether it will be waiting for people, and so count towards no cap on running discussions."""

    @property
    def last_seq(self) -> int:
        return len(self.records)

    @property
    def status(self) -> Status:
        return _status(self.ended, self.paused, self.rested)

    def status_after(self, event: Event) -> Status:
        """What `status` will be once the event is applied."""
        return _status(*self._halts_after(event), self.rests_after(event))

    def record(self, seq: int) -> Record:
        return self.records[seq - 1]

    def latest_author(self) -> Member | None:
        events = (r.event for r in reversed(self.records) if not isinstance(r.event, ReferenceAdded))
        return next((e.author for e in events if isinstance(e, Authored) and e.author), None)

    def apply(self, record: Record) -> None:
        event = record.event
        self.rested = self.rests_after(event)
        self.ended, self.paused = self._halts_after(event)
        self.records.append(record)
        if isinstance(event, Authored) and event.message_id and not isinstance(event, ReferenceAdded):
            self.heard.add(event.message_id)
        if isinstance(event, Contributed):
            self.contributions[record.seq] = event
            if event.text and event.intent == "point":
                self.pending[record.seq] = event
        elif isinstance(event, ReferenceAdded):
            self.add_sources(record.seq, [Source.of(event.document())])
            if event.text:
                self.references[record.seq] = event

    def add_sources(self, seq: int, sources: Sequence[Source]) -> tuple[int, ...]:
        """Adds sources for `apply`, and returns their numbers. One that is found again keeps its first."""
        numbers = []
        for source in sources:
            if not (source.credit and source in self.sources):
                self.sources.append(source)
            numbers.append(self.sources.index(source) + 1 if source.credit else len(self.sources))
        self.source_numbers[seq] = tuple(numbers)
        return self.source_numbers[seq]

    def resumes(self, event: Event) -> bool:
        return isinstance(event, Resumed)

    def interrupted_by(self, event: Event) -> bool:
        """Whether this input makes the model call in flight worthless."""
        return isinstance(event, Ended | Paused) or (self.ended is not None and self.resumes(event))

    def outdates_drafts(self, event: Event) -> bool:
        """Whether what was written ahead must be written again after this input."""
        return self.interrupted_by(event) and not isinstance(event, Paused)

    def _halts_after(self, event: Event) -> tuple[Ended | None, Paused | None]:
        if self.resumes(event):
            return None, None
        if isinstance(event, Ended):
            return event, None
        return self.ended, event if isinstance(event, Paused) else self.paused


def _status(ended: Ended | None, paused: Paused | None, rested: bool) -> Status:
    if ended:
        return "ended"
    if paused:
        return "paused"
    return "resting" if rested else "running"
