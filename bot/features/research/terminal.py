"""A research task in the terminal, where one person follows it and approves its tool calls."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from functools import partial
from pathlib import Path

from bot.cli.launch import Context
from bot.cli.terminal import open_terminal
from bot.core.causes import Cause
from bot.core.discussion import Header, Place
from bot.core.errors import MoothallError, SetupError
from bot.core.language import Language
from bot.core.sources import Upload
from bot.core.state import State
from bot.engine.service import Service
from bot.features.research.service import Research
from bot.features.research.state import TaskState, as_task
from bot.features.research.steps import require_capable
from bot.features.research.views import trace_entries
from bot.terminal.keyboard import is_interactive
from bot.terminal.output import TerminalOutput
from bot.terminal.repl import FRONT, Repl, operator
from bot.views.post import Post, notice
from bot.views.strings import say


async def read_upload(service: Service, name: str) -> Upload:
    def read() -> Upload:
        try:
            path = Path(name).expanduser()
            if not path.is_file():  # A pipe could keep the thread waiting for ever.
                raise SetupError("research.not_a_file", path=name)
            service.check_file_size("research", path.stat().st_size)
            return Upload(path.name, path.read_bytes())
        except (OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise SetupError("research.unreadable_file", path=name, cause=cause) from None

    return await asyncio.to_thread(read)


class ResearchRepl(Repl):
    saved_hint = "research.saved"

    def __init__(self, service: Service, output: TerminalOutput, discussion: str, language: Language) -> None:
        super().__init__(service, output, discussion, language)
        output.at_rest = "research.at_rest"
        self._answered_before = 0
        self._commands |= {
            "/approve": partial(self._decide, True),
            "/refuse": partial(self._decide, False),
            "/steps": self._steps,
            "/file": self._add_file,
        }

    async def take_up(self, state: State, header: Header, rounds: int | None) -> bool:
        assert isinstance(state, TaskState)
        service, research = self._service, self._service.of(Research)
        research.access.can_ask, self._answered_before = is_interactive(), len(state.answers)
        async with service.held(state.id):
            if state.paused or state.ended:
                await service.discussions.resume(state.id, self._actor)
            if state.awaited and not research.access.can_ask:
                await research.approve(state.id, self._actor.member, state.awaited, approved=False)
            elif state.status == "resting" and state.was_cut_short and not state.due:
                await service.discussions.resume(state.id, self._actor)
        return True

    def shortfall(self, state: State) -> Cause | None:
        """Why the answer was cut short, if it was, so that a script can tell it from a whole one."""
        assert isinstance(state, TaskState)
        return state.answers[-1].cut_short if state.answers[self._answered_before :] else None

    async def follow(self, lines: AsyncGenerator[str, None], stay: bool) -> None:
        """Also waits for input if the task is already answered, since a question may be piped in."""
        await super().follow(lines, stay or (await self._service.state(self._id)).status == "resting")

    async def _decide(self, approved: bool, _: str) -> None:
        state = as_task(await self._service.state(self._id))
        if not state.awaited:
            raise MoothallError("research.nothing_to_approve")
        await self._service.of(Research).approve(self._id, self._actor.member, state.awaited, approved)

    async def _steps(self, _: str) -> None:
        entries = trace_entries(self._language, as_task(await self._service.state(self._id)))
        self._output.answer(Post(tuple(line for entry in entries for line in entry)))

    async def _add_file(self, name: str) -> None:
        upload = await read_upload(self._service, name.strip("\"'"))
        await self._service.of(Research).add_file(self._id, self._actor.member, upload)

    async def _help(self, _: str) -> None:
        self._output.answer(notice(say(self._language, "research.help")))


REPL = ResearchRepl


async def run_task(
    context: Context, task: str, files: Sequence[str], language: Language | None, as_json: bool
) -> int:
    async with open_terminal(context, as_json) as terminal:
        research = terminal.service.of(Research)
        research.access.can_ask = is_interactive()
        starter = operator(context.language).member
        opened = await research.plan(
            "", starter, task, language=language, locale=context.language, is_operator=True
        )
        uploads = [await read_upload(terminal.service, name) for name in files]
        [model] = await terminal.prepare_models([opened.supervisor])
        # A model's size may be known only once it is loaded.
        require_capable(model)
        discussion = await research.start(opened, Place(FRONT), uploads, shows_paths=True)
        return await terminal.follow(discussion)
