"""Wires the engine to the terminal for one research task."""

from collections.abc import Sequence
from dataclasses import replace

from bot.cli.launch import FAILURE, Context, tell
from bot.cli.sittings import Hall, open_hall
from bot.core.discussion import Place
from bot.core.language import Language
from bot.engine.research.agents import require_capable
from bot.formats.research.state import TaskState
from bot.terminal.keyboard import is_interactive
from bot.terminal.sitting import FRONT, operator
from bot.terminal.task_sitting import TaskSitting, read_upload
from bot.views.common import tell as tell_cause


async def hold_task(
    context: Context, task: str, files: Sequence[str], language: Language | None, as_json: bool
) -> int:
    async with open_hall(context, as_json) as hall:
        research, parts = hall.service.research, hall.service.parts
        research.can_ask = is_interactive()
        starter = operator(context.language).member
        opened = await research.plan(
            "", starter, task, language=language, locale=context.language, is_operator=True
        )
        uploads = [await read_upload(parts.workshop.folders, name) for name in files]
        await hall.prepare_models([opened.supervisor])
        # A model's size may be known only once it is loaded.
        require_capable(parts.models.caller(opened.supervisor.model).info)
        discussion = await research.start(opened, Place(FRONT), uploads, shows_paths=True)
        return await _sit(hall, discussion, opened.language, answered=0)


async def resume_task(hall: Hall, state: TaskState, delivered: int) -> int:
    service, actor, answered = hall.service, operator(state.language), len(state.answers)
    service.research.can_ask = is_interactive()
    await hall.prepare_models(state.cast)
    hall.stage.replay(state, delivered)
    async with service.held(state.id):
        if state.paused or state.ended:
            await service.discussions.resume(state.id, actor)
        if state.awaited and not service.research.can_ask:
            await service.research.approve(state.id, actor.member, state.awaited, approved=False)
        elif state.status == "resting" and state.was_cut_short and not state.due:
            await service.discussions.resume(state.id, actor)
    return await _sit(hall, state.id, state.language, answered)


async def _sit(hall: Hall, discussion: str, language: Language, answered: int) -> int:
    """A script must be able to tell an answer from what was left at a cap."""
    status = await replace(hall, sitting=TaskSitting, rest_hint="research.saved").sit(discussion, language)
    state = await hall.service.state(discussion)
    if isinstance(state, TaskState) and state.answers[answered:] and (cause := state.answers[-1].cut_short):
        tell(tell_cause(state, cause))
        return FAILURE
    return status
