"""What happens in a research task."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from bot.core.cast import Persona
from bot.core.causes import Cause
from bot.core.events import Authored, Event, Opening, ReferenceAdded, Reword
from bot.core.frozen import Frozen
from bot.core.sources import MadeFile, Pages, Source


class Worker(Frozen):
    persona: Persona
    servers: tuple[str, ...] = ()
    """MCP servers, by their names in the operator's file."""
    tools: tuple[str, ...] = ()
    """Our own tools, and those of its servers that it keeps to. With none of the latter, it has them all."""


class TaskOpened(Opening):
    """Opens a task. The topic is the task's title."""

    kind: Literal["task"] = "task"
    format: str = "research"
    details: str = ""
    """The whole task, where the title is only its beginning."""
    supervisor: Persona
    workers: tuple[Worker, ...]
    most_steps: int
    most_seconds: float
    tool_role: str = ""
    """In Discord, the role by which it has MCP tools, and which whoever adds to it needs."""
    folder: str = ""
    """Only for the person at the terminal."""
    kept = ("supervisor", "workers", "tool_role", "folder")

    def words(self) -> str:
        return self.details

    def erased(self) -> Self:
        return self.model_copy(update={"author": None, "details": ""})


class FileAdded(ReferenceAdded):
    """A member's file. The title is its name in the task's folder, and the text is empty if unreadable."""

    kind: Literal["file"] = "file"  # type: ignore[assignment]
    digest: str
    kept = ("url", "date")

    def words(self) -> str:
        return self.title

    def erased(self) -> Self:
        return self.model_copy(
            update={"author": None, "title": "", "text": "", "digest": "", "pages": Pages()}
        )


class Bill(Frozen):
    """The tokens and cost of one model call."""

    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None


class StepOutcome(Event):
    """The outcome of a step."""

    text: str = ""
    bill: Bill | None = None
    seconds: float = 0
    kept: ClassVar[tuple[str, ...]] = ("bill",)

    def reworded(self, change: Reword) -> Self:
        return self.model_copy(update={"text": change(self.text)})


class Assigned(StepOutcome):
    kind: Literal["instruction"] = "instruction"
    worker: str
    kept = ("worker",)


class RequestedCall(Frozen):
    tool: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    id: str = ""
    signature: str = ""


class ToolsRequested(StepOutcome):
    kind: Literal["tool_calls"] = "tool_calls"
    worker: str
    calls: tuple[RequestedCall, ...]
    kept = ("worker", "calls.id", "calls.tool")

    def reworded(self, change: Reword) -> Self:
        calls = []
        for call in self.calls:
            arguments = reword_data(call.arguments, change)
            # The signature seals the thinking that led to those words.
            kept = arguments == call.arguments
            calls.append(call if kept else RequestedCall(tool=call.tool, arguments=arguments, id=call.id))
        return self.model_copy(update={"text": change(self.text), "calls": tuple(calls)})


class AboutCall(StepOutcome):
    request: int
    """The place in the log of its `ToolsRequested`."""
    index: int


class ApprovalAsked(AboutCall):
    kind: Literal["approval_asked"] = "approval_asked"


class ApprovalGiven(Authored):
    kind: Literal["approval"] = "approval"
    asked: int
    approved: bool


class ToolStarted(AboutCall):
    kind: Literal["tool_started"] = "tool_started"
    read_only: bool


ToolOutcome = Literal["done", "failed", "refused", "unknown"]


class ToolFinished(AboutCall):
    kind: Literal["tool_result"] = "tool_result"
    outcome: ToolOutcome
    sources: tuple[Source, ...] = ()

    def reworded(self, change: Reword) -> Self:
        sources = tuple(_reworded(source, change) for source in self.sources)
        return self.model_copy(update={"text": reword_data(self.text, change), "sources": sources})


class ReplyRejected(StepOutcome):
    """A model's reply was of no use. The text says why."""

    kind: Literal["retry"] = "retry"
    speaker: str
    kept = ("speaker",)


class Reported(StepOutcome):
    kind: Literal["report"] = "report"
    worker: str
    failed: bool = False
    kept = ("worker",)


class Answered(StepOutcome):
    """The supervisor's answer. One that is logged after a stop has only files."""

    kind: Literal["answer"] = "answer"
    seen: int
    """The last event that the supervisor saw."""
    files: tuple[MadeFile, ...] = ()
    cut_short: Cause | None = None
    hands_over = True
    kept = ("files", "cut_short")


def reword_data(data: Any, change: Reword) -> Any:
    """Rewords every string in JSON data, both whole and line by line, since a file's rows can be short."""
    if isinstance(data, str):
        return change("\n".join(map(change, data.split("\n"))))
    if isinstance(data, dict):
        return {key: reword_data(value, change) for key, value in data.items()}
    return [reword_data(item, change) for item in data] if isinstance(data, list) else data


EVENTS = (
    *(TaskOpened, FileAdded, Assigned, ToolsRequested, ApprovalAsked, ApprovalGiven),
    *(ToolStarted, ToolFinished, ReplyRejected, Reported, Answered),
)


def _reworded(source: Source, change: Reword) -> Source:
    pages = source.pages.model_copy(update={"labels": tuple(map(change, source.pages.labels))})
    return Source(**reword_data(source.model_dump(exclude={"pages"}), change), pages=pages)
