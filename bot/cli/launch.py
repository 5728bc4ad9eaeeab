"""What every command does around its work: settings, logging, signals, errors and the exit status."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from typing import TypeVar

from bot.config import Settings, SettingsError, load_settings
from bot.config.logs import configure_logging
from bot.core.errors import MoothallError, SetupError
from bot.core.language import Language, language_of_locale
from bot.engine.store_port import Store
from bot.views.strings import explain, say

FAILURE, WRONG_USAGE, INTERRUPTED = 1, 2, 130
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Context:
    """What `launch` gives to a command's work."""

    settings: Settings
    language: Language
    """The language of the messages for the person at the terminal."""

    def report(self, key: str, /, **values: object) -> None:
        """Prints the interface string with this key on standard error."""
        print_stderr(say(self.language, key, **values))

    def open_store(self) -> AbstractAsyncContextManager[Store]:
        from bot.store import open_store

        return open_store(self.settings.database_url, self.settings.home)


def prepare(work: Callable[[Language], T]) -> T:
    """Runs work that waits for the keyboard, and so needs no event loop. It exits only on an error."""
    language = _system_language()
    try:
        configure_logging("ERROR", ())
        return work(language)
    except MoothallError as error:
        sys.exit(_report(error, language))
    except UnicodeError:
        sys.exit(_report(SetupError("setup.not_text"), language))
    except (KeyboardInterrupt, EOFError):
        print_stderr("")
        sys.exit(INTERRUPTED)


def launch(
    work: Callable[[Context], Awaitable[int | None]],
    *,
    model: str | None = None,
    language: Language | None = None,
    serves: bool = False,
) -> None:
    """Run a command's work, and exit. One that `serves` logs as it goes, and exits with 0 if stopped."""
    chosen, language = language, language or _system_language()
    try:
        settings = load_settings({"MOOTHALL_MODEL": model} if model else {})
        language = chosen or settings.language or language
        is_quiet = not serves and settings.log_level == "INFO"
        configure_logging("WARNING" if is_quiet else settings.log_level, settings.secrets)
        for warning in settings.warnings:
            print_stderr(explain(language, warning))
        status = asyncio.run(_until_signalled(work(Context(settings, language)))) or 0
    except MoothallError as error:
        status = _report(error, language)
    except (KeyboardInterrupt, asyncio.CancelledError):
        status = 0 if serves else INTERRUPTED
    except Exception:
        logging.getLogger(__name__).exception("The command failed")
        print_stderr(say(language, "errors.bug"))
        status = FAILURE
    sys.exit(status)


def _report(error: MoothallError, language: Language) -> int:
    """Prints the error, and returns the exit status."""
    for problem in error.problems if isinstance(error, SettingsError) else (error,):
        print_stderr(explain(language, problem))
    return WRONG_USAGE if isinstance(error, SetupError) else FAILURE


def print_stderr(text: str) -> None:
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
