"""Runs the parsers in a child process, which can be killed where a thread cannot."""

import asyncio
import json
import logging
import os
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from bot.adapters.references.kinds import Kind
from bot.adapters.references.limits import MEGABYTE, Limits
from bot.core.causes import Cause
from bot.core.errors import FetchError
from bot.core.sources import Document, OnProgress, Pages

log = logging.getLogger(__name__)

_PACKAGE_ROOT = Path(__file__).resolve().parents[3]
_START = (
    "import sys; sys.argv[1] in sys.path or sys.path.insert(0, sys.argv[1]);"
    "from bot.adapters.references.worker import main; main()"
)
# What Python needs in order to start. Tokens and keys stay behind.
_INHERITED = (
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONPYCACHEPREFIX",
    "LD_LIBRARY_PATH",
    "HOME",
    "APPDATA",
    "SYSTEMROOT",
)
# Each thread reserves address space, and the numerical libraries would start one for every core.
_FEW_THREADS = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1", "MALLOC_ARENA_MAX": "1"}


@dataclass(frozen=True, slots=True)
class ParseJob:
    kind: Kind
    name: str
    charset: str
    limits: Limits

    @property
    def seconds(self) -> float:
        return self.limits.pdf_seconds if self.kind in (Kind.PDF, Kind.PICTURE) else self.limits.parse_seconds


async def parse_in_child(job: ParseJob, content: bytes, on_progress: OnProgress | None = None) -> Document:
    """Both ways, the message is one line of JSON followed by the content. Lines of progress come first."""
    try:
        process = await asyncio.create_subprocess_exec(
            # -P keeps the current directory, and any `bot` or `json.py` in it, off the import path.
            *(sys.executable, "-P", "-c", _START, str(_PACKAGE_ROOT)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            # The libraries' warnings quote the document.
            stderr=asyncio.subprocess.DEVNULL,
            limit=32 * MEGABYTE,
            env=_FEW_THREADS
            | {k: v for k, v in os.environ.items() if k in _INHERITED or k.startswith("MOOTHALL_TEST_")},
            cwd=_PACKAGE_ROOT,
        )
    except OSError as error:
        log.error("The reference parser could not start: %s", error.strerror)
        raise FetchError("references.parser_failed") from None
    try:
        async with asyncio.timeout(job.seconds):
            header, text = await _exchange(process, json.dumps(asdict(job)).encode(), content, on_progress)
    except TimeoutError:
        raise FetchError("references.too_complex") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            # Draining the pipe lets the transport close; `wait` alone can hang on unread output.
            await process.communicate()
    return _document(header, text, process.returncode)


async def _exchange(
    process: asyncio.subprocess.Process, job: bytes, content: bytes, on_progress: OnProgress | None
) -> tuple[bytes, bytes]:
    assert process.stdin and process.stdout
    # A child that has died says so by its status.
    with suppress(ConnectionError):
        process.stdin.write(job + b"\n" + content)
        await process.stdin.drain()
    process.stdin.close()
    while (line := await process.stdout.readline()).startswith(b"["):
        if on_progress:
            on_progress(*json.loads(line))
    text = await process.stdout.read()
    await process.wait()
    return line, text


def _document(header: bytes, text: bytes, status: int | None) -> Document:
    if status != 0:
        log.warning("The reference parser ended with status %s", status)
        was_killed = status is not None and status < 0
        raise FetchError("references.too_complex" if was_killed else "references.parser_failed")
    reply = json.loads(header)
    if "cause" in reply:
        log.info("The reference parser raised %s", reply["cause"])
    if "error" in reply:
        raise FetchError(reply["error"], **reply.get("values", {}))
    pages, warnings = Pages(**reply["pages"]), tuple(Cause(**warning) for warning in reply["warnings"])
    return Document(reply["title"], text.decode(), date=reply["date"], pages=pages, warnings=warnings)
