"""What a speaker is given for one turn."""

from collections.abc import Callable, Mapping, Sequence

from bot.core.echoes import ways_to_name, without_names
from bot.core.events import Contributed, Statement
from bot.core.model import ModelRequest
from bot.core.steps import Turn
from bot.evidence.terms import terms
from bot.features.debate.members import MemberStatement
from bot.features.debate.points import POINTS_PER_STATEMENT, alike
from bot.features.debate.state import DebateState

_MOST_OVERHEARD = 8
_LEAST_USED_TERMS = 2
_POINTS_IN_LENGTH = 4
Brief = tuple[ModelRequest | str | Callable[[str], ModelRequest], ...]
"""Requests for replies, and text that code wrote, which one after another make the statement.
A function makes its request from the statement so far."""


def groups_of(state: DebateState, turn: Turn) -> list[list[Contributed]]:
    """The points that the turn answers, with code's marks, and with like ones together."""
    return [[_marked(state, seq) for seq in group] for group in alike(state, turn.answers)]


def points_of(state: DebateState, turn: Turn) -> list[Contributed]:
    """The points that a speaker is shown: the first few of each group."""
    return [point for group in groups_of(state, turn) for point in group[:POINTS_PER_STATEMENT]]


def overheard(state: DebateState, turn: Turn) -> dict[int, Contributed]:
    """What members have lately said among themselves, which a speaker may use in its turn."""
    return {
        seq: _marked(state, seq) for seq in state.chat[-_MOST_OVERHEARD:] if turn.round and not turn.blind
    }


def chat_taken_up(state: DebateState, chat: Mapping[int, Contributed], text: str) -> list[int]:
    """The chat that a statement uses: it names the member, and has words of theirs beyond the topic's."""
    if not chat:
        return []
    used = set(terms(text)).difference(terms(f"{state.topic} {' '.join(state.names.values())}"))
    return [
        seq
        for seq, message in chat.items()
        if without_names(text, ways_to_name([member_name(message)])) != text
        and len(used.intersection(terms(message.text))) >= _LEAST_USED_TERMS
    ]


def length_limit(state: DebateState, turn: Turn) -> int:
    """The preset's length, and more for a statement that owes many answers."""
    return (
        state.preset.max_length * max(len(alike(state, turn.answers)), _POINTS_IN_LENGTH) // _POINTS_IN_LENGTH
    )


def _marked(state: DebateState, seq: int) -> Contributed:
    point = state.contributions[seq]
    return point.model_copy(update={"text": state.marked(seq)}) if seq in state.checks else point


def member_name(point: Contributed) -> str:
    return point.author.name if point.author else ""


def speaker_name(state: DebateState, statement: Statement) -> str:
    return (
        statement.name
        if isinstance(statement, MemberStatement)
        else state.preset.persona(statement.speaker).name
    )


def comments_answered(state: DebateState, statement: Statement) -> list[Contributed]:
    """The members' comments that a statement answers. A side's turn counts among the statements instead."""
    points = (_marked(state, seq) for seq in statement.answers if seq not in state.member_statements)
    return [point for point in points if point.text]


def rebuts_members(state: DebateState, turn: Turn) -> bool:
    return any(seq in state.member_statements for seq in turn.answers)


def visible_statements(state: DebateState, turn: Turn) -> Sequence[Statement]:
    return () if turn.blind else state.statements


def statement_to_answer(state: DebateState, turn: Turn) -> Statement | None:
    """The latest statement from another debater, which this turn should answer."""
    chairs = {speaker.id for speaker in state.preset.speakers if speaker.role == "chair"}
    ignored = chairs | {turn.speaker.id}
    return next((s for s in reversed(visible_statements(state, turn)) if s.speaker not in ignored), None)


def chair_comments(state: DebateState, turn: Turn) -> list[Contributed]:
    """The human chair's comments that were taken up earlier in this round, and meant for every speaker."""
    recent = state.statements[-len(state.preset.speakers) :] if turn.round else ()
    answered = (state.contributions[seq] for s in recent if s.round == turn.round for seq in s.answers)
    return [point for point in answered if point.from_chair and point.text and not point.addressee]


def statements_replied_to(state: DebateState, turn: Turn) -> list[Statement]:
    seqs = dict.fromkeys(point.reply_to for point in points_of(state, turn) if point.reply_to)
    return [event for seq in seqs if isinstance(event := state.record(seq).event, Statement)]
