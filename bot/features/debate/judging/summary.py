"""Writes a recap's summary. A model chooses among statements, and if it fails, the recap is still posted."""

import re
from functools import partial

from bot.core.causes import Cause
from bot.core.discussion import message_links
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Statement
from bot.core.language import estimate_tokens, shorten
from bot.core.model import Guide, ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.core.sentences import is_question
from bot.engine.caller import Account, Caller
from bot.engine.dependencies import Dependencies
from bot.evidence.library import Library
from bot.evidence.marks import is_doubted, without_marks
from bot.features.debate.brief import comments_answered, member_name
from bot.features.debate.events import SIDES, Side, Summarised
from bot.features.debate.members import MemberStatement
from bot.features.debate.memory import notes_on
from bot.features.debate.points import POINTS_PER_STATEMENT
from bot.features.debate.readings import Material, sections, system_prompt
from bot.features.debate.rules import Summarise, members_points
from bot.features.debate.state import DebateState
from bot.features.debate.statement.argument import main_argument, sentences_of
from bot.features.debate.statement.requests import statement_line
from bot.features.debate.statement.standards import remark

_REPLY_TOKENS = 500
_QUESTIONS = 2
_POINT_LENGTH = 300
_GUIDED_LENGTH = 300
_ATTEMPTS = 2
# What code puts before the chair's questions in a members' debate.
_SIDE_LABEL = re.compile("^(?:For: |Against: |(?:賛成|反対)側へ：)", re.MULTILINE)


def summary_request(state: DebateState, context_tokens: int, sources: str) -> ModelRequest:
    assert state.framed
    say = partial(phrase, f"closing_{state.language}")
    candidates = _candidates(state)
    system = system_prompt(state)
    instructions = " ".join((say("summary.instructions"), *[say("summary.best")] * bool(candidates)))
    lines = []
    for seq, statement in zip(state.statement_seqs, state.statements, strict=True):
        for point in comments_answered(state, statement)[:POINTS_PER_STATEMENT]:
            text = quoted(shorten(point.text, _POINT_LENGTH))
            lines.append(f"<member>{quoted(member_name(point))}: {text}</member>")
        lines.append(
            f"#{seq} ({state.preset.persona(statement.speaker).role}) {statement_line(state, statement)}"
        )
    room = (
        context_tokens
        - 2 * _REPLY_TOKENS
        - estimate_tokens(system + sources + instructions + state.framed.motion)
    )
    while len(lines) > 1 and estimate_tokens("\n".join(lines)) > room:
        del lines[len(lines) // 3]
    text_schema = {"type": "string"}
    schema = object_schema(
        {"agreed": text_schema, "disputed": text_schema, "questions": {"type": "array", "items": text_schema}}
        | {f"best_{side}": {"type": "integer"} for side in candidates}
    )
    user = say("summary.user", motion=quoted(state.framed.motion), statements="\n".join(lines))
    return ModelRequest(
        system, sections(sources, user, instructions), _REPLY_TOKENS, temperature=0.3, schema=schema
    )


def read_summary(state: DebateState, library: Library, reply: str) -> Summarised | None:
    found, fallback = json_object(reply), from_log(state, None)
    agreed, disputed = (remark(state, library, text_field(found, name)) for name in ("agreed", "disputed"))
    if not (agreed or disputed):
        return None
    asked = found["questions"] if isinstance(found.get("questions"), list) else []
    questions = [
        text for each in asked[:10] if isinstance(each, str) and (text := remark(state, library, each))
    ]
    best = {
        side: seq
        for side, statements in _candidates(state).items()
        for seq in statements
        if str(found.get(f"best_{side}")).removeprefix("#") == str(seq)
    }
    return Summarised(
        agreed=agreed,
        disputed=disputed,
        questions=tuple(questions[:_QUESTIONS]) or fallback.questions,
        best=fallback.best | best,
        best_by_model=best.keys() == fallback.best.keys(),
    )


def guided_requests(state: DebateState) -> list[ModelRequest]:
    """A small model's summary requests: one sentence on what was agreed, and one on what was not."""
    assert state.framed
    say = partial(phrase, "closing_en")
    debaters = (s for s in state.statements if state.preset.persona(s.speaker).role != "chair" and s.round)
    openings = {s.speaker: s.text for s in reversed(list(debaters))}
    heard = "\n".join(
        say("summary_small.heard", text=quoted(shorten(without_marks(text), _GUIDED_LENGTH)))
        for text in list(openings.values())[:4]
    )
    return [
        ModelRequest(
            say("summary_small.system", motion=quoted(state.framed.motion)),
            f"{heard}\n\n{say(f'summary_small.{name}')}",
            max_tokens=70,
            temperature=0.3,
            guide=Guide(say(f"summary_small.{name}_lead"), sentences=1),
        )
        for name in ("agreed", "disputed")
    ]


def read_guided(state: DebateState, library: Library, agreed: str, disputed: str) -> Summarised:
    written = {"agreed": remark(state, library, agreed), "disputed": remark(state, library, disputed)}
    return from_log(state, None).model_copy(update=written)


def from_log(state: DebateState, cause: Cause | None) -> Summarised:
    """A summary by rule: the latest questions, and each side's first statement with most quotations found."""
    chairs = {speaker.id for speaker in state.preset.speakers if speaker.role == "chair"}
    asked = (
        sentence
        for statement in reversed(state.statements)
        if statement.speaker in chairs or not chairs
        # Erasure would not find a copy of a member's short question.
        if not (statement.invites or statement.grounded_by or isinstance(statement, MemberStatement))
        for sentence in sentences_of(_SIDE_LABEL.sub("", statement.text))
        if is_question(sentence)
    )
    best = {
        side: max(statements, key=lambda seq: _quotations_found(statements[seq]))
        for side, statements in _candidates(state).items()
    }
    questions = tuple(dict.fromkeys(filter(None, asked)))[:_QUESTIONS]
    return Summarised(questions=questions, best=best, cause=cause)


def _candidates(state: DebateState) -> dict[Side, dict[int, Statement]]:
    """Each side's candidates for best argument. An aside, or what code doubted, is only a last resort."""
    assert state.framed
    motion = state.framed.motion

    def is_fit(statement: Statement) -> bool:
        # Google's terms forbid cutting the text that it has grounded.
        argument = "" if statement.grounded_by else main_argument(statement.text, motion, state.language, 0)
        return bool(argument) and not is_doubted(statement.text)

    found = {}
    for side in SIDES:
        own = {
            seq: statement
            for seq, statement in zip(state.statement_seqs, state.statements, strict=True)
            if state.preset.persona(statement.speaker).role == side
        }
        if own:
            found[side] = {seq: s for seq, s in own.items() if is_fit(s)} or own
    return found


def _quotations_found(statement: Statement) -> int:
    return sum(citation.result == "found" for citation in statement.citations)


async def summarise(
    deps: Dependencies, state: DebateState, step: Summarise, material: Material, account: Account
) -> Summarised:
    # First, so that a lost database does not cost a reply that was paid for.
    header = await deps.store.catalogue.header(state.id)
    links = message_links(header.place, await deps.store.log.receipts(state.id)) if header else {}
    try:
        if not step.by_model:
            raise MoothallError("recap.stopped_early")
        written = await _write(deps.models.caller(state.chair.model), state, material, account)
    except StoreError:
        raise
    except MoothallError as error:
        written = from_log(state, Cause.of(error))
    shown = {*written.best.values(), *(point.answer for point in members_points(state))}
    links = {seq: link for seq, link in links.items() if seq in shown}
    return written.model_copy(update={"links": links, "notes": notes_on(state, written)})


async def _write(caller: Caller, state: DebateState, material: Material, account: Account) -> Summarised:
    model = await caller.prepare()
    library, sources = await material.for_review(state, caller, account)
    if model.is_guided_in(state.language):
        replies = [await caller.call(account, "summary", each) for each in guided_requests(state)]
        return read_guided(state, library, *(reply.text for reply in replies))
    for _ in range(_ATTEMPTS):
        reply = await caller.call(
            account, "summary", summary_request(state, caller.info.context_tokens, sources)
        )
        if written := read_summary(state, library, reply.text):
            return written
    raise MoothallError("recap.unreadable")
