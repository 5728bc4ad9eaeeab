"""Failures that a person should read about. Anything else that is raised is a bug."""

from enum import StrEnum

from bot.core.model import Usage


class MoothallError(Exception):
    """An expected failure. `key` names an interface string, so each reader gets it in their own language.

    `values` fill it in. They may hold a member's text, so they stay out of `str(error)` and the logs.
    """

    def __init__(self, key: str, /, **values: str | int | float) -> None:
        super().__init__(key)
        self.key = key
        self.values = values


class SetupError(MoothallError):
    """Wrong usage, settings or data files: exit status 2."""


class FetchError(MoothallError):
    """A reference could not be fetched or read."""


class StoreError(MoothallError):
    """The database cannot be used: the disk is full, or the server is gone."""


class Fault(StrEnum):
    BAD_KEY = "bad_key"
    UNKNOWN_MODEL = "unknown_model"
    MINUTE_QUOTA = "minute_quota"
    DAY_QUOTA = "day_quota"
    OVERLOADED = "overloaded"
    UNREACHABLE = "unreachable"
    BLOCKED = "blocked"
    EMPTY = "empty"
    CUT = "cut"
    TIMEOUT = "timeout"
    TOO_LONG = "too_long"
    REJECTED = "rejected"
    UNAVAILABLE = "unavailable"


PROMPT_FAULTS = (Fault.EMPTY, Fault.BLOCKED, Fault.TOO_LONG)
"""The faults that come of the prompt itself, so that waiting and sending it again would not help."""


class ModelError(MoothallError):
    """A model call that gave no usable reply. `detail` is short and holds no key and no prompt text."""

    def __init__(
        self,
        fault: Fault,
        model: str,
        *,
        detail: str = "",
        retry_after: float | None = None,
        context_tokens: int | None = None,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(f"models.{fault}", model=model, detail=detail)
        self.fault = fault
        self.retry_after = retry_after
        self.context_tokens = context_tokens
        self.usage = usage


class CapError(MoothallError):
    """A cap has been reached. `cap` is a field of `Caps`."""

    def __init__(self, cap: str, limit: int | float) -> None:
        super().__init__(f"caps.{cap}", limit=limit)
        self.cap = cap


class Conflict(Exception):
    """The discussion changed, or was deleted, since it was loaded. Load it again."""
