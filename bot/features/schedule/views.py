"""The weekly vote, its result, and the schedule as an organiser sees it."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from urllib.parse import quote
from zoneinfo import ZoneInfo

from bot.core.causes import Cause
from bot.features.schedule.motions import fresh
from bot.features.schedule.rules import vote_to_come
from bot.features.schedule.state import DAYS, Ballot, Motion, Notice, Schedule, Timing
from bot.views.post import Button, Card, File, Line, Post, notice
from bot.views.posts import cause_text
from bot.views.strings import say

VOTE_ACTION = "motion"
# With three longer ones, the ballot might not fit in one message.
_LONGEST_LINK = 500
_MOTIONS_SHOWN = 5


def ballot_post(ballot: Ballot, timing: Timing) -> Post:
    text = partial(say, ballot.language)
    lines = (
        *(_motion_line(ballot, index, motion) for index, motion in enumerate(ballot.motions)),
        Line(""),
        Line(text("schedule.closes", when=_moment(ballot.language, ballot.closes_at, timing))),
        Line(text("schedule.how")),
        *(Line(cause_text(ballot.language, note)[:300]) for note in ballot.notes),
    )
    buttons = tuple(
        Button(VOTE_ACTION, text("schedule.button", number=index + 1), argument=str(index))
        for index in range(len(ballot.motions))
    )
    return Post(card=Card(text("schedule.ballot"), lines), buttons=buttons)


def result_post(ballot: Ballot, link: str) -> Post:
    text, tally = partial(say, ballot.language), ballot.tally or ()
    lines = [_motion_line(ballot, index, motion) for index, motion in enumerate(ballot.motions)]
    lines.append(Line(""))
    if ballot.winner:
        key = "schedule.won_tie" if tally.count(max(tally)) > 1 else "schedule.won"
        lines.append(Line(text(key, number=ballot.motions.index(ballot.winner) + 1)))
    if ballot.thread:
        lines.append(Line(text("discord.started"), url=link))
    else:
        lines.append(Line(cause_text(ballot.language, ballot.failure or Cause(key="schedule.no_votes"))))
    return Post(card=Card(text("schedule.result"), tuple(lines)))


def notice_post(language: str, told: Notice, in_its_channel: bool) -> Post:
    """Makes a notice's post. Outside its channel it names no channel or motion, which may be private."""
    if not in_its_channel:
        return notice(say(language, "schedule.elsewhere"))
    if told.motion:
        reason = cause_text(language, told.cause)
        return notice(say(language, "schedule.not_started", motion=told.motion, reason=reason))
    return notice(paused_text(language, told.cause))


def paused_text(language: str, cause: Cause) -> str:
    return say(language, "schedule.paused", reason=cause_text(language, cause))


def schedule_post(
    language: str, schedule: Schedule, feeds: Sequence[str], now: float, channel: str, trouble: Cause | None
) -> Post:
    text = partial(say, language)
    lines = [
        Line(text("schedule.title"), "heading"),
        *map(Line, _status_lines(language, schedule, now, channel)),
    ]
    if trouble:
        lines.append(Line(text("schedule.trouble", reason=cause_text(language, trouble))))
    lines.append(Line(""))
    motions = schedule.motions
    listed = [f"{number}. {motion}" for number, motion in enumerate(motions, 1)]
    if motions:
        lines.append(
            Line(text("schedule.list", count=len(motions), fresh=len(fresh(motions, schedule.offered))))
        )
        lines += map(Line, listed[:_MOTIONS_SHOWN])
    if schedule.from_readings:
        lines.append(Line(text("schedule.from_readings")))
    elif feeds:
        lines += [Line(text("inquiry.own_feeds")), *(Line(f"{n}. {url}") for n, url in enumerate(feeds, 1))]
    if not (motions or feeds or schedule.from_readings):
        lines.append(Line(text("schedule.built_in")))
    whole = File("motions.txt", "\n".join(listed).encode("utf-8-sig", "replace"))
    return Post(tuple(lines), files=(whole,) if listed[_MOTIONS_SHOWN:] else ())


def _status_lines(language: str, schedule: Schedule, now: float, channel: str) -> list[str]:
    text, timing, ballot = partial(say, language), schedule.timing, schedule.ballot
    if timing is None:
        return [text("schedule.unset")]
    when = partial(_moment, language, timing=timing)
    lines = [
        text(
            "schedule.timing",
            day=text(f"schedule.{DAYS[timing.day]}"),
            time="{:02}:{:02}".format(*divmod(timing.minute, 60)),
            zone=timing.zone,
            channel=channel,
            hours=timing.vote_hours,
        )
    ]
    if ballot and ballot.is_open:
        lines.append(text("schedule.voting", when=when(ballot.closes_at)))
    if vote := vote_to_come(schedule, now):
        opens = text("schedule.now") if vote.opens_at <= now else when(vote.opens_at)
        return [*lines, text("schedule.next", opens=opens, starts=when(vote.closes_at))]
    return [*lines, paused_text(language, schedule.cause) if schedule.cause else text("schedule.is_off")]


def _motion_line(ballot: Ballot, index: int, motion: Motion) -> Line:
    text = partial(say, ballot.language)
    line = (
        text("schedule.sourced", motion=motion.text, outlet=motion.outlet) if motion.outlet else motion.text
    )
    if ballot.tally:
        line = text("schedule.tallied", motion=line, votes=ballot.tally[index])
    fits = len(quote(motion.url, safe="%/:?&=#", errors="replace")) <= _LONGEST_LINK
    return Line(f"{index + 1}. {line}", url=motion.url if fits else "")


def _moment(language: str, at: float, timing: Timing) -> str:
    local = datetime.fromtimestamp(at, ZoneInfo(timing.zone))
    day = say(language, f"schedule.{DAYS[local.weekday()]}")
    return say(language, "schedule.moment", day=day, at=local, zone=timing.zone)
