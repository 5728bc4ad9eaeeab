"""A task's events as posts and as JSON, and the list of its steps."""

import json
import unicodedata
from collections.abc import Iterator
from functools import partial
from pathlib import PurePath
from typing import Any

from bot.core.events import Event, Record
from bot.core.language import shorten
from bot.features.research.events import (
    AboutCall,
    Answered,
    ApprovalAsked,
    ApprovalGiven,
    Assigned,
    Bill,
    FileAdded,
    ReplyRejected,
    Reported,
    StepOutcome,
    TaskOpened,
    ToolFinished,
    ToolsRequested,
)
from bot.features.research.requests import describe_call
from bot.features.research.state import TaskState
from bot.views.post import Button, Card, Line, Post, display_name, notice
from bot.views.posts import author_name, cause_text, common_post, what_is_searched, where_text_goes
from bot.views.strings import say

_EXCERPT = 500
# Escaping can double it, and a page must stay one card.
_PAGE = 1900
_MOST_LINKS = 8


def trace_page(language: str, state: TaskState, number: int) -> Post:
    pages: list[list[Line]] = [[]]
    for entry in trace_entries(language, state):
        if sum(len(line.text) + 4 for line in (*pages[-1], *entry)) > _PAGE:
            pages.append([])
        pages[-1] += entry
    number, text = min(max(number, 1), len(pages)), partial(say, language)
    turns = (("research.button_back", number - 1), ("research.button_next", number + 1))
    buttons = (Button("steps_page", text(key), argument=str(n)) for key, n in turns if 1 <= n <= len(pages))
    title = text("research.steps_title", page=number, pages=len(pages))
    return Post(card=Card(title, tuple(pages[number - 1])), buttons=tuple(buttons))


def trace_entries(language: str, state: TaskState) -> list[list[Line]]:
    entries = []
    for record in state.records:
        made = [
            [Line(heading), *([Line(shorten(body, _EXCERPT), "quote")] if body else [])]
            for heading, body in _parts(language, state, record.event)
        ]
        if made and isinstance(record.event, StepOutcome) and record.event.bill:
            made[-1].append(Line(_bill(language, record.event.bill), "note"))
        entries += made
    return entries or [[Line(say(language, "research.no_steps"))]]


def _parts(language: str, state: TaskState, event: Event) -> Iterator[tuple[str, str]]:
    text, supervisor = partial(say, language), state.opened.supervisor.name
    match event:
        case Assigned():
            yield f"{supervisor} → {state.persona(event.worker).name}", event.text
        case ToolsRequested():
            for call in event.calls:
                yield text("research.trace_call", name=state.persona(event.worker).name), describe_call(call)
        case ApprovalGiven():
            yield _approval(language, state, event), ""
        case ToolFinished():
            yield text(f"research.trace_{event.outcome}", tool=state.call_of(event)[1].tool), event.text
        case ReplyRejected():
            yield text("research.trace_retry", name=state.persona(event.speaker).name), event.text
        case Reported():
            yield text("research.trace_report", name=state.persona(event.worker).name), event.text
        case Answered() if event.text:
            yield text("research.trace_answer", name=supervisor), event.text


def _bill(language: str, bill: Bill) -> str:
    text = partial(say, language)
    cost = text("status.cost_unknown") if bill.cost is None else f"${bill.cost:.4f}"
    return text(
        "research.bill", model=bill.model, input=bill.input_tokens, output=bill.output_tokens, cost=cost
    )


def _approval(language: str, state: TaskState, event: ApprovalGiven) -> str:
    key = "research.approved" if event.approved else "research.refused"
    return say(language, key, name=author_name(state, event))


def post(state: TaskState, record: Record, how_to_join: str) -> Post | None:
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
            return Post((Line(asks), Line(_escape_invisible(describe_call(call)))), buttons=(approve, refuse))
        case ApprovalGiven():
            return notice(_approval(state.language, state, event))
        case Answered():
            return _answer(state, event, steps) if event.text or event.files else None
        case _:
            return common_post(state, record, "research")


def _escape_invisible(call: str) -> str:
    """Writes as JSON escapes the characters that are unseen, or that reorder the text around them."""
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
        lines.insert(
            0, Line(text("research.cut_short", cause=cause_text(state.language, answer.cut_short)), "note")
        )
        buttons.append(Button("continue", text("debate.button_continue"), primary=True))
    lines += (Line(f"📎 {path}") for path in _paths(state, answer))
    return Post(tuple(lines), state.opened.supervisor, buttons=tuple(buttons))


def _paths(state: TaskState, answer: Answered) -> list[str]:
    folder = state.opened.folder
    return [str(PurePath(folder, file.name)) if folder else file.name for file in answer.files]


def _links(state: TaskState, seq: int) -> list[Line]:
    """Links to the sources that the worker was really given, whatever its report claims."""
    numbers: list[int] = []
    while not isinstance(state.record(seq := seq - 1).event, Assigned):
        if isinstance(state.record(seq).event, ToolFinished):
            numbers += state.source_numbers.get(seq, ())
    sources = {state.sources[n - 1].url: n for n in sorted(numbers, reverse=True)}
    return [
        Line(f"[{n}] {shorten(state.sources[n - 1].title, 80)}", "note", state.sources[n - 1].url)
        for n in sorted(sources.values())[-_MOST_LINKS:]
    ]


def json_fields(state: TaskState, record: Record) -> dict[str, Any] | None:
    event, speaker = record.event, state.opened.supervisor
    fields: dict[str, Any] = {}
    match event:
        case TaskOpened():
            return {"speaker": author_name(state, event), "text": state.task, "title": event.topic}
        case ApprovalGiven():
            said = _approval(state.language, state, event)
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
        case ReplyRejected():
            speaker = state.persona(event.speaker)
        case Reported():
            speaker, fields = state.persona(event.worker), {"failed": event.failed}
        case Answered():
            cause = event.cut_short and cause_text(state.language, event.cut_short)
            fields = {"files": _paths(state, event), "cut_short": cause}
    if not isinstance(event, StepOutcome):
        return None
    usage = {"usage": event.bill.model_dump()} if event.bill else {}
    return {"speaker": speaker.name, "text": event.text} | fields | usage


def progress(language: str, state: TaskState) -> str:
    if state.awaited:
        return say(language, "research.awaits_approval")
    if not state.due:
        return say(language, "research.answered")
    return say(language, "research.step", step=state.attempt.steps, most=state.opened.most_steps)
