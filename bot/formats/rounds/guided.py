"""A turn's prompts for a small model: its side restated, one thing to answer, a new angle, a prefill."""

from collections.abc import Sequence
from random import Random

from bot.core.events import Contributed
from bot.core.language import shorten
from bot.core.model import Guide, ModelRequest
from bot.core.state import State
from bot.core.steps import Turn
from bot.formats.rounds.brief import Brief, Excerpt, name_of, points_of, statement_to_answer
from bot.formats.rounds.gate import Flaw
from bot.formats.wording import phrase, quoted, wording

_OLDER_POINT_LENGTH = 300
_NAME_LENGTH = 32


def guided_brief(state: State, turn: Turn, excerpts: Sequence[Excerpt], flaw: Flaw | None) -> Brief:
    script = _Script(state, turn, excerpts, retry=flaw is not None)
    points = points_of(state, turn)
    requests = [script.answer(point, whole=point is points[-1]) for point in points]
    if turn.speaker.role == "chair":
        requests += script.chair(briefly=bool(points))
    elif len(points) < 2:
        requests.append(script.argue(briefly=bool(points)))
    material = (state.opened.topic, *(e.text for e in excerpts), *(f"{name_of(p)} {p.text}" for p in points))
    return Brief(tuple(requests), "\n".join(material))


def reasons_request(state: State, turn: Turn, statement: str) -> ModelRequest:
    return _Script(state, turn, (), retry=False).reasons(statement)


class _Script:
    def __init__(self, state: State, turn: Turn, excerpts: Sequence[Excerpt], retry: bool) -> None:
        assert state.framed
        self._state, self._turn, self._role = state, turn, turn.speaker.role
        claims = {"for": state.framed.position_for, "against": state.framed.position_against}
        self._values = {
            "name": turn.speaker.name,
            "claim_for": _as_clause(claims["for"]),
            "claim_against": _as_clause(claims["against"]),
            "claim": _as_clause(claims.get(self._role, "")),
        }
        self._source = phrase("small", "turn.source", text=quoted(excerpts[0].text)) if excerpts else ""
        spoken = sum(1 for statement in state.statements if statement.speaker == turn.speaker.id)
        self._position = spoken + (5 if retry else 0)

    def argue(self, briefly: bool) -> ModelRequest:
        latest = statement_to_answer(self._state, self._turn)
        stage = self._state.preset.focus_of(self._turn.round).id if self._turn.round else ""
        if briefly:
            stage = "further"
        elif latest is None:
            stage = "opening"
        elif stage not in ("rebut", "propose"):
            stage = "survey"
        heard = ""
        if latest and stage == "rebut":
            heard = phrase("small", "turn.opponent", text=quoted(latest.text))
        return self._request(stage, heard, sentences=1 if briefly else 2)

    def answer(self, point: Contributed, whole: bool) -> ModelRequest:
        text = quoted(point.text if whole else shorten(point.text, _OLDER_POINT_LENGTH))
        member = shorten(quoted(name_of(point)), _NAME_LENGTH)
        heard = phrase("small", "turn.member", member=member, text=text)
        return self._request("answer", heard, sentences=1, member=member)

    def chair(self, briefly: bool) -> list[ModelRequest]:
        latest = {statement.speaker: statement.text for statement in self._state.statements[-6:]}
        heard = "\n".join(
            phrase("small", "turn.debater", name=speaker.name, text=quoted(latest[speaker.id]))
            for speaker in self._state.preset.speakers
            if speaker.role != "chair" and speaker.id in latest
        )
        question = "invite" if self._turn.invites else "question"
        stages = (question,) if briefly else ("agreed", "overlooked", question)
        return [self._request(stage, heard if stage == "agreed" else "", sentences=1) for stage in stages]

    def reasons(self, statement: str) -> ModelRequest:
        return self._request("reasons", phrase("small", "turn.own", text=quoted(statement)), sentences=1)

    def _request(self, stage: str, heard: str, sentences: int, member: str = "") -> ModelRequest:
        role = wording("small")[self._role]
        values = self._values | {"angle": self._pick(role["angles"]), "member": member}
        parts = (self._source, heard, role[stage]["ask"].format(**values))
        return ModelRequest(
            role["system"].format(**values),
            "\n\n".join(part for part in parts if part),
            max_tokens=50 * sentences + 10,
            temperature=self._turn.speaker.temperature,
            guide=Guide(self._pick(role[stage]["leads"]).format(**values), sentences),
        )

    def _pick(self, pool: list[str]) -> str:
        """In an order of the debate's own, without a repeat until the pool is used up."""
        return Random(self._state.id).sample(pool, len(pool))[self._position % len(pool)]


def _as_clause(claim: str) -> str:
    first = claim.partition(" ")[0]
    is_plain_word = first != "I" and (first[1:].islower() or len(first) == 1)
    return (claim[0].lower() + claim[1:] if is_plain_word else claim).rstrip(".")
