"""Which side argued better: asked in both orders, with the names hidden."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.core.causes import Cause
from bot.core.events import Statement
from bot.core.language import Language, estimate_tokens
from bot.core.model import Guide, ModelInfo, ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.evidence.library import Library
from bot.features.debate.events import SIDES, Judged, Side
from bot.features.debate.readings import sections
from bot.features.debate.state import DebateState
from bot.features.debate.statement.standards import remark

_LETTERS = ("A", "B")
_REPLY_TOKENS = 200
_SCHEMA = object_schema({"reason": {"type": "string"}, "better": {"type": "string", "enum": list(_LETTERS)}})
_LETTER = re.compile(r"(?:side\s*)?([ab])(?:側)?\W*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SideChoice:
    first_is_better: bool
    reason: str


def cases_of(state: DebateState) -> dict[Side, list[str]]:
    """Each side's statements. An answer out of turn is left out, since only one side was asked for it."""
    return {
        side: [
            _anonymous(state, statement)
            for statement in state.statements
            if statement.round and state.preset.persona(statement.speaker).role == side
        ]
        for side in SIDES
    }


def requests(
    language: Language,
    motion: str,
    one: Sequence[str],
    other: Sequence[str],
    model: ModelInfo,
    opening: tuple[str, str] = ("", ""),
) -> tuple[ModelRequest, ModelRequest]:
    """Requests that ask which case is better: with `one` shown first, and with `other` first.

    `opening` is the debate's system prompt and its sources.
    """
    table = "verdict_small" if model.is_guided_in(language) else "verdict"
    instructions, (system, sources) = phrase(f"closing_{language}", f"{table}.instructions"), opening
    room = (
        model.context_tokens - 2 * _REPLY_TOKENS - estimate_tokens(system + sources + instructions + motion)
    )
    # Both lose the same round, and keep their openings and their last words longest.
    one, other = list(one), list(other)
    while max(len(one), len(other)) > 1 and estimate_tokens("\n".join((*one, *other))) > room:
        middle = (max(len(one), len(other)) - 1) // 2
        del one[middle : middle + 1], other[middle : middle + 1]

    def request(first: Sequence[str], second: Sequence[str]) -> ModelRequest:
        a, b = ("\n".join(map(quoted, case)) for case in (first, second))
        user = phrase(f"closing_{language}", f"{table}.user", motion=quoted(motion), a=a, b=b)
        if table == "verdict_small":
            return ModelRequest(instructions, user, 8, 0, guide=Guide(choices=("Side A", "Side B")))
        return ModelRequest(system, sections(sources, instructions, user), _REPLY_TOKENS, 0, schema=_SCHEMA)

    return request(one, other), request(other, one)


def read_choice(reply: str) -> SideChoice | None:
    found = json_object(reply)
    letter = _LETTER.fullmatch(text_field(found, "better") if found else reply.strip())
    return SideChoice(letter[1].upper() == "A", text_field(found, "reason")) if letter else None


def winner(straight: SideChoice, swapped: SideChoice) -> int | None:
    """The winning case: 0 for `one`, 1 for `other`, and None when the choice followed the order instead."""
    if straight.first_is_better == swapped.first_is_better:
        return None
    return 0 if straight.first_is_better else 1


def judged(
    state: DebateState, library: Library, straight: SideChoice | None, swapped: SideChoice | None
) -> Judged:
    if straight is None or swapped is None:
        return Judged(outcome="not_judged", cause=Cause(key="debate.not_scored_why"))
    if (index := winner(straight, swapped)) is None:
        return Judged(outcome="too_close")
    names = {
        letter: agent.name
        for letter, side in zip(_LETTERS, SIDES, strict=True)
        if (agent := state.agent_of(side))
    }
    return Judged(outcome=SIDES[index], reason=remark(state, library, _named(straight.reason, names)))


def _anonymous(state: DebateState, statement: Statement) -> str:
    def hidden(key: str) -> str:
        return phrase(f"closing_{state.language}", f"verdict.{key}")

    own = state.preset.persona(statement.speaker).role
    stand_ins = {point.author.name: hidden("member") for point in state.points.values() if point.author}
    for persona in state.cast:
        is_opponent = persona.role in SIDES and persona.role != own
        stand_ins[persona.name] = hidden("opponent" if is_opponent else "someone")
    # A member called "AI" does not take the word out of a debate about it.
    names = sorted((name for name in stand_ins if name and name not in state.topic), key=len, reverse=True)
    if not names:
        return statement.text
    pattern = rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, names))})(?![A-Za-z])"
    return re.sub(pattern, lambda name: stand_ins[name[0]], statement.text)


def _named(reason: str, names: Mapping[str, str]) -> str:
    label = r"(?<![A-Za-z])(?:[Ss]ide ([AB])(?![A-Za-z])|([AB]) ?側)"
    return re.sub(label, lambda found: names[found[1] or found[2]], reason)
