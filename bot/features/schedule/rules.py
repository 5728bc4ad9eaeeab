"""What a schedule owes at a given moment, and what each thing that happens makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.core.causes import Cause
from bot.features.schedule.state import Ballot, Notice, Schedule, Timing, digest_of
from bot.features.schedule.weeks import slots_around

WeeklyTask = Literal["draw", "offer", "count", "debate", "wrap_up", "tell"]
UNANSWERED_WEEKS = 2
SHORTEST_VOTE = 5 * 60
_WEEK = 7 * 86_400
_WEEKS_KEPT = 10
_OFFERED_KEPT = 3000


@dataclass(frozen=True, slots=True)
class Vote:
    week: str
    opens_at: float
    closes_at: float


def next_vote(schedule: Schedule, now: float) -> Vote | None:
    """The next vote that is owed. After an outage only the last is made up, if it ends before the next."""
    timing = schedule.timing
    if schedule.status != "on" or timing is None:
        return None
    now = max(now, schedule.since)
    while True:
        slot, following = slots_around(timing, now)
        closes_at = closing_time(timing, slot.starts_at, now)
        is_owed = slot.starts_at > schedule.since and slot.week not in schedule.weeks
        if is_owed and closes_at <= following.opens_at:
            return Vote(slot.week, max(slot.opens_at, schedule.since), closes_at)
        now = following.opens_at


def vote_to_come(schedule: Schedule, now: float) -> Vote | None:
    """Predicts the next vote. It waits for an open one, which keeps its time if the schedule is moved."""
    if not (schedule.ballot and schedule.ballot.is_open):
        return next_vote(schedule, now)
    closed = max(now, schedule.ballot.closes_at)
    vote = next_vote(counted(schedule, [0], closed), closed)
    return vote and replace(vote, opens_at=max(vote.opens_at, closed))


def closing_time(timing: Timing, planned: float, now: float) -> float:
    """When a vote that opens `now` closes. Once the planned time has gone, members get the usual hours."""
    return max(planned, now + SHORTEST_VOTE) if now < planned else now + timing.vote_hours * 3600


def next_task(schedule: Schedule, now: float) -> tuple[WeeklyTask, float] | None:
    """The schedule's next task, and the time at which it is due."""
    ballot, vote = schedule.ballot, next_vote(schedule, now)
    if ballot is None:
        if schedule.notice:
            return "tell", now
        return ("draw", vote.opens_at) if vote else None
    if not ballot.is_open:
        return "debate" if ballot.winner and not (ballot.thread or ballot.failure) else "wrap_up", now
    if not ballot.message:
        return "offer", now
    # It was opened by a clock that ran far ahead, and must not hold up the weeks in between.
    if vote and ballot.closes_at - vote.opens_at > _WEEK and ballot.closes_at - now > _WEEK:
        return "count", vote.opens_at
    return "count", ballot.closes_at


def drawn(schedule: Schedule, ballot: Ballot, digests: Sequence[str], now: float) -> Schedule:
    """Adds the ballot, unless an organiser or another process changed the schedule during the draw."""
    vote = next_vote(schedule, now)
    if schedule.ballot or not vote or vote.week != ballot.week or vote.opens_at > now:
        return schedule
    offered = (*(digest for digest in schedule.offered if digest not in digests), *digests)
    changes = {
        "ballot": ballot.model_copy(update={"channel": schedule.channel, "closes_at": vote.closes_at}),
        "weeks": (*schedule.weeks, ballot.week)[-_WEEKS_KEPT:],
        "offered": offered[-_OFFERED_KEPT:],
    }
    return schedule.model_copy(update=changes)


def ballot_changed(schedule: Schedule, ballot: str, **changes: object) -> Schedule:
    if schedule.ballot is None or schedule.ballot.id != ballot:
        return schedule
    return schedule.model_copy(update={"ballot": schedule.ballot.model_copy(update=changes)})


def counted(schedule: Schedule, choices: Sequence[int], now: float) -> Schedule:
    ballot = schedule.ballot
    if ballot is None or not ballot.is_open:
        return schedule
    assert schedule.timing
    tally = tuple(choices.count(number) for number in range(len(ballot.motions)))
    unanswered, weeks = 0 if choices else schedule.unanswered + 1, schedule.weeks
    # After a long outage, this late result stands for the weeks that were missed.
    latest, _ = slots_around(schedule.timing, now)
    if latest.starts_at <= now and latest.week not in weeks:
        weeks = (*weeks, latest.week)[-_WEEKS_KEPT:]
    schedule = ballot_changed(schedule, ballot.id, tally=tally)
    schedule = schedule.model_copy(update={"unanswered": unanswered, "weeks": weeks})
    if unanswered >= UNANSWERED_WEEKS:
        return paused(schedule, Cause(key="schedule.unanswered"), ballot.id)
    return schedule


def not_started(schedule: Schedule, ballot: Ballot, cause: Cause) -> Schedule:
    assert ballot.winner
    notice = Notice(id=ballot.id, cause=cause, motion=ballot.winner.text)
    return ballot_changed(schedule, ballot.id, failure=cause).model_copy(update={"notice": notice})


def wrapped_up(schedule: Schedule, ballot: str) -> Schedule:
    is_same = schedule.ballot is not None and schedule.ballot.id == ballot
    return schedule.model_copy(update={"ballot": None}) if is_same else schedule


def notice_sending(schedule: Schedule, notice: str, sent_after: str) -> Schedule:
    if schedule.notice is None or schedule.notice.id != notice:
        return schedule
    return schedule.model_copy(
        update={"notice": schedule.notice.model_copy(update={"sent_after": sent_after})}
    )


def notice_sent(schedule: Schedule, notice: str) -> Schedule:
    is_same = schedule.notice is not None and schedule.notice.id == notice
    return schedule.model_copy(update={"notice": None}) if is_same else schedule


def paused(schedule: Schedule, cause: Cause, notice: str) -> Schedule:
    """Pauses the schedule. `notice` is the ID of the notice that says so."""
    if schedule.status != "on":
        return schedule
    changes: dict[str, object] = {
        "status": "paused",
        "cause": cause,
        "notice": Notice(id=notice, cause=cause),
    }
    if cause.key == "schedule.refused":
        # The same motions would be refused again.
        changes["offered"] = schedule.offered
    return called_off(schedule).model_copy(update=changes)


def channel_deleted(schedule: Schedule, channel: str, notice: str) -> Schedule:
    if schedule.channel == channel:
        return paused(schedule, Cause(key="schedule.channel_gone"), notice)
    return called_off(schedule) if schedule.ballot and schedule.ballot.channel == channel else schedule


def removed(schedule: Schedule) -> Schedule:
    """Pauses the schedule of a server that removed the bot. Nothing can be posted, so nothing stays owed."""
    schedule = paused(schedule, Cause(key="discord.removed"), "")
    return schedule.model_copy(update={"ballot": None, "notice": None})


def invited_back(schedule: Schedule, notice: str) -> Schedule:
    if schedule.cause is None:
        return schedule
    return schedule.model_copy(update={"notice": Notice(id=notice, cause=schedule.cause)})


def called_off(schedule: Schedule) -> Schedule:
    """Cancels the ballot. One that was never counted gives back its week and the server's own motions."""
    ballot = schedule.ballot
    if ballot is None or ballot.failure or ballot.thread or not (ballot.is_open or ballot.winner):
        return schedule
    schedule = ballot_changed(schedule, ballot.id, failure=Cause(key="schedule.called_off"))
    if not ballot.is_open:
        return schedule
    own = {digest_of(motion.text) for motion in ballot.motions if motion.text in schedule.motions}
    changes = {
        "weeks": tuple(week for week in schedule.weeks if week != ballot.week),
        "offered": tuple(digest for digest in schedule.offered if digest not in own),
    }
    return schedule.model_copy(update=changes)
