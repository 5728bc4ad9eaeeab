"""What every command does around its work: settings, logging, signals, errors and the exit status."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from bot.config import Settings, SettingsError, load_settings
from bot.config.logs import configure_logging
from bot.core.errors import MoothallError, SetupError
from bot.core.language import Language, language_of_locale
from bot.views.strings import explain, say

FAILURE, WRONG_USAGE, INTERRUPTED = 1, 2, 130


@dataclass(frozen=True, slots=True)
class Context:
    settings: Settings
    language: Language
    """Of the messages for the person at the terminal."""


def launch(
    work: Callable[[Context], Awaitable[int | None]],
    *,
    model: str | None = None,
    language: Language | None = None,
    serves: bool = False,
) -> None:
    """A command that `serves` logs as it goes, and ends well when it is told to stop."""
    chosen, language = language, language or _system_language()
    try:
        settings = load_settings({"MOOTHALL_MODEL": model} if model else {})
        language = chosen or settings.language or language
        is_quiet = not serves and settings.log_level == "INFO"
        configure_logging("WARNING" if is_quiet else settings.log_level, settings.secrets)
        for warning in settings.warnings:
            tell(explain(language, warning))
        status = asyncio.run(_until_signalled(work(Context(settings, language)))) or 0
    except MoothallError as error:
        for problem in error.problems if isinstance(error, SettingsError) else (error,):
            tell(explain(language, problem))
        status = WRONG_USAGE if isinstance(error, SetupError) else FAILURE
    except (KeyboardInterrupt, asyncio.CancelledError):
        status = 0 if serves else INTERRUPTED
    except Exception:
        logging.getLogger(__name__).exception("The command failed")
        tell(say(language, "errors.bug"))
        status = FAILURE
    sys.exit(status)


def tell(text: str) -> None:
    with suppress(OSError):  # There is nowhere left to say so.
        sys.stderr.write(f"{text}\n")


async def _until_signalled(work: Awaitable[int | None]) -> int | None:
    task = asyncio.current_task()
    assert task
    with suppress(NotImplementedError):  # Windows has no SIGTERM to handle.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    return await work


def _system_language() -> Language:
    return language_of_locale(next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), ""))
