"""What a debate does next, from framing its motion to its recap."""

from collections import Counter
from dataclasses import dataclass

from bot.core import controls
from bot.core.cast import MAX_ROUNDS, Persona
from bot.core.causes import Cause
from bot.core.events import Ended, Member, Rested, Resumed, WrapUp
from bot.core.steps import Announce, Speak, Step, Turn
from bot.features.debate import practice
from bot.features.debate.events import SIDES, Evaluated, Framed, Judged, Point, Recapped, Summarised
from bot.features.debate.framing import without_sides
from bot.features.debate.state import DebateState

# A 90-word statement can do justice to no more; the rest wait for the next one.
POINTS_PER_STATEMENT = 3
CLOSING_VOTE_SECONDS = 120


@dataclass(frozen=True, slots=True)
class Frame(Step):
    """Turn the topic into a motion with two positions."""


@dataclass(frozen=True, slots=True)
class FindSources(Step):
    speakers: tuple[Persona, ...]
    round: int


@dataclass(frozen=True, slots=True)
class Evaluate(Step):
    first_round: int
    last_round: int


@dataclass(frozen=True, slots=True)
class Compare(Step):
    """Judge which side argued better."""


@dataclass(frozen=True, slots=True)
class Summarise(Step):
    by_model: bool


def next_step(state: DebateState) -> Step | None:
    if not state.topic:
        # Either the chair has yet to give one, or it was erased.
        is_idle = state.rested and not state.pending
        return None if is_idle else Announce(Ended(cause=Cause(key="errors.topic_erased")))
    if state.framed is None:
        return Frame() if state.preset.has_sides or state.references else Announce(without_sides(state.topic))
    if state.floor:
        return _while_members_write(state, practice.close_floor(state, state.floor))
    evaluation = _due_evaluation(state)
    scheduled = [] if evaluation else _next_speakers(state)
    is_members_turn = bool(scheduled) and practice.is_members_turn(state, scheduled[0])
    if answer := _answer_out_of_turn(state, scheduled[0] if scheduled and not is_members_turn else None):
        return Speak((answer,))
    if evaluation:
        return evaluation
    if scheduled and (search := _due_search(state)):
        return search
    if is_members_turn:
        return practice.give_floor(state, scheduled[0])
    if scheduled:
        first, *others = scheduled
        return Speak((_turn(state, first, _points_for(state, first)), *(_turn(state, s) for s in others)))
    is_called_for = state.waiting_order or any(point.from_chair for point in state.pending.values())
    if state.rounds < MAX_ROUNDS and is_called_for:
        return Announce(Resumed(rounds=state.rounds + 1))
    return None if state.rested else Announce(Rested(rounds=state.rounds))


def _while_members_write(state: DebateState, close: Announce) -> Step:
    answer = _answer_out_of_turn(state, None) if close.not_before else None
    return Speak((answer,)) if answer else close


def _due_evaluation(state: DebateState) -> Evaluate | None:
    if state.preset.judge and state.rounds_done - state.rounds_evaluated >= state.preset.evaluate_every:
        return Evaluate(state.rounds_evaluated + 1, state.rounds_done)
    return None


def _due_search(state: DebateState) -> FindSources | None:
    """The searches that are due before the next round, which are made together."""
    number = state.rounds_done + 1
    due = [
        s
        for s in state.preset.speakers
        if _searches(state, s, number) and (number, s.id) not in state.searches
    ]
    return FindSources(tuple(due), number) if due and state.opened.search else None


def _searches(state: DebateState, speaker: Persona, number: int) -> bool:
    if number == 1:
        return state.preset.search_first
    every = state.preset.search_every
    return speaker.role == "chair" and every > 0 and (number - 1) % every == 0


def _next_speakers(state: DebateState) -> list[Persona]:
    if state.rounds_done >= state.rounds:
        return []
    taken = state.turns_taken.get(state.rounds_done + 1, ())
    waiting = [speaker for speaker in state.preset.speakers if speaker.id not in taken]
    # Members commit themselves first, and the other agent's turn is then its rebuttal.
    if waiting[0].role != "chair" and (held := [s for s in waiting if practice.is_members_turn(state, s)]):
        return held[:1]
    if _is_blind(state, waiting[0]):
        return [speaker for speaker in waiting if _is_blind(state, speaker)]
    return waiting[:1]


def _is_blind(state: DebateState, speaker: Persona) -> bool:
    is_opening = state.rounds_done == 0 and speaker.role != "chair"
    return state.preset.blind_openings and is_opening and not state.member_statements


def _turn(state: DebateState, speaker: Persona, answers: tuple[int, ...] = ()) -> Turn:
    number = state.rounds_done + 1
    invite_every = state.preset.invite_every
    return Turn(
        speaker,
        number,
        answers,
        blind=_is_blind(state, speaker),
        reveals=number in state.thinking_rounds,
        invites=speaker.role == "chair" and invite_every > 0 and number % invite_every == 0,
        searches=_searches(state, speaker, number),
    )


def _answer_out_of_turn(state: DebateState, scheduled: Persona | None) -> Turn | None:
    """An extra turn to answer the oldest point that the next scheduled speaker cannot take."""
    for point in state.pending.values():
        speaker = _addressee(state, point.addressee) or scheduled
        # Where a person chairs, a point for nobody in particular waits for the next round.
        if speaker is None and (not state.preset.waits or state.rounds == MAX_ROUNDS):
            speaker = _longest_silent(state)
        if speaker and speaker != scheduled:
            return Turn(speaker, 0, _points_for(state, speaker, out_of_turn=True))
    return None


def _points_for(state: DebateState, speaker: Persona, out_of_turn: bool = False) -> tuple[int, ...]:
    takers = (
        (speaker,) if state.preset.waits and out_of_turn and state.rounds < MAX_ROUNDS else (speaker, None)
    )
    open_to_speaker = [
        seq for seq, point in state.pending.items() if _addressee(state, point.addressee) in takers
    ]
    return tuple(open_to_speaker[:POINTS_PER_STATEMENT])


def _addressee(state: DebateState, persona_id: str) -> Persona | None:
    """The speaker who answers for a persona. The judge never debates, so the chair answers for it."""
    speakers = state.preset.speakers
    if state.preset.judge and persona_id == state.preset.judge.id:
        return next((speaker for speaker in speakers if speaker.role == "chair"), None)
    return next((speaker for speaker in speakers if speaker.id == persona_id), None)


def _longest_silent(state: DebateState) -> Persona:
    free = [speaker for speaker in state.preset.speakers if not state.side_held_for(speaker)]
    debaters = [speaker for speaker in free if speaker.role != "chair"] or free
    last_heard = {statement.speaker: index for index, statement in enumerate(state.statements)}
    return min(debaters or state.preset.speakers, key=lambda speaker: last_heard.get(speaker.id, -1))


def end(state: DebateState, by: Member | None, cause: Cause | None = None) -> Ended:
    """The event that ends a debate. In mid-course it stops spending too, so the recap uses the log alone."""
    return _ended(state, by, cause, by_model=state.rounds_done >= state.rounds)


def end_stalled(state: DebateState, name: str) -> Ended:
    cause = Cause(key="debate.stalled", values={"name": name})
    return _ended(state, None, cause, by_model=state.rounds_done > 0)


def wrap_up(state: DebateState) -> Step | None:
    assert state.ended
    plan, closing = state.ended.wrap_up, state.closing
    if plan is None or closing.recap or not state.topic:
        return None
    if state.preset.has_sides and not closing.verdict:
        cause = _why_not_judged(state, plan)
        return Announce(Judged(outcome="not_judged", cause=Cause(key=cause))) if cause else Compare()
    if not closing.summary:
        return Summarise(plan.by_model)
    due = closing.ended_at + plan.vote_seconds if state.ballots.awaits_second_votes else 0
    return Announce(_recap(state, closing.summary), not_before=due)


def members_points(state: DebateState) -> tuple[Point, ...]:
    """Members' comments, each with its answer. A practice turn counts among the statements instead."""
    spoken = zip(state.statement_seqs, state.statements, strict=True)
    answers = {point: seq for seq, statement in spoken for point in statement.answers}
    return tuple(
        Point(seq=seq, answer=answers.get(seq))
        for seq, point in state.contributions.items()
        if seq > state.began_at and point.text and seq not in state.member_statements
    )


def _ended(state: DebateState, by: Member | None, cause: Cause | None, by_model: bool) -> Ended:
    ended = controls.end(state, by, cause)
    if not (state.statements and state.topic):
        return ended
    seconds = CLOSING_VOTE_SECONDS if state.ballots.awaits_second_votes else 0
    return ended.model_copy(update={"wrap_up": WrapUp(by_model=by_model, vote_seconds=seconds)})


def _why_not_judged(state: DebateState, plan: WrapUp) -> str:
    heard = {state.preset.persona(statement.speaker).role for statement in state.statements}
    if state.member_statements:
        return "recap.never_ranked"
    if not state.preset.judge:
        return "recap.no_judge"
    if not plan.by_model:
        return "recap.stopped_early"
    return "" if heard.issuperset(SIDES) else "recap.one_sided"


def _recap(state: DebateState, summary: int) -> Recapped:
    records, summarised = state.records[state.began_at :], state.record(summary).event
    assert isinstance(summarised, Summarised)
    cited = Counter(
        citation.source
        for statement in state.statements
        for citation in statement.citations
        if citation.result in ("found", "cited")
    )
    # What members brought is listed even if nobody cited it; what a search found is not.
    brought = {number for seq in state.references for number in state.source_numbers[seq]}
    return Recapped(
        motion=next(record.seq for record in records if isinstance(record.event, Framed)),
        summary=summary,
        verdict=state.closing.verdict,
        best=tuple(summarised.best.values()),
        rounds=state.rounds_begun,
        statements=len(state.statements),
        points=members_points(state),
        sources={number: cited[number] for number in sorted({*cited, *brought} - {0})},
        source_events=tuple(state.references),
        evaluations=tuple(record.seq for record in records if isinstance(record.event, Evaluated)),
        tally=state.ballots.tally() if state.opened.votes else None,
    )
