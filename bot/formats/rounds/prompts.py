"""A turn's prompt for a capable model: one system and one user message, the stable part first."""

from collections.abc import Sequence
from functools import partial

from bot.core.events import Contributed, Spoke
from bot.core.language import estimate_tokens, shorten
from bot.core.model import ModelRequest
from bot.core.steps import Turn
from bot.evidence.library import Excerpt
from bot.formats.replies import object_schema
from bot.formats.rounds.brief import (
    Brief,
    chair_comments,
    comments_answered,
    name_of,
    points_of,
    rebuts_members,
    speaker_name,
    statement_to_answer,
    statements_replied_to,
    visible_statements,
)
from bot.formats.rounds.gate import Flaw
from bot.formats.rounds.state import DebateState
from bot.formats.rounds.teams import Pleaded
from bot.formats.wording import phrase, quoted

OWN_MEMORY = 3
REASONED_STATEMENT = object_schema({"reasons": {"type": "string"}, "statement": {"type": "string"}})
_TEMPLATE_TOKENS = 80
_OLDER_POINT_LENGTH = 600
_ANSWERED_POINT_LENGTH = 300


def brief_for(
    state: DebateState,
    turn: Turn,
    excerpts: Sequence[Excerpt],
    context_tokens: int,
    flaw: Flaw | None,
    grounded: bool = False,
) -> Brief:
    """Whatever the window, the motion, the side and the newest member point stay whole."""
    say = partial(phrase, state.language)
    system, task = _system(state, turn), _task(state, turn, flaw, excerpts)
    points = chair_comments(state, turn) + points_of(state, turn)
    point_lines = [
        _point_line(point, None if point is points[-1] else _OLDER_POINT_LENGTH) for point in points
    ]
    max_tokens = _reply_tokens(state) * (2 if turn.reveals else 1)
    fixed = "\n".join((system, task, *point_lines))
    room = context_tokens - max_tokens - _TEMPLATE_TOKENS - estimate_tokens(fixed)
    shown, history_lines = _fit(state, turn, excerpts, room)
    no_sources = say("speak.use_search" if grounded else "speak.no_sources")
    sections = (
        [say("speak.sources"), *map(_source_line, shown)] if shown else [no_sources],
        [say("speak.history"), *history_lines] if history_lines else [],
        [say("speak.points"), *point_lines] if point_lines else [],
        [task],
    )
    request = ModelRequest(
        system,
        "\n\n".join("\n".join(lines) for lines in sections if lines),
        max_tokens,
        turn.speaker.temperature,
        schema=REASONED_STATEMENT if turn.reveals else None,
        grounded=grounded,
    )
    return Brief((request,), shown)


def statement_line(state: DebateState, statement: Spoke) -> str:
    name = speaker_name(state, statement)
    if isinstance(statement, Pleaded):
        side = state.preset.persona(statement.speaker).role
        return f'<member by="{_attribute(name)}" side="{side}">{quoted(statement.text)}</member>'
    unchecked = ' checked="no"' if statement.grounded_by else ""
    return f'<statement by="{_attribute(name)}"{unchecked}>{quoted(statement.text)}</statement>'


def _reply_tokens(state: DebateState) -> int:
    return state.preset.max_length * (2 if state.language == "ja" else 3)


def _system(state: DebateState, turn: Turn) -> str:
    assert state.framed
    say, preset, speaker = partial(phrase, state.language), state.preset, turn.speaker
    orders = (say("speak.order", text=quoted(order)) for order in state.orders)
    return say(
        "speak.system",
        name=speaker.name,
        others=", ".join(other.name for other in preset.speakers if other.id != speaker.id),
        character=speaker.character.strip(),
        motion=quoted(state.framed.motion),
        side=say(
            f"speak.side_{speaker.role}",
            position_for=quoted(state.framed.position_for),
            position_against=quoted(state.framed.position_against),
        ),
        rules="\n".join(f"- {rule}" for rule in (*preset.rules, *orders)),
        # Models overshoot, and the cut would take the last sentence: often the chair's question.
        target=preset.max_length * 2 // 3,
        limit=preset.max_length,
    )


def _task(state: DebateState, turn: Turn, flaw: Flaw | None, excerpts: Sequence[Excerpt]) -> str:
    say = partial(phrase, state.language)
    names = ", ".join(dict.fromkeys(quoted(name_of(point)) for point in points_of(state, turn)))
    lines = _round_task(state, turn, names) if turn.round else [say("speak.answer_only", names=names)]
    lines += [say("speak.rebut")] if rebuts_members(state, turn) else _replied_to(state, turn)
    if excerpts:
        # Models copy the example, number and all.
        key = "speak.bring_in" if turn.speaker.role == "chair" and not turn.answers else "speak.cite"
        lines.append(say(key, number=excerpts[0].source))
    if turn.reveals:
        lines.append(say("speak.reasons"))
    if flaw:
        lines.append(say(f"retry.{flaw}"))
    return "\n".join(lines)


def _replied_to(state: DebateState, turn: Turn) -> list[str]:
    """What a bare "Why?" is about."""
    say, judge, evaluation = partial(phrase, state.language), state.preset.judge, state.last_evaluation
    addressees = {point.addressee for point in points_of(state, turn)}
    lines = [
        say("speak.reply_to", statement=statement_line(state, s)) for s in statements_replied_to(state, turn)
    ]
    if not lines and turn.speaker.id in addressees:
        lines.append(say("speak.addressed"))
    if judge and judge.id in addressees:
        scores = ", ".join(f"{name} {n}/5" for name, n in evaluation.scores.items()) if evaluation else ""
        card = quoted(f"{scores}. {evaluation.problem}") if evaluation and scores else say("speak.no_scores")
        lines.append(say("speak.for_judge", name=judge.name, card=card))
    return lines


def _open_question(state: DebateState, turn: Turn) -> list[str]:
    """The chair ends a round on a question, which is for the debaters unless it invites the members."""
    return [
        phrase(state.language, "speak.open_question", name=speaker.name)
        for statement in state.statements
        if statement.round and statement.round == turn.round - 1 and not statement.invites
        if (speaker := state.preset.persona(statement.speaker)).role == "chair"
    ]


def _round_task(state: DebateState, turn: Turn, names: str) -> list[str]:
    say, focus = partial(phrase, state.language), state.preset.focus_of(turn.round)
    lines = [say("speak.round", round=turn.round, title=focus.title, instruction=focus.instruction)]
    evaluation = state.last_evaluation
    if evaluation and evaluation.problem and evaluation.verdict == "needs_improvement":
        lines.append(say("speak.problem", problem=quoted(evaluation.problem)))
    if names:
        lines.append(say("speak.answer", names=names))
    elif chair_comments(state, turn):
        lines.append(say("speak.chair_comment"))
    if turn.speaker.role == "chair":
        lines.append(say("speak.chair"))
    elif (latest := statement_to_answer(state, turn)) is None:
        lines.append(say("speak.opening"))
    elif not names:
        lines.append(say("speak.respond", name=quoted(speaker_name(state, latest))))
        lines += _open_question(state, turn)
    if turn.invites:
        lines.append(say("speak.invite"))
    return lines


def _exchange(state: DebateState, statement: Spoke) -> str:
    """A statement after the members' points that it answered."""
    lines = (_point_line(point, _ANSWERED_POINT_LENGTH) for point in comments_answered(state, statement))
    return "\n".join((*lines, statement_line(state, statement)))


def _point_line(point: Contributed, length: int | None) -> str:
    text = shorten(point.text, length) if length else point.text
    role = ' role="chair"' if point.from_chair else ""
    return f'<member by="{_attribute(name_of(point))}"{role}>{quoted(text)}</member>'


def _source_line(excerpt: Excerpt) -> str:
    title = _attribute(excerpt.title)
    return f'<source n="{excerpt.source}" title="{title}">{quoted(excerpt.text)}</source>'


def _attribute(text: str) -> str:
    return quoted(text).replace('"', "'")


def _fit(
    state: DebateState, turn: Turn, excerpts: Sequence[Excerpt], room: int
) -> tuple[list[Excerpt], list[str]]:
    """Fills the room in order of need: the latest two statements, the speaker's own, sources, the rest."""
    statements = visible_statements(state, turn)
    newest_first = range(len(statements) - 1, -1, -1)
    recent = newest_first[: state.opened.history_depth]
    own = [index for index in newest_first if statements[index].speaker == turn.speaker.id][:OWN_MEMORY]
    history: dict[int, str] = {}

    def fits(line: str) -> bool:
        nonlocal room
        cost = estimate_tokens(line)
        if cost > room:
            return False
        room -= cost
        return True

    def remember(indexes: Sequence[int]) -> None:
        for index in indexes:
            if index not in history and fits(line := _exchange(state, statements[index])):
                history[index] = line

    remember([*recent[:2], *own])
    sources = [excerpt for excerpt in excerpts if fits(_source_line(excerpt))]
    remember(recent)
    return sources, [history[index] for index in sorted(history)]
