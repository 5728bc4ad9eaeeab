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
from bot.adapters.references.limits import Limits
from bot.core.errors import FetchError
from bot.core.sources import Document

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


@dataclass(frozen=True, slots=True)
class ParseJob:
    kind: Kind
    name: str
    charset: str
    limits: Limits

    @property
    def seconds(self) -> float:
        return self.limits.pdf_seconds if self.kind == Kind.PDF else self.limits.parse_seconds


async def parse_in_child(job: ParseJob, content: bytes) -> Document:
    """Both ways, the message is one line of JSON followed by the content."""
    try:
        process = await asyncio.create_subprocess_exec(
            # -P keeps the current directory, and any `bot` or `json.py` in it, off the import path.
            *(sys.executable, "-P", "-c", _START, str(_PACKAGE_ROOT)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            # The libraries' warnings quote the document.
            stderr=asyncio.subprocess.DEVNULL,
            env={k: v for k, v in os.environ.items() if k in _INHERITED or k.startswith("MOOTHALL_TEST_")},
            cwd=_PACKAGE_ROOT,
        )
    except OSError as error:
        log.error("The reference parser could not start: %s", error.strerror)
        raise FetchError("references.parser_failed") from None
    try:
        async with asyncio.timeout(job.seconds):
            output, _ = await process.communicate(json.dumps(asdict(job)).encode() + b"\n" + content)
    except TimeoutError:
        raise FetchError("references.too_complex") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            # Draining the pipe lets the transport close; `wait` alone can hang on unread output.
            await process.communicate()
    return _document(output, process.returncode)


def _document(output: bytes, status: int | None) -> Document:
    if status != 0:
        log.warning("The reference parser ended with status %s", status)
        was_killed = status is not None and status < 0
        raise FetchError("references.too_complex" if was_killed else "references.parser_failed")
    header, _, text = output.partition(b"\n")
    reply = json.loads(header)
    if "cause" in reply:
        log.info("The reference parser raised %s", reply["cause"])
    if "error" in reply:
        raise FetchError(reply["error"], **reply.get("values", {}))
    return Document(reply["title"], text.decode(), date=reply["date"])
