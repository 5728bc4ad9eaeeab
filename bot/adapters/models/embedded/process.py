"""Starts and ends the child process.

A thread could not be stopped in the middle of a download, would print llama.cpp's log on our terminal,
and would take the bot with it if it crashed or ran out of memory.
"""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from dataclasses import dataclass, field

from bot.adapters.models.access import Progress
from bot.adapters.models.embedded.source import ModelSource, PreparationError


@dataclass(frozen=True)
class ModelProcess:
    process: Process
    address: str
    key: str = field(repr=False)


async def start_worker(
    source: ModelSource, context_tokens: int, cache_mib: int, on_progress: Progress, slots: int
) -> ModelProcess:
    # -P keeps a `bot` in the working directory from being taken for ours. In a session of its own the
    # child does not get the terminal's Ctrl-C, which is for the parent to act on.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", f"{__package__}.worker"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    job = {
        "path": str(source.path),
        "repository": source.repository,
        "file": source.file,
        "context_tokens": context_tokens,
        "cache_mib": cache_mib,
        "slots": slots,
    }
    try:
        process.stdin.write(json.dumps(job).encode() + b"\n")
        async for line in process.stdout:
            match json.loads(line):
                case {"progress": [stage, done, total]}:
                    on_progress(stage, done, total)
                case {"failure": reason, "detail": detail}:
                    raise PreparationError(reason, detail)
                case {"address": address, "key": key}:
                    return ModelProcess(process, address, key)
        raise PreparationError("load_failed", f"exit status {await process.wait()}")
    except BaseException:
        await end_process(process)
        raise


async def end_process(process: Process) -> None:
    """The child holds nothing that needs saving."""
    with suppress(ProcessLookupError):
        process.kill()
    if process.stdin:
        process.stdin.close()
    await process.wait()
