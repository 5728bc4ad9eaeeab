"""Which of the members' points are answered next, by whom, and which of them belong together."""

from collections.abc import Iterable
from functools import lru_cache

from bot.core.cast import MAX_ROUNDS, Persona
from bot.core.steps import Turn
from bot.evidence.terms import terms
from bot.features.debate.state import DebateState

# A 90-word statement can do justice to no more. Like points count as one.
POINTS_PER_STATEMENT = 3
# Questions may not wait, so a statement grows longer to take them all.
_MOST_QUESTIONS = 12
_STATEMENTS_UNTIL_LEFT = 3
_ALIKE_SHARE = 0.6


def alike(state: DebateState, points: Iterable[int]) -> list[list[int]]:
    """The points in groups that say much the same, in the order in which each group began."""
    common = _terms(" ".join((state.topic, *(persona.name for persona in state.cast))))
    groups: list[tuple[frozenset[str], int, list[int]]] = []
    for seq in points:
        point = state.contributions[seq]
        own = _terms(point.text) - common
        for words, reply_to, group in groups:
            # Two bare "why?"s are alike only if they are asked of the same statement.
            is_same_reply = not (own or words) and reply_to == point.reply_to
            if is_same_reply or len(own & words) > _ALIKE_SHARE * (len(own) + len(words)) / 2:
                group.append(seq)
                break
        else:
            groups.append((own, point.reply_to, [seq]))
    return [group for _, _, group in groups]


def points_for(state: DebateState, speaker: Persona, out_of_turn: bool = False) -> tuple[int, ...]:
    """Every question that was put to the speaker, and then the points that most members have made."""
    addressees = {seq: _addressee(state, point.addressee) for seq, point in state.pending.items()}
    most = POINTS_PER_STATEMENT if state.opened.small_model else _MOST_QUESTIONS
    groups = alike(state, (seq for seq, persona in addressees.items() if persona == speaker))[:most]
    # Where a person chairs, a point for nobody in particular waits for the next round.
    if not (out_of_turn and _room_waits(state)):
        room = alike(state, (seq for seq, persona in addressees.items() if persona is None))
        room.sort(key=lambda group: -len({state.contributions[seq].author for seq in group}))
        groups += room[: max(POINTS_PER_STATEMENT - len(groups), not out_of_turn)]
    return tuple(sorted(seq for group in groups for seq in group))


def answer_out_of_turn(state: DebateState, next_speaker: Persona | None, rounds_go_on: bool) -> Turn | None:
    """The answer to the oldest question, unless `next_speaker` can give it in its turn.

    A point to the room waits for the next turn, unless none is coming.
    """
    asked = (_addressee(state, point.addressee) for point in state.pending.values())
    speaker = next(filter(None, asked), None)
    if speaker is None and state.pending and not (rounds_go_on or _room_waits(state)):
        speaker = _longest_silent(state)
    if speaker is None or speaker == next_speaker:
        return None
    return Turn(speaker, 0, points_for(state, speaker, out_of_turn=True))


def left_over(state: DebateState) -> tuple[int, ...]:
    """Once a point has been passed over too often, all that have been. A late answer would help nobody."""
    waiting = [seq for seq in state.pending if state.passed_over[seq]]
    is_due = any(state.passed_over[seq] >= _STATEMENTS_UNTIL_LEFT for seq in waiting)
    return tuple(waiting) if is_due else ()


def _room_waits(state: DebateState) -> bool:
    return state.preset.waits and state.rounds < MAX_ROUNDS


def _addressee(state: DebateState, persona_id: str) -> Persona | None:
    """The speaker who answers for that persona. The judge never debates, so the chair answers for it."""
    speakers = state.preset.speakers
    if state.preset.judge and persona_id == state.preset.judge.id:
        return next((speaker for speaker in speakers if speaker.role == "chair"), None)
    return next((speaker for speaker in speakers if speaker.id == persona_id), None)


def _longest_silent(state: DebateState) -> Persona:
    agents = [speaker for speaker in state.preset.speakers if speaker in state.agents]
    free = [speaker for speaker in agents if not state.side_held_for(speaker)]
    debaters = [speaker for speaker in free if speaker.role != "chair"] or free
    last_heard = {statement.speaker: index for index, statement in enumerate(state.statements)}
    return min(debaters or agents, key=lambda speaker: last_heard.get(speaker.id, -1))


# The rules ask about every waiting point at every step.
@lru_cache(maxsize=512)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))
