"""A task's events as posts and as JSON."""

import json
import unicodedata
from functools import partial
from pathlib import PurePath
from typing import Any

from bot.core.events import Record
from bot.core.events.research import (
    AboutCall,
    Answered,
    ApprovalAsked,
    ApprovalGiven,
    Assigned,
    FileAdded,
    Reported,
    Stumbled,
    TaskOpened,
    ToolFinished,
    ToolsRequested,
    Work,
)
from bot.core.language import shorten
from bot.formats.research.prompts import describe_call
from bot.formats.research.state import TaskState
from bot.views.common import author_name, common_post, tell, what_is_searched, where_text_goes
from bot.views.post import Button, Card, Line, Post, display_name, notice
from bot.views.strings import say
from bot.views.view import View

_MOST_LINKS = 8


def _post(state: TaskState, record: Record, how_to_join: str) -> Post | None:
    text = partial(say, state.language)
    steps = Button("steps", text("research.button_steps"))
    match event := record.event:
        case TaskOpened():
            stop = Button("stop", text("debate.button_stop"))
            return Post(card=_opening(state, how_to_join), buttons=(steps, stop))
        case FileAdded():
            added = text("research.file_added", name=author_name(state, event), file=event.title)
            return notice(added) if event.title else None
        case Reported():
            failed = [Line(text("research.failed"), "note")] if event.failed else []
            return Post((*failed, Line(event.text), *_links(state, record.seq)), state.persona(event.worker))
        case ApprovalAsked():
            worker, call = state.call_of(event)
            asks = text("research.asks_here" if state.opened.folder else "research.asks", name=worker.name)
            approve = Button("approve", text("research.button_approve"), True, str(record.seq))
            refuse = Button("refuse", text("research.button_refuse"), argument=str(record.seq))
            # In full: nobody can approve what they cannot see.
            return Post((Line(asks), Line(_visibly(describe_call(call)))), buttons=(approve, refuse))
        case ApprovalGiven():
            key = "research.approved" if event.approved else "research.refused"
            return notice(text(key, name=author_name(state, event)))
        case Answered():
            return _answer(state, event, steps) if event.text or event.files else None
        case _:
            return common_post(state, record, "research")


def _visibly(call: str) -> str:
    """Signs that are unseen, or that reorder the text around them, as JSON escapes."""
    return "".join(json.dumps(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cf") else c for c in call)


def _opening(state: TaskState, how_to_join: str) -> Card:
    opened, text = state.opened, partial(say, state.language)
    notes = (
        text("research.limits", steps=opened.most_steps, minutes=opened.most_seconds / 60),
        how_to_join and text("research.how_to_add_here" if opened.folder else "research.how_to_add"),
        opened.tool_role and text("research.role_only"),
        where_text_goes(state.language, opened.recipients),
        *what_is_searched(state.language, opened.search),
    )
    lines = (
        *([Line(opened.details)] if opened.details else []),
        Line(" · ".join(map(display_name, state.cast))),
        *(Line(note, "note") for note in notes if note),
    )
    return Card(opened.topic or text("debate.erased"), lines, opened.supervisor.colour)


def _answer(state: TaskState, answer: Answered, steps: Button) -> Post:
    text = partial(say, state.language)
    lines, buttons = [Line(answer.text or text("research.files_so_far"))], [steps]
    if answer.cut_short:
        lines.insert(0, Line(text("research.cut_short", cause=tell(state, answer.cut_short)), "note"))
        buttons.append(Button("continue", text("debate.button_continue"), primary=True))
    lines += (Line(f"📎 {path}") for path in _paths(state, answer))
    return Post(tuple(lines), state.opened.supervisor, buttons=tuple(buttons))


def _paths(state: TaskState, answer: Answered) -> list[str]:
    folder = state.opened.folder
    return [str(PurePath(folder, file.name)) if folder else file.name for file in answer.files]


def _links(state: TaskState, seq: int) -> list[Line]:
    """What the worker was really given, whatever its report claims."""
    numbers: list[int] = []
    while not isinstance(state.record(seq := seq - 1).event, Assigned):
        if isinstance(state.record(seq).event, ToolFinished):
            numbers += state.source_numbers.get(seq, ())
    sources = {state.sources[n - 1].url: n for n in sorted(numbers, reverse=True)}
    return [
        Line(f"[{n}] {shorten(state.sources[n - 1].title, 80)}", "note", state.sources[n - 1].url)
        for n in sorted(sources.values())[-_MOST_LINKS:]
    ]


def _line(state: TaskState, record: Record) -> dict[str, Any] | None:
    event, speaker = record.event, state.opened.supervisor
    fields: dict[str, Any] = {}
    match event:
        case TaskOpened():
            return {"speaker": author_name(state, event), "text": state.task, "title": event.topic}
        case ApprovalGiven():
            post = _post(state, record, "")
            said = post.lines[0].text if post else ""
            return {"speaker": author_name(state, event), "text": said, "approved": event.approved}
        case Assigned():
            fields = {"worker": state.persona(event.worker).name}
        case ToolsRequested():
            speaker = state.persona(event.worker)
            calls = [{"tool": call.tool, "arguments": call.arguments} for call in event.calls]
            fields = {"text": "\n".join(map(describe_call, event.calls)), "calls": calls}
        case AboutCall():
            speaker, call = state.call_of(event)
            fields = {"text": event.text or describe_call(call), "tool": call.tool}
            fields |= {"outcome": event.outcome} if isinstance(event, ToolFinished) else {}
        case Stumbled():
            speaker = state.persona(event.speaker)
        case Reported():
            speaker, fields = state.persona(event.worker), {"failed": event.failed}
        case Answered():
            cause = event.cut_short and tell(state, event.cut_short)
            fields = {"files": _paths(state, event), "cut_short": cause}
    if not isinstance(event, Work):
        return None
    usage = {"usage": event.bill.model_dump()} if event.bill else {}
    return {"speaker": speaker.name, "text": event.text} | fields | usage


def _progress(language: str, state: TaskState) -> str:
    if state.awaited:
        return say(language, "research.awaits_approval")
    if not state.due:
        return say(language, "research.answered")
    return say(language, "research.step", step=state.stint.steps, most=state.opened.most_steps)


RESEARCH = View("research", _post, _line, _progress)
