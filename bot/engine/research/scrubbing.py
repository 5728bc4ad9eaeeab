"""Makes a task's folder follow an erasure in its log."""

import asyncio
from collections.abc import Callable, Sequence

from bot.core.errors import MoothallError
from bot.core.events import Record
from bot.core.events.research import Call, FileAdded, TaskOpened, ToolsRequested
from bot.engine.research.ports import Workshop


async def scrub(
    workshop: Workshop,
    task: str,
    records: Sequence[Record],
    change: Callable[[Sequence[Record]], Sequence[Record]],
) -> None:
    """`records` are as they were before the change. Safe to repeat."""
    if not isinstance(records[0].event, TaskOpened):
        return
    folders = workshop.folders
    given = {r.seq: r.event for r in records if isinstance(r.event, FileAdded) and r.event.title}
    contents = await folders.contents(task, without={file.digest for file in given.values()})
    # The files pass through the same change as the log, as if a worker had just written them.
    written = ToolsRequested(worker="", calls=(Call(tool="", arguments=dict(contents)),))
    last = Record(len(records) + 1, records[-1].at, written)
    changed = {record.seq: record.event for record in await asyncio.to_thread(change, [*records, last])}
    if not changed:
        return
    gone = [file for seq, file in given.items() if seq in changed]
    staying = [file for seq, file in given.items() if seq not in changed]
    names = {file.title for file in gone} - {file.title for file in staying}
    # A browser that is still open has the words in its history.
    await workshop.toolbox.release(task)
    await folders.discard(task, names, {file.digest for file in gone} - {file.digest for file in staying})
    if isinstance(reworded := changed.get(last.seq), ToolsRequested):
        for name, content in reworded.calls[0].arguments.items():
            if content != contents[name] and name not in names:
                try:
                    await folders.write(task, name, content)
                except MoothallError:  # The disk may be full, and the words must still go.
                    await folders.discard(task, [name], ())
