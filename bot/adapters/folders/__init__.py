"""A folder for each research task, under the data folder."""

import asyncio
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TypeVar

from bot.adapters.folders.folder import Folder, check_size
from bot.core.branches import BRANCH_MARK, root_of
from bot.core.errors import MoothallError
from bot.core.events.research import MadeFile
from bot.engine.research.ports import Content

T = TypeVar("T")


class TaskFolders:
    def __init__(self, home: Path) -> None:
        self._root = home.absolute() / "tasks"

    def location(self, task: str) -> str:
        return str(self._own(task) / "files")

    def scratch(self, task: str) -> Path:
        """Where its MCP servers run."""
        return self._own(task) / "scratch"

    def check_size(self, size: int) -> None:
        check_size(size)

    async def names(self, task: str) -> list[str]:
        return await self._in(task, Folder.names)

    async def read(self, task: str, name: str) -> bytes:
        return await self._in(task, lambda folder: folder.read(name))

    async def outgoing(self, task: str, name: str) -> bytes:
        return await self._in(task, lambda folder: folder.outgoing(name))

    async def write(self, task: str, name: str, content: Content | bytes) -> str:
        return await self._in(task, lambda folder: folder.write(name, content))

    async def add(self, task: str, name: str, content: bytes) -> MadeFile:
        return await self._in(task, lambda folder: folder.add(name, content))

    async def hand_over(self, task: str, known: Collection[str]) -> list[MadeFile]:
        return await self._in(task, lambda folder: folder.hand_over(known))

    async def contents(self, task: str, without: Collection[str]) -> dict[str, Content]:
        return await self._in(task, lambda folder: folder.contents(without))

    async def discard(self, task: str, names: Collection[str], digests: Collection[str]) -> None:
        await self._in(task, lambda folder: folder.discard(names, digests))

    async def remove(self, task: str) -> None:
        """With every branch, as in the store."""
        own = self._own(root_of(task))
        await self._in(task, lambda _: shutil.rmtree(own) if own.exists() else None)

    def _own(self, task: str) -> Path:
        root, _, branch = task.partition(BRANCH_MARK)
        if not (root.isalnum() and (root + branch).isalnum()):
            raise MoothallError("errors.unknown_discussion", id=task)
        return self._root / root / "branches" / branch if branch else self._root / root

    async def _in(self, task: str, work: Callable[[Folder], T]) -> T:
        running = asyncio.ensure_future(asyncio.to_thread(lambda: work(Folder(Path(self.location(task))))))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            # A thread cannot be stopped, and its write must not land after an erasure or a deletion.
            await asyncio.gather(running, return_exceptions=True)
            raise
        except OSError as error:
            raise MoothallError("research.folder_failed", cause=error.strerror or "") from None
