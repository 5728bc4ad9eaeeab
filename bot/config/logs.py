"""Logging that holds no key, no token and no member's text."""

import copy
import logging
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from typing import TextIO

from bot.core.errors import MoothallError

REDACTED = "[redacted]"

_OURS = ("bot", "cogs", "moothall", "__main__")
# Libraries log payloads, prompts, SQL parameters and addresses at DEBUG and INFO, so all of them start at
# WARNING. discord.py's INFO lines are about the connection; the parsers' warnings quote members' documents.
_LIBRARY_FLOORS = {
    "discord": logging.INFO,
    "trafilatura": logging.CRITICAL,
    "htmldate": logging.CRITICAL,
    "courlan": logging.CRITICAL,
}

# The first group of each is kept.
_SECRET_SHAPES = [
    re.compile(shape, re.ASCII)
    for shape in (
        r"(/(?:webhooks|interactions)/\d+/)[\w.%-]+",
        r"(://[^:/@\s]*:)[^/\s]+(?=@)",
        r"(?i)([?&](?:api_?key|key|(?:access_)?token|password)=)[^&\s'\"]+",
        r"(\b(?:Bearer|Bot) )[\w.~+/=-]{20,}",
        r"(?<![\w-])()[\w-]{23,}\.[\w-]{6,7}\.[\w-]{27,}",  # Discord
        r"()\b(?:AIza|AQ\.|ya29\.|sk-|hf_|gsk_)[\w.-]{20,}",  # Google, OpenAI, Hugging Face, Groq
    )
]


class PrivateFormatter(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        # A short secret, such as the key "x" for a local server, would otherwise match inside words.
        self._secrets = [
            re.compile(re.escape(secret) if len(secret) >= 8 else rf"(?<!\w){re.escape(secret)}(?!\w)")
            for secret in sorted(filter(None, secrets), key=len, reverse=True)
        ]

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        record = copy.copy(record)
        record.msg, record.args = _message(record, error), None
        record.exc_info = None
        record.exc_text = "\n".join(_trace(error, set())) if error else None
        text = super().format(record)
        for secret in self._secrets:
            text = secret.sub(REDACTED, text)
        for shape in _SECRET_SHAPES:
            text = shape.sub(rf"\1{REDACTED}", text)
        return text


def configure_logging(level: str | int, secrets: Iterable[str], stream: TextIO | None = None) -> None:
    """Send logs to `stream` with the secrets redacted, replacing any earlier set-up."""
    handler = logging.StreamHandler(stream or sys.stderr)
    handler.setLevel(level)
    handler.setFormatter(PrivateFormatter(secrets))
    # Some libraries lower their own loggers' levels when they are imported.
    handler.addFilter(lambda record: record.levelno >= _floor(record.name))
    logging.basicConfig(handlers=[handler], level=max(handler.level, logging.WARNING), force=True)
    for name in (*_OURS, *_LIBRARY_FLOORS):
        logging.getLogger(name).setLevel(max(handler.level, _floor(name)))
    logging.captureWarnings(True)


def _floor(logger_name: str) -> int:
    package = logger_name.partition(".")[0]
    return logging.DEBUG if package in _OURS else _LIBRARY_FLOORS.get(package, logging.WARNING)


def _message(record: logging.LogRecord, error: BaseException | None) -> str:
    if isinstance(record.msg, BaseException):
        return _label(record.msg)
    if isinstance(record.args, tuple):
        record.args = tuple(_label(arg) if isinstance(arg, BaseException) else arg for arg in record.args)
    try:
        message = record.getMessage()
    except (TypeError, ValueError, KeyError):
        # Left to logging, a mismatched format would print its arguments unredacted.
        message = str(record.msg)
    if record.name == "asyncio":
        # What follows is the repr of a callback's arguments, or of a task with its exception.
        return re.split(r"[(\n]", message)[0]
    if error and str(error) and not isinstance(error, MoothallError):
        return message.replace(repr(error), _label(error)).replace(f": {error}", f": {_label(error)}")
    return message


def _label(error: BaseException) -> str:
    """Name an error without its message, which may quote a member. Keys and status numbers are safe."""
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    if isinstance(error, MoothallError):
        return f"{name}: {error.key}"
    numbers = {field: getattr(error, field, None) for field in ("errno", "status", "status_code", "code")}
    return " ".join([name, *(f"{field}={value}" for field, value in numbers.items() if type(value) is int)])


def _trace(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause is not None and id(cause) not in seen:
        yield from _trace(cause, seen)
        yield "That led to:"
    yield "Traceback (most recent call last):"
    yield from (frame.rstrip() for frame in traceback.format_tb(error.__traceback__))
    yield _label(error)
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield "In that group:"
            yield from _trace(member, seen)
