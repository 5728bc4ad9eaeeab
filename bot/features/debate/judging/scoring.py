"""The judge's prompt, and the arithmetic that is never left to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.cast import Rubric
from bot.core.echoes import GAP, ways_to_name, without_names
from bot.core.events import Statement
from bot.core.language import estimate_tokens, shorten
from bot.core.model import ModelRequest
from bot.core.prompts import phrase, prompt_file, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.evidence.library import Library
from bot.features.debate.brief import comments_answered
from bot.features.debate.events import Evaluated, Measures, Verdict
from bot.features.debate.members import MemberStatement
from bot.features.debate.points import POINTS_PER_STATEMENT
from bot.features.debate.readings import sections, system_prompt
from bot.features.debate.rules import Evaluate
from bot.features.debate.state import DebateState
from bot.features.debate.statement.repetition import repetition
from bot.features.debate.statement.requests import statement_line
from bot.features.debate.statement.standards import remark

_REPLY_TOKENS = 350
_POINT_LENGTH = 300
_EARLIER_STATEMENTS = 9


@dataclass(frozen=True, slots=True)
class Scorecard:
    scores: dict[str, int]
    strength: str
    problem: str

    @property
    def total(self) -> int:
        return sum(self.scores.values())


def scoring_request(
    state: DebateState, step: Evaluate, context_tokens: int, sources: str = ""
) -> ModelRequest:
    assert state.framed
    lines = []
    for statement in _statements(state, step)[1]:
        for point in comments_answered(state, statement)[:POINTS_PER_STATEMENT]:
            lines.append(f"<member>{quoted(shorten(point.text, _POINT_LENGTH))}</member>")
        lines.append(statement_line(state, statement))
    assert state.preset.rubric
    fixed = system_prompt(state) + sources + instructions(state, state.preset.rubric) + state.framed.motion
    room = context_tokens - 2 * _REPLY_TOKENS - estimate_tokens(fixed)
    while len(lines) > 1 and estimate_tokens("\n".join(lines)) > room:
        del lines[0]
    return _request(state, state.preset.rubric, state.framed.motion, lines, sources)


def check_requests(state: DebateState) -> tuple[ModelRequest, ModelRequest]:
    """Requests to score a good debate and a deliberately bad one, by the rubric for a policy motion."""
    rubric = state.opened.preset.rubric
    assert rubric
    sample = prompt_file(state.language)["judge_check"]
    speakers = state.preset.speakers

    def request(texts: Sequence[str]) -> ModelRequest:
        statements = (
            Statement(speaker=speakers[index % len(speakers)].id, round=1, text=text, seen=0)
            for index, text in enumerate(texts)
        )
        return _request(state, rubric, sample["motion"], [statement_line(state, s) for s in statements], "")

    return request(sample["good"]), request(sample["bad"])


def tells_apart(rubric: Rubric, good: Scorecard | None, bad: Scorecard | None) -> bool:
    """Whether the good debate leads by a point per criterion, and the bad one does not pass."""
    if good is None or bad is None:
        return False
    return good.total - bad.total >= len(rubric.criteria) and bad.total < rubric.good_total


def read_scorecard(rubric: Rubric, reply: str) -> Scorecard | None:
    """Reads the scores; None unless each is a whole number from 1 to 5. The model's own total is ignored."""
    found = json_object(reply)
    given = found["scores"] if isinstance(found.get("scores"), dict) else found
    given = {key.casefold(): value for key, value in given.items()}
    scores = {}
    for criterion in rubric.criteria:
        value = given.get(criterion.id.casefold(), given.get(criterion.name.casefold()))
        score = str(value.get("score") if isinstance(value, dict) else value)
        score = score.removesuffix("/5").removesuffix(".0")
        if score not in ("1", "2", "3", "4", "5"):
            return None
        scores[criterion.id] = int(score)
    return Scorecard(scores, text_field(found, "good_point"), text_field(found, "problem"))


def evaluation(
    state: DebateState, step: Evaluate, card: Scorecard | None, reliable: bool, library: Library
) -> Evaluated:
    assert state.preset.rubric
    verdict: Verdict = "not_scored" if reliable else "judge_unreliable"
    if card:
        verdict = "good" if card.total >= state.preset.rubric.good_total else "needs_improvement"
    earlier, judged = _statements(state, step)
    return Evaluated(
        first_round=step.first_round,
        last_round=step.last_round,
        verdict=verdict,
        scores=card.scores if card else {},
        strength=_unnamed(state, remark(state, library, card.strength)) if card else "",
        problem=_unnamed(state, remark(state, library, card.problem)) if card else "",
        measures=Measures(
            repetition=repetition([s.text for s in earlier[-_EARLIER_STATEMENTS:]], [s.text for s in judged]),
            points=len(state.points) - sum(isinstance(s, MemberStatement) for s in state.statements),
            points_answered=sum(len(comments_answered(state, s)) for s in state.statements),
        ),
    )


def _unnamed(state: DebateState, text: str) -> str:
    """The card is public, so it may praise or blame no member by name."""
    names = ways_to_name(state.names.values(), state.opened.subject())
    member = phrase(f"closing_{state.language}", "verdict.member")
    return GAP.join(without_names(part, names).replace(GAP, member) for part in text.split(GAP))


def _statements(state: DebateState, step: Evaluate) -> tuple[list[Statement], list[Statement]]:
    """The statements before the rounds to be judged, and those from then on."""
    statements = state.statements
    first = next((i for i, s in enumerate(statements) if s.round >= step.first_round), len(statements))
    return statements[:first], statements[first:]


def instructions(state: DebateState, rubric: Rubric) -> str:
    judge = state.preset.judge
    assert judge
    criteria = (
        "\n".join((f"{c.id} ({c.name})", *(f"{score}: {level}" for score, level in enumerate(c.levels, 1))))
        for c in rubric.criteria
    )
    return phrase(
        state.language,
        "judge.instructions",
        name=judge.name,
        character=judge.character.strip(),
        criteria="\n\n".join(criteria),
    )


def _request(
    state: DebateState, rubric: Rubric, motion: str, lines: Sequence[str], sources: str
) -> ModelRequest:
    score, text = {"type": "integer", "enum": [1, 2, 3, 4, 5]}, {"type": "string"}
    scores = {criterion.id: score for criterion in rubric.criteria}
    ids = ", ".join(f'"{name}"' for name in scores)
    debate = phrase(
        state.language, "judge.debate", motion=quoted(motion), statements="\n".join(lines), ids=ids
    )
    user = sections(sources, instructions(state, rubric), debate)
    schema = object_schema({"good_point": text, "problem": text} | scores)
    return ModelRequest(system_prompt(state), user, _REPLY_TOKENS, temperature=0, schema=schema)
