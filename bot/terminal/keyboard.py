"""Lines from standard input, whether typed or piped."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import suppress

from bot.core.decoding import decode_text

QUIT = "/quit"


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


async def prompted_lines() -> AsyncIterator[str]:
    """Keeps a prompt below the output, so that a statement never runs through what is being typed."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.patch_stdout import patch_stdout

    session: PromptSession[str] = PromptSession(erase_when_done=True)
    with patch_stdout(raw=True):
        while True:
            try:
                yield await session.prompt_async("> ", handle_sigint=False, set_exception_handler=False)
            except (KeyboardInterrupt, EOFError):
                yield QUIT


async def plain_lines() -> AsyncIterator[str]:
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
            while chunk := os.read(0, 65536):
                *whole, unfinished = (unfinished + chunk).split(b"\n")
                for line in whole:
                    loop.call_soon_threadsafe(lines.put_nowait, decode_text(line))
            loop.call_soon_threadsafe(lines.put_nowait, decode_text(unfinished))
        loop.call_soon_threadsafe(lines.put_nowait, None)
