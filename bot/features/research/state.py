"""Where a research task stands."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.core.cast import Persona
from bot.core.causes import Cause
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Ended, Event, Paused, Record, Resumed
from bot.core.sources import Source
from bot.core.state import State
from bot.features.research.events import (
    AboutCall,
    Answered,
    ApprovalAsked,
    ApprovalGiven,
    Assigned,
    FileAdded,
    ReplyRejected,
    Reported,
    RequestedCall,
    StepOutcome,
    TaskOpened,
    ToolFinished,
    ToolOutcome,
    ToolsRequested,
    ToolStarted,
    Worker,
)

# One for the worker to report, and one for the supervisor to answer.
_CLOSING_STEPS = 2


@dataclass(slots=True)
class PendingCall:
    """A tool call, from the request to the result."""

    request: int
    index: int
    call: RequestedCall
    asked: int = 0
    approved: bool | None = None
    started: ToolStarted | None = None
    finished: ToolFinished | None = None

    def result(self, outcome: ToolOutcome, text: str, sources: tuple[Source, ...] = ()) -> ToolFinished:
        return ToolFinished(
            request=self.request, index=self.index, outcome=outcome, text=text or "-", sources=sources
        )


@dataclass(slots=True)
class Job:
    """One instruction to a worker."""

    worker: Worker
    instruction: str
    turns: list[list[PendingCall]] = field(default_factory=list)
    report: Reported | None = None

    @property
    def results(self) -> list[tuple[RequestedCall, ToolFinished]]:
        return [(e.call, e.finished) for turn in self.turns for e in turn if e.finished]


@dataclass(slots=True)
class Attempt:
    """The work from a question to its answer, which the caps on steps and time apply to."""

    began_at: int
    steps: int = 0
    seconds: float = 0
    jobs: list[Job] = field(default_factory=list)


class TaskState(State):
    opened: TaskOpened

    def __init__(self, discussion: str, first: Record) -> None:
        super().__init__(discussion, first)
        self.due = True
        """Whether an answer is owed."""
        self.attempt = Attempt(1)
        self.history: list[Job | Contributed | Answered] = []
        self.job: Job | None = None
        self.rejections: list[str] = []
        """Why each reply since the last usable one was rejected."""
        self.answers: list[Answered] = []
        self.files: dict[str, FileAdded] = {}
        self.handed: dict[str, str] = {}
        """The digests of the files that have been handed over, by name."""
        self._last_heard = 0

    @property
    def cast(self) -> Sequence[Persona]:
        return (self.opened.supervisor, *(worker.persona for worker in self.opened.workers))

    @property
    def task(self) -> str:
        return self.opened.details or self.opened.topic

    @property
    def pending_call(self) -> PendingCall | None:
        """The call that is next, or under way."""
        last = self.job.turns[-1] if self.job and self.job.turns else []
        return next((pending_call for pending_call in last if not pending_call.finished), None)

    @property
    def awaited(self) -> int:
        """The place in the log of the request for approval that it waits on, or 0."""
        pending_call = self.pending_call
        return pending_call.asked if pending_call and pending_call.approved is None else 0

    @property
    def cap(self) -> Cause | None:
        if self.attempt.steps >= self.opened.most_steps - _CLOSING_STEPS:
            return Cause(key="research.cap_steps", values={"limit": self.opened.most_steps})
        if self.attempt.seconds >= self.opened.most_seconds:
            return Cause(key="research.cap_time", values={"limit": self.opened.most_seconds / 60})
        return None

    @property
    def was_cut_short(self) -> bool:
        return bool(self.answers and self.answers[-1].cut_short)

    def persona(self, persona_id: str) -> Persona:
        return next(persona for persona in self.cast if persona.id == persona_id)

    def call_of(self, event: AboutCall) -> tuple[Persona, RequestedCall]:
        request = self.record(event.request).event
        assert isinstance(request, ToolsRequested)
        return self.persona(request.worker), request.calls[event.index]

    def rests_after(self, event: Event) -> bool:
        if isinstance(event, StepOutcome | ApprovalGiven):
            return isinstance(event, ApprovalAsked) or not self._due_after(event)
        return bool(self.awaited) or not self._due_after(event)

    def _due_after(self, event: Event) -> bool:
        match event:
            case Answered() if not self.ended:
                return self._last_heard > event.seen
            case Contributed():
                return True
            case Resumed():
                return self.due or self.was_cut_short
        return self.due

    def apply(self, record: Record) -> None:
        event, due = record.event, self._due_after(record.event)
        super().apply(record)
        self.due = due
        if isinstance(event, StepOutcome):
            self.attempt.steps += event.bill is not None
            self.attempt.seconds += event.seconds
            self.rejections = [*self.rejections, event.text] if isinstance(event, ReplyRejected) else []
        if isinstance(event, Answered):
            self.handed |= {file.name: file.digest for file in event.files}
        pending_call = self.pending_call
        match event:
            case Contributed():
                self._last_heard = record.seq
                self.history.append(event)
            case FileAdded() if event.title:
                self.files[event.title] = event
            case Assigned():
                worker = next(each for each in self.opened.workers if each.persona.id == event.worker)
                self.job = Job(worker, event.text)
                self.attempt.jobs.append(self.job)
                self.history.append(self.job)
            case ToolsRequested() if self.job:
                self.job.turns.append(
                    [PendingCall(record.seq, n, call) for n, call in enumerate(event.calls)]
                )
            case Reported() if self.job:
                self.job.report, self.job = event, None
            case Answered() if not self.ended:
                self.answers.append(event)
                self.history.append(event)
                self.pending = {seq: point for seq, point in self.pending.items() if seq > event.seen}
                self.job, self.attempt = None, Attempt(record.seq)
            case Paused() | Ended():
                self.rejections = []
            case ApprovalAsked() if pending_call:
                pending_call.asked = record.seq
            case ApprovalGiven() if pending_call:
                pending_call.approved = event.approved
            case ToolStarted() if pending_call:
                pending_call.started = event
            case ToolFinished() if pending_call:
                pending_call.finished = event
                self.add_sources(record.seq, event.sources)


def as_task(state: State) -> TaskState:
    if not isinstance(state, TaskState):
        raise MoothallError("errors.no_findings")
    return state
