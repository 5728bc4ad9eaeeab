"""What a model's words about a debate are checked against."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bot.core.events import Contributed, Statement
from bot.core.sentences import split_sentences
from bot.core.steps import Turn
from bot.evidence.library import Library
from bot.evidence.marks import is_doubted
from bot.evidence.review import Reviewed, Reviewer
from bot.features.debate.brief import length_limit, member_name, overheard, points_of, visible_statements
from bot.features.debate.cleanup import plain
from bot.features.debate.state import DebateState
from bot.features.debate.statement.checks import Standards
from bot.features.debate.statement.repetition import Said

_RECENT_POINTS = 10
_RECENT_STATEMENTS = 12
_MENTIONED_MARK = re.compile(
    r"(?<![\d%％\"”」] )(?<![\d%％\"”」])(?:[(（]\[(?:\d+ )?([✗?])\][)）]|\[(?:\d+ )?([✗?])\])"
)
_REMARK_LENGTH = {"en": 600, "ja": 300}


def standards_for(
    state: DebateState, turn: Turn, library: Library, said: Said, translations: Mapping[str, str]
) -> Standards:
    answered = points_of(state, turn)
    points = (*_recent_points(state), *overheard(state, turn).values(), *answered)
    return Standards(
        language=state.language,
        max_length=length_limit(state, turn),
        speaker=turn.speaker.name,
        other_agents=tuple(other.name for other in state.preset.cast if other.id != turn.speaker.id),
        members=tuple(sorted({member_name(point) for point in points} - {""})),
        said=said,
        reviewer=_reviewer(
            state, library, points, visible_statements(state, turn)[-_RECENT_STATEMENTS:], translations
        ),
        answering=tuple(map(member_name, answered)),
        chairs=turn.speaker.role == "chair",
    )


def remark(state: DebateState, library: Library, text: str) -> str:
    return review_remark(state, library, text).text


def review_remark(state: DebateState, library: Library, text: str) -> Reviewed:
    """A sentence or two from the Evaluator, the judge, the recap or the coach, checked as a statement is."""
    limit = _REMARK_LENGTH[state.language]
    # It may speak of the marks, which must then neither vanish nor pass for code's own.
    sentences = [plain(s) for s in split_sentences(_MENTIONED_MARK.sub(r"(\1\2)", text[: 2 * limit]))]
    while len(sentences) > 1 and sum(map(len, sentences)) > limit:
        sentences.pop()
    reviewer = _reviewer(
        state, library, _recent_points(state), state.statements[-3 * _RECENT_STATEMENTS :], {}
    )
    return reviewer.review_all(("" if state.language == "ja" else " ").join(sentences))


def reviewer_for_member(
    state: DebateState, seq: int, library: Library, translations: Mapping[str, str]
) -> Reviewer:
    """Checks the quotations in a member's message, against what was said before it."""
    points = [point for at, point in state.contributions.items() if at < seq][-_RECENT_POINTS:]
    statements = [s for at, s in zip(state.statement_seqs, state.statements, strict=True) if at < seq]
    reviewer = _reviewer(state, library, points, statements[-_RECENT_STATEMENTS:], translations)
    return replace(reviewer, names=(*reviewer.names, *state.names.values()), checks_figures=False)


def _recent_points(state: DebateState) -> list[Contributed]:
    return list(state.points.values())[-_RECENT_POINTS:]


def _reviewer(
    state: DebateState,
    library: Library,
    points: Sequence[Contributed],
    statements: Sequence[Statement],
    translations: Mapping[str, str],
) -> Reviewer:
    framing = (
        (state.framed.motion, state.framed.position_for, state.framed.position_against)
        if state.framed
        else ()
    )
    given = "\n".join((state.topic, *framing, *state.orders, *(point.text for point in points)))
    # A member's doubted quotation keeps its mark when an agent repeats it.
    doubted = [check.text for check in state.checks.values() if is_doubted(check.text)][-_RECENT_POINTS:]
    names = (*(persona.name for persona in state.cast), *map(member_name, points))
    return Reviewer(
        library,
        given,
        "\n".join((*doubted, *(statement.text for statement in statements))),
        names,
        translations,
    )
