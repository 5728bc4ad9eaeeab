"""Answers to members' questions: where a discussion stands, what it has cost, and what personas exist."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial

from bot.core.cast import Persona
from bot.core.causes import Finding
from bot.core.discussion import Header
from bot.core.language import Language, shorten
from bot.core.spending import Spent, Standing, UsageReport
from bot.core.state import State
from bot.core.steps import Waiting
from bot.views.post import Card, Line, Post, display_name
from bot.views.posts import cause_text, progress
from bot.views.strings import say

_MARKS = {"ok": "✓", "warning": "!", "problem": "✗"}
_TITLE_LENGTH = 60
_GLIMPSE = 90


def findings_post(language: str, findings: Iterable[Finding]) -> Post:
    return Post(
        tuple(Line(f"{_MARKS[f.level]} {say(language, f.cause.key, **f.cause.values)}") for f in findings)
    )


def status_post(language: str, state: State, standing: Standing) -> Post:
    text = partial(say, language)
    status = text(f"status.{state.status}")
    lines = [text("status.progress", progress=progress(language, state), status=status)]
    if (halt := state.ended or state.paused) and halt.cause:
        lines.append(cause_text(state.language, halt.cause))
    if state.pending:
        lines.append(text("status.waiting_points", count=len(state.pending)))
    minute = "status.minute_of" if standing.per_minute else "status.minute"
    lines += [
        text("status.model", model=standing.model),
        text(minute, count=standing.last_minute, limit=standing.per_minute),
        describe_spending(language, standing.spent),
    ]
    return Post((*map(Line, lines), Line(text("status.id", id=state.id), "note")))


def describe_wait(language: str, waiting: Waiting) -> str:
    parts = [say(language, waiting.cause.key, **waiting.cause.values)]
    if waiting.detail:
        parts.append(say(language, waiting.detail.key, **waiting.detail.values))
    if waiting.seconds >= 120:
        parts.append(say(language, "waits.minutes", minutes=round(waiting.seconds / 60)))
    elif waiting.seconds:
        parts.append(say(language, "waits.seconds", seconds=math.ceil(waiting.seconds)))
    return " ".join(parts)


def describe_spending(language: str, spent: Spent) -> str:
    text, cost = partial(say, language), f"${spent.cost:.4f}"
    if spent.unpriced_calls and not spent.cost:
        cost = text("status.cost_unknown")
    elif spent.unpriced_calls:
        cost = text("status.cost_partly", cost=cost, calls=spent.unpriced_calls)
    line = text(
        "status.spent", calls=spent.calls, input=spent.input_tokens, output=spent.output_tokens, cost=cost
    )
    return (
        f"{line} {text('status.estimated', calls=spent.estimated_calls)}" if spent.estimated_calls else line
    )


def history_post(
    language: str, headers: Sequence[Header], link: Callable[[Header], str] = lambda h: ""
) -> Post:
    text = partial(say, language)
    lines = (Line(history_line(language, header), url=link(header)) for header in headers)
    return Post(
        (Line(text("status.history"), "heading"), *lines) if headers else (Line(text("status.no_history")),)
    )


def history_line(language: str, header: Header) -> str:
    return say(
        language,
        "status.history_line",
        id=header.id,
        date=datetime.fromtimestamp(header.active_at, UTC).date(),
        status=say(language, f"status.{header.status}"),
        title=listed_title(language, header),
    )


def usage_post(language: str, report: UsageReport) -> Post:
    days, discussions, visible = report.days, report.discussions, report.headers
    text = partial(say, language)
    if not days and not discussions:
        return Post((Line(text("status.no_usage")),))
    lines = [Line(text("status.by_day"), "heading")]
    lines += (Line(f"{day} · {describe_spending(language, spent)}") for day, spent in days)
    lines.append(Line(text("status.by_debate"), "heading"))
    for discussion, spent in discussions:
        title = (
            listed_title(language, visible[discussion]) if discussion in visible else text("status.unlisted")
        )
        lines += [Line(f"{discussion} · {title}"), Line(describe_spending(language, spent), "note")]
    return Post(tuple(lines))


def listed_title(language: str, header: Header) -> str:
    return shorten(header.title, _TITLE_LENGTH) or say(language, "debate.erased")


def settings_line(language: Language, persona: Persona, model: str) -> str:
    if persona.temperature is None:
        return model
    return say(language, "persona.settings", model=model, temperature=f"{persona.temperature:g}")


def entry_lines(language: Language, number: int, persona: Persona, model: str) -> tuple[Line, ...]:
    return (
        Line(f"{number}. {display_name(persona)} · {settings_line(language, persona, model)}"),
        Line(shorten(persona.character, _GLIMPSE), "note"),
    )


def cast_post(language: Language, cast: Sequence[Persona], labels: Mapping[str, str]) -> Post:
    if not cast:
        return Post((Line(say(language, "persona.none")),))
    lines = [line for n, p in enumerate(cast, 1) for line in entry_lines(language, n, p, labels[p.model])]
    return Post((Line(say(language, "persona.listed")), *lines))


def persona_card(language: Language, persona: Persona, labels: Mapping[str, str]) -> Card:
    settings = settings_line(language, persona, labels[persona.model])
    return Card(persona.name, (Line(persona.character), Line(settings, "note")), persona.colour)
