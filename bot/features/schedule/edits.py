"""An organiser's changes to the schedule. One that is refused changes nothing."""

from dataclasses import dataclass

from bot.core.errors import MoothallError
from bot.core.language import Language, shorten
from bot.features.schedule.rules import called_off
from bot.features.schedule.state import DAYS, MAX_MOTION, MAX_MOTIONS, Schedule, Timing, digest_of
from bot.features.schedule.weeks import read_time, read_zone


@dataclass(frozen=True, slots=True)
class Edit:
    """The options of `/moothall schedule`. An empty one changes nothing."""

    channel: str = ""
    day: str = ""
    time: str = ""
    timezone: str = ""
    vote_hours: int = 0
    add_motions: tuple[str, ...] = ()
    remove_motion: int = 0
    action: str = ""
    source: str = ""
    locale: Language = "en"

    @property
    def is_timed(self) -> bool:
        return bool(self.channel or self.day or self.time or self.timezone or self.vote_hours)

    @property
    def turns_on(self) -> bool:
        return self.action == "resume" or (self.is_timed and self.action != "off")


def edited(schedule: Schedule, edit: Edit, now: float) -> Schedule:
    changes: dict[str, object] = {"motions": _motions(schedule.motions, edit)}
    if edit.source:
        changes["from_readings"] = edit.source == "readings"
    if edit.is_timed or edit.turns_on:
        changes |= {"timing": _timing(schedule, edit), "channel": edit.channel or schedule.channel}
        if schedule.timing is None:
            changes["locale"] = edit.locale
    if edit.turns_on:
        changes |= {"status": "on", "cause": None, "unanswered": 0, "since": now}
        if schedule.notice and not schedule.notice.motion:
            changes["notice"] = None
    elif edit.action == "off":
        schedule = called_off(schedule)
        changes |= {"status": "off", "cause": None, "notice": None}
    return schedule.model_copy(update=changes)


def _timing(schedule: Schedule, edit: Edit) -> Timing:
    missing = [name for name in ("channel", "day", "time", "timezone") if not getattr(edit, name)]
    if schedule.timing is None and missing:
        raise MoothallError("schedule.incomplete", missing=", ".join(missing))
    fields = schedule.timing.model_dump() if schedule.timing else {}
    if edit.day:
        fields["day"] = DAYS.index(edit.day)
    if edit.time:
        fields["minute"] = read_time(edit.time)
    if edit.timezone:
        fields["zone"] = read_zone(edit.timezone)
    if edit.vote_hours:
        fields["vote_hours"] = edit.vote_hours
    return Timing(**fields)


def _motions(motions: tuple[str, ...], edit: Edit) -> tuple[str, ...]:
    if not 0 <= edit.remove_motion <= len(motions):
        raise MoothallError("schedule.no_such_motion", count=len(motions))
    kept = {
        digest_of(motion): motion
        for number, motion in enumerate(motions, 1)
        if number != edit.remove_motion and edit.action != "clear_motions"
    }
    for motion in filter(None, (" ".join(typed.split()) for typed in edit.add_motions)):
        if len(motion) > MAX_MOTION:
            raise MoothallError("schedule.long_motion", start=shorten(motion, 40), most=MAX_MOTION)
        kept.setdefault(digest_of(motion), motion)
        if len(kept) > MAX_MOTIONS:
            raise MoothallError("schedule.too_many_motions", most=MAX_MOTIONS)
    return tuple(kept.values())
