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
    name_of,
    points_of,
    statement_to_answer,
    visible_statements,
)
from bot.formats.rounds.gate import Flaw
from bot.formats.rounds.state import DebateState
from bot.formats.wording import phrase, quoted

OWN_MEMORY = 3
REASONED_STATEMENT = object_schema({"reasons": {"type": "string"}, "statement": {"type": "string"}})
_TEMPLATE_TOKENS = 80
_OLDER_POINT_LENGTH = 600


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
    system, task = _system(state, turn), _task(state, turn, flaw, bool(excerpts))
    points = chair_comments(state, turn) + points_of(state, turn)
    point_lines = [_point_line(point, whole=point is points[-1]) for point in points]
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
    name = state.preset.persona(statement.speaker).name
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
        side=say(f"speak.side_{speaker.role}", **state.framed.model_dump()),
        rules="\n".join(f"- {rule}" for rule in (*preset.rules, *orders)),
        # Models overshoot, and the cut would take the last sentence: often the chair's question.
        target=preset.max_length * 2 // 3,
        limit=preset.max_length,
    )


def _task(state: DebateState, turn: Turn, flaw: Flaw | None, has_sources: bool) -> str:
    say = partial(phrase, state.language)
    names = ", ".join(dict.fromkeys(quoted(name_of(point)) for point in points_of(state, turn)))
    lines = _round_task(state, turn, names) if turn.round else [say("speak.answer_only", names=names)]
    if has_sources:
        lines.append(say("speak.bring_in" if turn.speaker.role == "chair" and turn.round else "speak.cite"))
    if turn.reveals:
        lines.append(say("speak.reasons"))
    if flaw:
        lines.append(say(f"retry.{flaw}"))
    return "\n".join(lines)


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
        lines.append(say("speak.respond", name=state.preset.persona(latest.speaker).name))
    if turn.invites:
        lines.append(say("speak.invite"))
    return lines


def _point_line(point: Contributed, whole: bool) -> str:
    text = point.text if whole else shorten(point.text, _OLDER_POINT_LENGTH)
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
            if index not in history and fits(line := statement_line(state, statements[index])):
                history[index] = line

    remember([*recent[:2], *own])
    sources = [excerpt for excerpt in excerpts if fits(_source_line(excerpt))]
    remember(recent)
    return sources, [history[index] for index in sorted(history)]
