"""Lines from standard input, whether typed or piped."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress

from bot.core.text_files import decode_text

QUIT = "/quit"


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def as_text(typed: str) -> str:
    """Decode input that is not in the locale's encoding, which Python hands over as lone surrogates."""
    is_undecoded = any("\udc80" <= character <= "\udcff" for character in typed)
    return _decode(os.fsencode(typed)) if is_undecoded else typed


def _decode(line: bytes) -> str:
    try:
        return decode_text(line)
    except ValueError:  # Colour codes, say. They must not cost the line, or those after it.
        return line.decode(errors="replace")


async def prompted_lines(hint: Callable[[], str]) -> AsyncGenerator[str, None]:
    """Yield lines typed at a prompt that stays below the output, so that no statement runs through them."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.patch_stdout import patch_stdout

    session: PromptSession[str] = PromptSession(
        erase_when_done=True, placeholder=lambda: [("fg:ansibrightblack", hint())], refresh_interval=0.5
    )
    with patch_stdout(raw=True):
        while True:
            try:
                line = await session.prompt_async("> ", handle_sigint=False, set_exception_handler=False)
            except (KeyboardInterrupt, EOFError):
                line = QUIT
            yield as_text(line)


async def plain_lines() -> AsyncGenerator[str, None]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str | None] = asyncio.Queue()
    # A daemon, because a read cannot be cancelled and must not keep the process from exiting.
    threading.Thread(target=_read_lines, args=(loop, lines), daemon=True).start()
    while (line := await lines.get()) is not None:
        yield line


def _read_lines(loop: asyncio.AbstractEventLoop, lines: asyncio.Queue[str | None]) -> None:
    with suppress(RuntimeError):  # The loop has closed.
        with suppress(OSError, ValueError):
            unfinished = b""
            while chunk := os.read(sys.stdin.fileno(), 65536):
                *whole, unfinished = (unfinished + chunk).split(b"\n")
                for line in whole:
                    loop.call_soon_threadsafe(lines.put_nowait, _decode(line))
            loop.call_soon_threadsafe(lines.put_nowait, _decode(unfinished))
        loop.call_soon_threadsafe(lines.put_nowait, None)
