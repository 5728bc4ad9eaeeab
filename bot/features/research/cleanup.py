"""Keeps a task's folder and servers in step with its log when it is stopped, branched, erased or deleted."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from bot.core.errors import MoothallError
from bot.core.events import Record
from bot.core.state import State
from bot.engine.dependencies import Resources
from bot.engine.privacy import Change
from bot.engine.sessions import Session
from bot.features.research.events import Answered, FileAdded, RequestedCall, ToolsRequested
from bot.features.research.state import as_task
from bot.features.research.steps import new_files
from bot.features.research.tool_calls import ResearchTools


async def hand_over(resources: Resources, session: Session) -> None:
    """Posts the files that a stopped task has made. They stay in its folder, in case it is continued."""
    tools, task = resources.of(ResearchTools), as_task(session.state)
    await tools.servers.release(task.id)  # A server may still be writing.
    if files := await new_files(tools.folder(task.id), task):
        handed = Answered(seen=0, files=files)
        await session.submit(lambda state: handed if state.ended else None)


async def inherit_files(resources: Resources, parent: str, branch: State) -> None:
    """Copies to a branch the files that its own answers handed over, as they are now."""
    tools = resources.of(ResearchTools)
    for name in as_task(branch).handed:
        with suppress(MoothallError):
            await tools.folder(branch.id).write(name, await tools.folder(parent).read(name))


async def remove(resources: Resources, task: str) -> None:
    tools = resources.of(ResearchTools)
    await tools.servers.release(task)
    await tools.folder(task).remove()


async def erase_files(resources: Resources, task: str, records: Sequence[Record], change: Change) -> None:
    """Applies an erasure to the task's files, given the records from before it. It is safe to repeat."""
    tools = resources.of(ResearchTools)
    folder = tools.folder(task)
    given = {r.seq: r.event for r in records if isinstance(r.event, FileAdded) and r.event.title}
    contents = await folder.contents(without={file.digest for file in given.values()})
    # The files pass through the same change as the log, as if a worker had just written them.
    written = ToolsRequested(worker="", calls=(RequestedCall(tool="", arguments=dict(contents)),))
    last = Record(len(records) + 1, records[-1].at, written)
    changed = {record.seq: record.event for record in await asyncio.to_thread(change, [*records, last])}
    if not changed:
        return
    gone = [file for seq, file in given.items() if seq in changed]
    staying = [file for seq, file in given.items() if seq not in changed]
    names = {file.title for file in gone} - {file.title for file in staying}
    # A browser that is still open has the words in its history.
    await tools.servers.release(task)
    await folder.discard(names, {file.digest for file in gone} - {file.digest for file in staying})
    if isinstance(reworded := changed.get(last.seq), ToolsRequested):
        for name, content in reworded.calls[0].arguments.items():
            if content != contents[name] and name not in names:
                try:
                    await folder.write(name, content)
                except MoothallError:  # The disk may be full, and the words must still go.
                    await folder.discard([name], ())
