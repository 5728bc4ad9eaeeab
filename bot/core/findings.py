"""What the doctor reports."""

from dataclasses import dataclass
from typing import Literal

from bot.core.events import Cause

Severity = Literal["ok", "warning", "problem"]


@dataclass(frozen=True, slots=True)
class Finding:
    level: Severity
    cause: Cause


def finding(level: Severity, key: str, /, **values: str | int | float) -> Finding:
    return Finding(level, Cause(key=key, values=values))
