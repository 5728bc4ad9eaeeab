"""Reasons that are kept or passed on, and worded later in each reader's language."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field

from bot.core.errors import MoothallError
from bot.core.frozen import Frozen

Severity = Literal["ok", "warning", "problem"]


class Cause(Frozen):
    """An interface string and its values, so that the reason can be told again later."""

    key: str
    values: dict[str, str | int | float] = Field(default_factory=dict)

    @classmethod
    def of(cls, error: MoothallError) -> Self:
        return cls(key=error.key, values=error.values)


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of the doctor's report."""

    level: Severity
    cause: Cause


def finding(level: Severity, key: str, /, **values: str | int | float) -> Finding:
    return Finding(level, Cause(key=key, values=values))
