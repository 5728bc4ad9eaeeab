"""Connects the engine to the terminal for one discussion."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.cli.launch import FAILURE, Context, print_stderr
from bot.core.cast import Persona
from bot.core.errors import MoothallError, SetupError
from bot.core.feature import format_of, front_end_part
from bot.core.model import ModelInfo
from bot.core.state import State
from bot.engine.service import Service
from bot.startup import open_dependencies
from bot.terminal.keyboard import is_interactive, plain_lines, prompted_lines
from bot.terminal.output import TerminalOutput
from bot.terminal.repl import FRONT, Repl
from bot.terminal.screen import ModelProgress
from bot.views.posts import cause_text
from bot.views.strings import say


@dataclass(frozen=True, slots=True)
class Terminal:
    service: Service
    output: TerminalOutput
    progress: ModelProgress
    as_json: bool

    async def prepare_models(self, cast: Sequence[Persona]) -> list[ModelInfo]:
        with self.progress:
            return await self.service.prepare_models(cast)

    def repl(self, state: State) -> Repl:
        kind: type[Repl] = front_end_part(format_of(state), "terminal", "REPL") or Repl
        return kind(self.service, self.output, state.id, state.language)

    async def follow(self, discussion: str, repl: Repl | None = None) -> int:
        """Follow a discussion until it is over or the person leaves, and return the exit status."""
        repl, interactive = repl or self.repl(await self.service.state(discussion)), is_interactive()
        has_prompt = interactive and not self.as_json and self.output.out.console.is_terminal
        lines = prompted_lines(self.output.hint) if has_prompt else plain_lines()
        try:
            await repl.follow(lines, stay=interactive)
        finally:
            state = await self.service.state(discussion)
            await self.service.close()
            failure = self.output.failure or (state.paused.cause if state.paused else None)
            if failure:
                print_stderr(cause_text(state.language, failure))
            if state.status == "resting" or (state.ended and state.ended.wrap_up and state.rested):
                print_stderr(say(state.language, repl.saved_hint, id=discussion))
            elif not state.ended:
                print_stderr(say(state.language, "terminal.saved", id=discussion))
        if shortfall := repl.shortfall(state):
            print_stderr(cause_text(state.language, shortfall))
        return FAILURE if failure or shortfall else 0


async def resume_discussion(context: Context, discussion: str, rounds: int | None, as_json: bool) -> int:
    async with open_terminal(context, as_json) as terminal:
        service = terminal.service
        header = await service.header(discussion)
        if header is None:
            raise MoothallError("errors.unknown_discussion", id=discussion)
        if header.place.front != FRONT:
            raise SetupError("terminal.not_here", id=discussion)
        state = await service.state(discussion)
        service.discussions.require_language(state)
        repl = terminal.repl(state)
        if rounds is not None:
            repl.check_rounds(rounds)
        await terminal.prepare_models(state.cast)
        terminal.output.replay(state, header.delivered)
        return await terminal.follow(discussion, repl) if await repl.take_up(state, header, rounds) else 0


@asynccontextmanager
async def open_terminal(context: Context, as_json: bool) -> AsyncIterator[Terminal]:
    progress = ModelProgress(context.language)
    output = TerminalOutput(as_json=as_json, interactive=is_interactive(), pace=context.settings.pace or 0)
    async with open_dependencies(context.settings, progress) as deps:
        service = Service(deps, lambda header: output)
        try:
            yield Terminal(service, output, progress, as_json)
        finally:
            await service.close()
