"""Show steps: every instruction, tool call and result, with what each model call used."""

from collections.abc import Iterator
from functools import partial

from bot.core.errors import MoothallError
from bot.core.events import Event
from bot.core.events.research import (
    Answered,
    ApprovalGiven,
    Assigned,
    Bill,
    Reported,
    Stumbled,
    ToolFinished,
    ToolsRequested,
    Work,
)
from bot.core.language import shorten
from bot.core.state import State
from bot.formats.research.prompts import describe_call
from bot.formats.research.state import TaskState
from bot.views.common import author_name
from bot.views.post import Button, Card, Line, Post
from bot.views.strings import say

_EXCERPT = 500
# Escaping can double it, and a page must stay one card.
_PAGE = 1900


def trace_lines(language: str, state: State) -> list[Line]:
    return [line for entry in _entries(language, state) for line in entry]


def trace_page(language: str, state: State, number: int) -> Post:
    pages: list[list[Line]] = [[]]
    for entry in _entries(language, state):
        if sum(len(line.text) + 4 for line in (*pages[-1], *entry)) > _PAGE:
            pages.append([])
        pages[-1] += entry
    number, text = min(max(number, 1), len(pages)), partial(say, language)
    turns = (("research.button_back", number - 1), ("research.button_next", number + 1))
    buttons = (Button("steps_page", text(key), argument=str(n)) for key, n in turns if 1 <= n <= len(pages))
    title = text("research.steps_title", page=number, pages=len(pages))
    return Post(card=Card(title, tuple(pages[number - 1])), buttons=tuple(buttons))


def _entries(language: str, state: State) -> list[list[Line]]:
    if not isinstance(state, TaskState):
        raise MoothallError("research.not_a_task")
    entries = []
    for record in state.records:
        made = [
            [Line(heading), *([Line(shorten(body, _EXCERPT), "quote")] if body else [])]
            for heading, body in _parts(language, state, record.event)
        ]
        if made and isinstance(record.event, Work) and record.event.bill:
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
            key = "research.approved" if event.approved else "research.refused"
            yield text(key, name=author_name(state, event)), ""
        case ToolFinished():
            yield text(f"research.trace_{event.outcome}", tool=state.call_of(event)[1].tool), event.text
        case Stumbled():
            yield text("research.trace_retry", name=state.persona(event.speaker).name), event.text
        case Reported():
            yield text("research.trace_report", name=state.persona(event.worker).name), event.text
        case Answered() if event.text:
            yield text("research.trace_answer", name=supervisor), event.text


def _bill(language: str, bill: Bill) -> str:
    cost = say(language, "status.cost_unknown") if bill.cost is None else f"${bill.cost:.4f}"
    return say(
        language,
        "research.bill",
        model=bill.model,
        input=bill.input_tokens,
        output=bill.output_tokens,
        cost=cost,
    )
