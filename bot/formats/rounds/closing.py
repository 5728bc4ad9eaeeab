"""How a debate ends, and the steps from there to its recap."""

from collections import Counter

from bot.core.events import Cause, Ended, Evaluated, Framed, Member
from bot.core.events.base import WrapUp
from bot.core.events.closing import Judged, Point, Recapped, Summarised
from bot.core.events.participation import SIDES
from bot.core.steps import Announce, Compare, Step, Summarise
from bot.formats import controls
from bot.formats.rounds.state import DebateState

CLOSING_VOTE_SECONDS = 120


def end(state: DebateState, by: Member | None, cause: Cause | None = None) -> Ended:
    """Stopping a debate in mid-course stops its spending too, so that recap comes from the log alone."""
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
    """Their comments. A practice turn counts among the statements instead."""
    spoken = zip(state.statement_seqs, state.statements, strict=True)
    answers = {point: seq for seq, statement in spoken for point in statement.answers}
    return tuple(
        Point(seq=seq, answer=answers.get(seq))
        for seq, point in state.contributions.items()
        if seq > state.began_at and point.text and seq not in state.pleas
    )


def _ended(state: DebateState, by: Member | None, cause: Cause | None, by_model: bool) -> Ended:
    ended = controls.end(state, by, cause)
    if not (state.statements and state.topic):
        return ended
    seconds = CLOSING_VOTE_SECONDS if state.ballots.awaits_second_votes else 0
    return ended.model_copy(update={"wrap_up": WrapUp(by_model=by_model, vote_seconds=seconds)})


def _why_not_judged(state: DebateState, plan: WrapUp) -> str:
    heard = {state.preset.persona(statement.speaker).role for statement in state.statements}
    if state.pleas:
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
