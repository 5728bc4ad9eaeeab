"""Wires the engine to the terminal for one debate."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from bot.app import open_parts
from bot.cli.launch import FAILURE, Context, tell
from bot.core.cast import Level, Persona
from bot.core.discussion import Place
from bot.core.errors import MoothallError, SetupError
from bot.core.events import Opened
from bot.core.events.participation import SIDES, SideTaken
from bot.core.language import Language
from bot.engine.service import Service
from bot.formats.research.state import TaskState
from bot.formats.rounds.controls import check_rounds
from bot.formats.rounds.practice import opening_side
from bot.formats.rules import next_step
from bot.terminal.inquiry import InquirySitting
from bot.terminal.keyboard import is_interactive, plain_lines, prompted_lines
from bot.terminal.progress import ModelProgress
from bot.terminal.sitting import FRONT, Sitting, operator, read_source
from bot.terminal.stage import TerminalStage
from bot.views.common import tell as tell_cause
from bot.views.strings import say


@dataclass(frozen=True, slots=True)
class Request:
    topic: str
    rounds: int | None = None
    preset: str | None = None
    sources: tuple[str, ...] = ()
    language: Language | None = None
    readings_only: bool = False
    research: str | None = None
    practice: str | None = None
    level: Level = "general"


@dataclass(frozen=True, slots=True)
class Hall:
    service: Service
    stage: TerminalStage
    progress: ModelProgress
    as_json: bool
    sitting: type[Sitting] = Sitting
    rest_hint: str = "terminal.add_rounds"

    def for_inquiry(self) -> "Hall":
        return replace(self, sitting=InquirySitting, rest_hint="terminal.saved")

    async def prepare_models(self, cast: Sequence[Persona]) -> None:
        with self.progress:
            for persona in cast:
                await self.service.parts.models.caller(persona.model).prepare()

    async def sit(self, discussion: str, language: Language) -> int:
        interactive = is_interactive()
        has_prompt = interactive and not self.as_json and self.stage.out.console.is_terminal
        sitting = self.sitting(self.service, self.stage, discussion, language)
        lines = prompted_lines(self.stage.hint) if has_prompt else plain_lines()
        try:
            await sitting.attend(lines, stay=interactive)
        finally:
            state = await self.service.state(discussion)
            await self.service.close()
            failure = self.stage.failure or (state.paused.cause if state.paused else None)
            if failure:
                tell(tell_cause(state, failure))
            if state.status == "resting" or (state.ended and state.ended.wrap_up and state.rested):
                tell(say(language, self.rest_hint, id=discussion))
            elif not state.ended:
                tell(say(language, "terminal.saved", id=discussion))
        return FAILURE if failure else 0


async def hold_debate(context: Context, request: Request, as_json: bool) -> int:
    async with open_hall(context, as_json) as hall:
        debates, parts = hall.service.debates, hall.service.parts
        opened = await debates.plan(
            "",
            operator(context.language).member,
            request.topic,
            rounds=request.rounds,
            preset=request.preset,
            language=request.language,
            locale=context.language,
            readings_only=request.readings_only,
            level=request.level,
        )
        inputs = [_side_to_practise(opened, request.practice)] if request.practice else []
        references = [await read_source(parts.reader, source) for source in request.sources]
        if request.research:
            task = await hall.service.state(request.research.strip().lower())
            references += await hall.service.research.findings(task)
        await hall.prepare_models(opened.preset.speakers)
        discussion = await hall.service.discussions.start(opened, Place(FRONT), references, inputs=inputs)
        return await hall.sit(discussion, opened.language)


def _side_to_practise(opened: Opened, side: str) -> SideTaken:
    if not is_interactive():
        raise SetupError("practice.needs_terminal")
    return opening_side(opened, next((each for each in SIDES if each == side.lower()), None), None)


async def resume_debate(context: Context, discussion: str, rounds: int | None, as_json: bool) -> int:
    async with open_hall(context, as_json) as hall:
        service = hall.service
        header = await service.store.catalogue.header(discussion)
        if header is None:
            raise MoothallError("errors.unknown_discussion", id=discussion)
        if header.place.front != FRONT:
            raise SetupError("terminal.not_here", id=discussion)
        state = await service.state(discussion)
        service.discussions.require_language(state)
        if isinstance(state, TaskState):
            from bot.cli.task_sittings import resume_task

            return await resume_task(hall, state, header.delivered)
        is_inquiry = header.format == "inquiry"
        hall = hall.for_inquiry() if is_inquiry else hall
        if rounds is not None:
            check_rounds(rounds)
        await hall.prepare_models(state.cast)
        hall.stage.replay(state, header.delivered)
        is_over = bool(state.ended) and next_step(state) is None and header.delivered == header.last_seq
        if rounds is not None or state.paused or (state.ended and (is_inquiry or not state.rested)):
            await service.discussions.resume(discussion, operator(state.language), rounds)
        elif is_over:
            tell(say(state.language, "terminal.add_rounds", id=discussion))
            return 0
        else:
            async with service.held(discussion):
                pass
        return await hall.sit(discussion, state.language)


@asynccontextmanager
async def open_hall(context: Context, as_json: bool) -> AsyncIterator[Hall]:
    progress = ModelProgress(context.language)
    stage = TerminalStage(as_json=as_json, interactive=is_interactive(), pace=context.settings.pace or 0)
    async with open_parts(context.settings, progress) as parts:
        service = Service(parts, lambda header: stage)
        try:
            yield Hall(service, stage, progress, as_json)
        finally:
            await service.close()
