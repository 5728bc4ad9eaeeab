"""What the doctor reports."""

from dataclasses import dataclass
from typing import Literal

from bot.core.events import Cause

Level = Literal["ok", "warning", "problem"]


@dataclass(frozen=True, slots=True)
class Finding:
    level: Level
    cause: Cause


def finding(level: Level, key: str, /, **values: str | int | float) -> Finding:
    return Finding(level, Cause(key=key, values=values))
