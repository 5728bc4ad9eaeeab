"""One person at a terminal, following a research task and approving its tool calls."""

import asyncio
from collections.abc import AsyncGenerator
from functools import partial
from pathlib import Path

from bot.core.errors import MoothallError, SetupError
from bot.core.language import Language
from bot.engine.research.desk import Upload
from bot.engine.research.ports import Folders
from bot.engine.service import Service
from bot.formats.research.state import TaskState
from bot.terminal.sitting import Sitting
from bot.terminal.stage import TerminalStage
from bot.views.post import Post, notice
from bot.views.research.trace import trace_lines
from bot.views.strings import say


async def read_upload(folders: Folders, name: str) -> Upload:
    def read() -> Upload:
        try:
            path = Path(name).expanduser()
            if not path.is_file():  # A pipe could keep the thread waiting for ever.
                raise SetupError("research.not_a_file", path=name)
            folders.check_size(path.stat().st_size)
            return Upload(path.name, path.read_bytes())
        except (OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise SetupError("research.unreadable_file", path=name, cause=cause) from None

    return await asyncio.to_thread(read)


class TaskSitting(Sitting):
    def __init__(self, service: Service, stage: TerminalStage, discussion: str, language: Language) -> None:
        super().__init__(service, stage, discussion, language)
        self._commands |= {
            "/approve": partial(self._decide, True),
            "/refuse": partial(self._decide, False),
            "/stop": lambda _: service.research.stop(discussion, self._actor),
            "/steps": self._steps,
            "/file": self._add_file,
        }

    async def attend(self, lines: AsyncGenerator[str, None], stay: bool) -> None:
        """An answered task has nothing to do but hear the question that is piped in."""
        await super().attend(lines, stay or (await self._service.state(self._id)).status == "resting")

    async def _decide(self, approved: bool, _: str) -> None:
        state = await self._service.state(self._id)
        if not (isinstance(state, TaskState) and state.awaited):
            raise MoothallError("research.nothing_to_approve")
        await self._service.research.approve(self._id, self._actor.member, state.awaited, approved)

    async def _steps(self, _: str) -> None:
        self._stage.answer(Post(tuple(trace_lines(self._language, await self._service.state(self._id)))))

    async def _add_file(self, name: str) -> None:
        upload = await read_upload(self._service.parts.workshop.folders, name.strip("\"'"))
        await self._service.research.add_file(self._id, self._actor.member, upload)

    async def _help(self, _: str) -> None:
        self._stage.answer(notice(say(self._language, "research.help")))
