"""The weekly calendar, and times and zones as people type them."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from bot.core.errors import MoothallError
from bot.core.language import shorten
from bot.features.schedule.state import Timing

_TIME = re.compile(
    r"(?P<before>午前|午後)?(?P<hour>[0-9]{1,2}?)"
    r"(?:[:.時h]?(?P<minute>[0-5][0-9]|(?<=時)[0-9](?=分))分?|時(?P<half>半)?|h)?"
    r"(?P<after>[ap])?(?(after)\.?m\.?)"
)
_OTHER_NAMES = {"Asia/Tokyo": ("jst", "japan", "日本", "東京", "日本時間"), "UTC": ("gmt",)}
_COMMON_ZONES = (
    "Asia/Tokyo",
    "Europe/London",
    "Europe/Berlin",
    "America/New_York",
    "America/Chicago",
    "America/Los_Angeles",
    "Asia/Kolkata",
    "Asia/Singapore",
    "Australia/Sydney",
    "UTC",
)


@dataclass(frozen=True, slots=True)
class Slot:
    week: str
    opens_at: float
    starts_at: float


def slots_around(timing: Timing, now: float) -> tuple[Slot, Slot]:
    """The latest week whose vote was to open by `now`, and the one after it.

    A time that daylight saving skips falls as much later as the clocks jumped; one that it repeats, first.
    """
    zone = ZoneInfo(timing.zone)
    today = datetime.fromtimestamp(now, zone).date()
    slots = []
    for weeks in range(-2, 4):
        day = today + timedelta(days=timing.day - today.weekday(), weeks=weeks)
        starts_at = datetime.combine(day, time(*divmod(timing.minute, 60)), zone).timestamp()
        slots.append(Slot(f"{day:%G-W%V}", starts_at - timing.vote_hours * 3600, starts_at))
    opened = sum(slot.opens_at <= now for slot in slots)
    return slots[opened - 1], slots[opened]


def read_time(typed: str) -> int:
    """Reads a time of day, as minutes after midnight."""
    if match := _TIME.fullmatch(_normalised(typed)):
        hour, minute = int(match["hour"]), 30 if match["half"] else int(match["minute"] or 0)
        half_day = match["before"] or match["after"]
        if hour <= (12 if half_day else 23):
            return (hour % 12 + 12 * (half_day in ("午後", "p")) if half_day else hour) * 60 + minute
    raise MoothallError("schedule.bad_time", typed=shorten(typed, 40))


def read_zone(typed: str) -> str:
    """Finds a time zone by its IANA name, or by a city that only one zone is named after."""
    wanted = _normalised(typed)
    found = [zone for zone, names in _zones().items() if wanted in names]
    # Some cities are listed under an old name too: America/Argentina/Buenos_Aires, America/Buenos_Aires.
    if not found or len({zone.partition("/")[0] for zone in found}) > 1:
        raise MoothallError("schedule.bad_zone", typed=shorten(typed, 40))
    return found[0]


def zones_like(typed: str) -> list[str]:
    if not (wanted := _normalised(typed)):
        return list(_COMMON_ZONES)
    zones = _zones()
    found = (zone for zone, names in zones.items() if any(wanted in name for name in names))
    return sorted(
        found,
        key=lambda zone: (not any(n.startswith(wanted) for n in zones[zone]), zone not in _COMMON_ZONES),
    )


@cache
def _zones() -> dict[str, tuple[str, ...]]:
    """Each zone's names. It has only places: EST ignores daylight saving, and Etc/GMT+9 is behind UTC."""
    listed = (files("tzdata") / "zones").read_text(encoding="utf-8").split()
    places = sorted(name for name in listed if name == "UTC" or ("/" in name and not name.startswith("Etc/")))
    return {
        name: (_normalised(name), _normalised(name.rpartition("/")[2]), *_OTHER_NAMES.get(name, ()))
        for name in places
    }


def _normalised(text: str) -> str:
    """Drops case, spaces and accents, which zones' names lack: Sao_Paulo, Zurich."""
    return re.sub(r"[\s_\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
