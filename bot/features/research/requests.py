"""The supervisor's and the workers' requests, rebuilt from the log and fitted to a model's window."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bot.core.cast import Persona
from bot.core.events import Contributed
from bot.core.language import estimate_tokens, shorten
from bot.core.model import ModelRequest, Tool, ToolCall
from bot.core.prompts import phrase
from bot.core.replies import object_schema
from bot.features.research.events import Answered, FileAdded, RequestedCall, Worker
from bot.features.research.state import Job, TaskState

FINISH = "finish"
_LONGEST_REPLY = 4000
_MOST_ENTRIES = 60
_MOST_FILES = 50
_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:task|member|instruction|report|answer|reference|result)\b)", re.I)
_CUT = " […]"

Entry = tuple[str, str, str]
"""A tag, whose it is, and its text."""


def _phrase(state: TaskState, key: str, /, **values: object) -> str:
    return phrase(f"research_{state.language}", key, **values)


def supervisor_request(
    state: TaskState, workers: Sequence[Worker], files: Sequence[str], must_finish: bool, window: int
) -> ModelRequest:
    text, persona = partial(_phrase, state), state.opened.supervisor
    roster = "\n".join(
        f"- {w.persona.id}: {shorten(w.persona.character, 400)} [{', '.join((*w.servers, *w.tools))}]"
        for w in workers
    )
    choices = [FINISH] if must_finish else [*(worker.persona.id for worker in workers), FINISH]
    schema = object_schema({"next": {"type": "string", "enum": choices}, "text": {"type": "string"}})
    system = text("supervisor.system", name=persona.name, character=persona.character, workers=roster)
    left = state.opened.most_steps - state.attempt.steps
    closing = text("supervisor.must_finish") if must_finish else text("supervisor.decide", steps=left)
    request = replace(_request(persona, system, window), schema=schema)
    return _fitted(state, request, _entries(state), files, closing, window)


def worker_request(
    state: TaskState, job: Job, tools: Sequence[Tool], files: Sequence[str], window: int
) -> ModelRequest:
    """Builds a worker's next request. A worker who is given no tools is asked to report."""
    text, persona = partial(_phrase, state), job.worker.persona
    request = _request(persona, text("worker.system", name=persona.name, character=persona.character), window)
    entries = _entries(state, without=job)
    closing = text("worker.instruction", instruction=_escape_tags(job.instruction))
    if not tools:
        entries += (
            ("result", shorten(describe_call(call), 200), result.text) for call, result in job.results
        )
        return _fitted(state, request, entries, files, f"{closing}\n\n{text('worker.must_report')}", window)
    exchanges = tuple(
        tuple(
            (ToolCall(e.call.tool, e.call.arguments, e.call.id, e.call.signature), e.finished.text)
            for e in turn
            if e.finished
        )
        for turn in job.turns
    )
    return _fitted(
        state, replace(request, tools=tuple(tools), exchanges=exchanges), entries, files, closing, window
    )


def describe_call(call: RequestedCall) -> str:
    return f"{call.tool} {json.dumps(call.arguments, ensure_ascii=False)}"


def _request(persona: Persona, system: str, window: int) -> ModelRequest:
    return ModelRequest(system, "", min(_LONGEST_REPLY, window // 4), persona.temperature)


def _entries(state: TaskState, without: Job | None = None) -> list[Entry]:
    entries: list[Entry] = [
        ("reference", each.title, each.text[:20_000])
        for each in state.references.values()
        if not isinstance(each, FileAdded)
    ]
    for item in state.history[-_MOST_ENTRIES:]:
        match item:
            case Contributed() if item.text:
                entries.append(("member", item.author.name if item.author else "", item.text))
            case Answered() if item.text:
                entries.append(("answer", "", item.text))
            case Job() if item is not without:
                name = item.worker.persona.id
                entries.append(("instruction", name, item.instruction))
                if report := item.report:
                    entries.append(("report", f"{name}, FAILED" if report.failed else name, report.text))
    return entries


def _fitted(
    state: TaskState,
    request: ModelRequest,
    entries: Sequence[Entry],
    files: Sequence[str],
    closing: str,
    window: int,
) -> ModelRequest:
    """Fits the history into the window. The task, instruction and newest member's message stay whole."""
    text = partial(_phrase, state)
    listed = text("shared.files", files=_escape_tags(", ".join(files[:_MOST_FILES]))) if files else ""
    retry = text("shared.retry", cause=state.rejections[-1]) if state.rejections else ""
    newest = next((entry for entry in reversed(entries) if entry[0] == "member"), None)

    def assemble(texts: Sequence[str]) -> ModelRequest:
        rest = iter(texts)
        blocks = [_block(*e) if e is newest else _block(e[0], e[1], next(rest)) for e in entries]
        exchanges = tuple(tuple((call, next(rest)) for call, _ in turn) for turn in request.exchanges)
        parts = (_block("task", "", state.task), *blocks, listed, closing, retry)
        return replace(request, user="\n\n".join(filter(None, parts)), exchanges=exchanges)

    texts = [entry[2] for entry in entries if entry is not newest]
    texts += (result for turn in request.exchanges for _, result in turn)
    bare = assemble([_CUT] * len(texts))
    room = window - request.max_tokens - estimate_tokens(bare.system + bare.user + bare.tool_text)
    # Every step sends it all again, so a large window is not filled just because it is there.
    return assemble(_shorten_to_fit(texts, min(room, 24_000)))


def _shorten_to_fit(texts: Sequence[str], room: int) -> list[str]:
    """Cuts the longer texts until all fit in `room` tokens. The last is the newest, and may take half."""
    fitted, sizes = list(texts), list(map(estimate_tokens, texts))
    weights = [1] * (len(texts) - 1) + [max(1, len(texts) - 1)]
    room, weight = max(room, 0), sum(weights)
    for n in sorted(range(len(texts)), key=lambda n: sizes[n] / weights[n]):
        share = room * weights[n] // weight
        while estimate_tokens(fitted[n]) > max(share, 1):
            fitted[n] = fitted[n][: len(fitted[n]) * share // estimate_tokens(fitted[n])]
        room, weight = max(0, room - estimate_tokens(fitted[n])), weight - weights[n]
    return [cut if cut == whole else cut + _CUT for cut, whole in zip(fitted, texts, strict=True)]


def _block(tag: str, whose: str, text: str) -> str:
    label = f"({_escape_tags(' '.join(whose.split()))})\n" if whose else ""
    return f"<{tag}>\n{label}{_escape_tags(text)}\n</{tag}>"


def _escape_tags(text: str) -> str:
    """Disarms our own tags. Unlike `quoted`, it keeps lines and other signs, since workers copy data."""
    return _OUR_TAGS.sub("‹", text)
