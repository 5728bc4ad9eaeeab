"""What a debate does next, from framing its motion to its recap."""

from collections import Counter
from dataclasses import dataclass

from bot.core import controls
from bot.core.cast import MAX_ROUNDS, Persona
from bot.core.causes import Cause
from bot.core.events import Ended, Member, Rested, Resumed, WrapUp
from bot.core.steps import Announce, Speak, Step, Turn
from bot.features.debate import practice
from bot.features.debate.events import SIDES, Evaluated, Framed, Judged, LeftOver, Point, Recapped, Summarised
from bot.features.debate.framing import without_sides
from bot.features.debate.points import answer_out_of_turn, left_over, points_for
from bot.features.debate.state import DebateState

CLOSING_VOTE_SECONDS = 120
# So an agent that is due is at most the third to speak.
_MOST_ANSWERS_IN_A_ROW = 2


@dataclass(frozen=True, slots=True)
class Frame(Step):
    """Turn the topic into a motion with two positions."""


@dataclass(frozen=True, slots=True)
class FindSources(Step):
    speakers: tuple[Persona, ...]
    round: int


@dataclass(frozen=True, slots=True)
class CheckQuotations(Step):
    point: int


@dataclass(frozen=True, slots=True)
class AnswerFromReadings(Step):
    """Answer a question that was asked after the debate had ended."""

    point: int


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
    if state.unchecked:
        return CheckQuotations(next(iter(state.unchecked)))
    if points := left_over(state):
        return Announce(LeftOver(points=points))
    due = _next_in_rounds(state) or _after_the_rounds(state)
    if isinstance(due, Announce) and state.floor and due.not_before <= state.records[-1].at:
        return due
    next_speaker = due.turns[0].speaker if isinstance(due, Speak) and not state.preset.members_argue else None
    is_waiting = isinstance(due, Announce) and due.not_before > 0
    is_new_round = isinstance(due, Announce) and isinstance(due.event, Resumed)
    if due and not (is_waiting or is_new_round) and state.answers_in_a_row >= _MOST_ANSWERS_IN_A_ROW:
        return due
    answer = answer_out_of_turn(state, next_speaker, rounds_go_on=state.rounds_done < state.rounds)
    return Speak((answer,)) if answer else due


def payers(state: DebateState, step: Step) -> list[Member | None]:
    """An answer out of turn counts against those who asked, and a round against whoever called for it."""
    if isinstance(step, CheckQuotations | AnswerFromReadings):
        return [state.contributions[step.point].author]
    if isinstance(step, Speak) and not step.turns[0].round:
        return [state.contributions[seq].author for seq in step.turns[0].answers]
    return [state.sponsor]


def _next_in_rounds(state: DebateState) -> Step | None:
    if state.floor:
        return practice.keep_time(state, state.floor)
    if evaluation := _due_evaluation(state):
        return evaluation
    if not (scheduled := _next_speakers(state)):
        return None
    if waiting := practice.wait_for_sides(state):
        return waiting
    if search := _due_search(state):
        return search
    first, *others = scheduled
    if practice.is_members_turn(state, first):
        return practice.give_floor(state, first)
    answers = () if state.preset.members_argue else points_for(state, first)
    return Speak((_turn(state, first, answers), *(_turn(state, speaker) for speaker in others)))


def _after_the_rounds(state: DebateState) -> Announce | None:
    is_called_for = state.waiting_order or any(point.from_chair for point in state.pending.values())
    if state.rounds < MAX_ROUNDS and is_called_for:
        return Announce(Resumed(rounds=state.rounds + 1))
    return None if state.rested else Announce(Rested(rounds=state.rounds))


def _due_evaluation(state: DebateState) -> Evaluate | None:
    """Rounds in which members argued a side are left out, since members are never scored in public."""
    done = max(state.rounds_evaluated, state.last_members_round)
    if state.preset.judge and state.rounds_done - done >= state.preset.evaluate_every:
        return Evaluate(done + 1, state.rounds_done)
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


def end(state: DebateState, by: Member | None, cause: Cause | None = None) -> Ended:
    """The event that ends a debate. In mid-course it stops spending too, so the recap uses the log alone."""
    return _ended(state, by, cause, by_model=state.rounds_done >= state.rounds)


def end_stalled(state: DebateState, name: str) -> Ended:
    cause = Cause(key="debate.stalled", values={"name": name})
    return _ended(state, None, cause, by_model=state.rounds_done > 0)


def wrap_up(state: DebateState) -> Step | None:
    assert state.ended
    plan, closing = state.ended.wrap_up, state.closing
    if plan is None or not state.topic:
        return None
    if state.unchecked:
        return CheckQuotations(next(iter(state.unchecked)))
    if closing.recap:
        return next((AnswerFromReadings(seq) for seq in state.pending if seq > closing.ended), None)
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
        for seq in sorted(state.points)
        if seq not in state.member_statements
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
