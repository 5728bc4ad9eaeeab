"""Private feedback for one member. What it quotes is cut from the log by code, never written by a model."""

import re
from dataclasses import dataclass, replace
from functools import partial

from bot.core.errors import MoothallError
from bot.core.events import Member
from bot.core.language import estimate_tokens
from bot.core.model import ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.core.sources import Citation
from bot.evidence.figures import figures
from bot.evidence.library import Library
from bot.evidence.marks import is_doubted
from bot.evidence.terms import terms
from bot.features.debate.brief import speaker_name
from bot.features.debate.readings import sections, system_prompt
from bot.features.debate.state import DebateState
from bot.features.debate.statement.argument import sentences_of
from bot.features.debate.statement.standards import remark

_REPLY_TOKENS = 300
_MOST_SENTENCES = 60
_MOST_MISQUOTATIONS = 2
_LONGEST_SENTENCE = 400
_ANSWERED_SHARE = 0.4
_REASON = re.compile(r"\b(?:because|since|so|therefore|as a result)\b|から|ので|ため|なぜなら", re.IGNORECASE)
_EXAMPLE = re.compile(
    r"\b(?:for (?:example|instance)|such as|according to)\b|例えば|たとえば|によると|https?:", re.I
)
_SCHEMA = object_schema(
    {
        "best_point": {"type": "integer"},
        "why": {"type": "string"},
        "objection": {"type": "integer"},
        "try_next": {"type": "string"},
    }
)


@dataclass(frozen=True, slots=True)
class QuotedWords:
    seq: int
    speaker: str
    text: str
    is_own: bool


@dataclass(frozen=True, slots=True)
class Feedback:
    best: QuotedWords
    objection: QuotedWords | None
    tip: str
    """The key of a stock tip, for when there is no `advice`."""
    why: str = ""
    advice: str = ""
    misquotations: tuple[Citation, ...] = ()
    link: str = ""
    """The address of the objection's post."""


def exchange_of(state: DebateState, member: Member) -> list[QuotedWords]:
    """The member's sentences, and those that were set against them, in order."""
    own = {
        seq: state.marked(seq)
        for seq, point in state.contributions.items()
        if seq > state.began_at and point.intent != "aside" and point.author and point.author.id == member.id
        if point.text
    }
    if not own:
        raise MoothallError("feedback.nothing_said")
    sides = {
        state.preset.persona(state.member_statements[seq]).role
        for seq in own
        if seq in state.member_statements
    }
    passages = [QuotedWords(seq, member.name, s, True) for seq, text in own.items() for s in _sentences(text)]
    for seq, statement in zip(state.statement_seqs, state.statements, strict=True):
        role = state.preset.persona(statement.speaker).role
        if seq in own or statement.grounded_by or role == "chair" or sides == {role}:
            continue
        if (sides and role in {"for", "against"} - sides) or own.keys() & set(statement.answers):
            name = speaker_name(state, statement)
            passages += (QuotedWords(seq, name, sentence, False) for sentence in _sentences(statement.text))
    passages.sort(key=lambda passage: passage.seq)
    kept = {
        id(passage)
        for is_own in (True, False)
        for passage in [p for p in passages if p.is_own == is_own][-_MOST_SENTENCES // 2 :]
    }
    return [passage for passage in passages if id(passage) in kept]


def by_rule(exchange: list[QuotedWords]) -> Feedback:
    """Feedback chosen by rules, for when no model can be trusted with it."""
    own = [passage for passage in exchange if passage.is_own]
    best = max(own, key=lambda passage: (not is_doubted(passage.text), _weight(passage.text)))
    unanswered = [p for p in exchange if not p.is_own and not _is_taken_up(p, own)]
    objection = max(unanswered, key=lambda passage: (passage.seq, _weight(passage.text)), default=None)
    written = " ".join(passage.text for passage in own)
    if not _REASON.search(written):
        tip = "reason"
    elif not _has_support(written):
        tip = "example"
    else:
        tip = "objection" if objection else "other_side"
    return Feedback(best, objection, f"feedback.try_{tip}")


def feedback_request(
    state: DebateState, exchange: list[QuotedWords], context_tokens: int, sources: str
) -> ModelRequest:
    assert state.framed
    say = partial(phrase, f"closing_{state.language}")
    lines = [
        f"{number}. <{tag}>{quoted(passage.text)}</{tag}>"
        for number, passage in enumerate(exchange, 1)
        for tag in ["member" if passage.is_own else "statement"]
    ]
    system, instructions = system_prompt(state), say("coach.instructions")
    room = (
        context_tokens
        - 2 * _REPLY_TOKENS
        - estimate_tokens(system + sources + instructions + state.framed.motion)
    )
    while len(lines) > 2 and estimate_tokens("\n".join(lines)) > room:
        del lines[0]
    user = say("coach.user", motion=quoted(state.framed.motion), sentences="\n".join(lines))
    return ModelRequest(
        system, sections(sources, instructions, user), _REPLY_TOKENS, temperature=0.3, schema=_SCHEMA
    )


def read_feedback(state: DebateState, library: Library, exchange: list[QuotedWords], reply: str) -> Feedback:
    """Reads feedback from a model's reply. Whatever it gets wrong is filled in by rule."""
    found, feedback = json_object(reply), by_rule(exchange)
    checks = (
        state.checks[seq] for seq in dict.fromkeys(p.seq for p in exchange if p.is_own) if seq in state.checks
    )
    wrong = tuple(each for check in checks for each in check.citations if each.result == "not_found")
    feedback = replace(feedback, misquotations=wrong[-_MOST_MISQUOTATIONS:])
    numbered = {str(number): passage for number, passage in enumerate(exchange, 1)}
    best, objection = (numbered.get(str(found.get(name))) for name in ("best_point", "objection"))
    if best and best.is_own:
        feedback = replace(feedback, best=best, why=remark(state, library, text_field(found, "why")))
    if (objection and not objection.is_own) or str(found.get("objection")) == "0":
        feedback = replace(feedback, objection=objection)
    return replace(feedback, advice=remark(state, library, text_field(found, "try_next")))


def _sentences(text: str) -> list[str]:
    return [s if len(s) <= _LONGEST_SENTENCE else f"{s[:_LONGEST_SENTENCE]}…" for s in sentences_of(text)]


def _has_support(text: str) -> bool:
    return bool(_EXAMPLE.search(text)) or any(not figure.is_casual for figure in figures(text))


def _weight(sentence: str) -> int:
    marks = bool(_REASON.search(sentence)) + _has_support(sentence)
    return 10 * marks + min(len(set(terms(sentence))), 15)


def _is_taken_up(objection: QuotedWords, own: list[QuotedWords]) -> bool:
    """Whether the member answered an objection, judged by their later use of words that were new in it."""
    before, after = (
        {term for passage in own if (passage.seq > objection.seq) == later for term in terms(passage.text)}
        for later in (False, True)
    )
    new = set(terms(objection.text)) - before
    return len(new & after) >= _ANSWERED_SHARE * len(new)
