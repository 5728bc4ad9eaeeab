"""Registers research."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from bot.config import Settings
from bot.core.feature import FileHooks, Format
from bot.features.research import cleanup, rules, views
from bot.features.research.events import EVENTS, Answered
from bot.features.research.mcp import McpServers
from bot.features.research.ports import ResearchTools
from bot.features.research.service import Research
from bot.features.research.state import TaskState
from bot.features.research.task_files import TaskFolders
from bot.views.strings import explain


@asynccontextmanager
async def _open_tools(settings: Settings) -> AsyncIterator[ResearchTools]:
    folders = TaskFolders(settings.home)
    async with aclosing(McpServers(settings.mcp_config, folders, settings.personas)) as servers:
        yield ResearchTools(
            folders, servers, explain, settings.research_steps, settings.research_minutes * 60
        )


FEATURE = Format(
    name="research",
    events=EVENTS,
    begin=TaskState,
    next_step=rules.next_step,
    hear=rules.hear,
    resume=rules.resume,
    handler=lambda service: service.of(Research).steps(),
    strings="research",
    post=views.post,
    json_fields=views.json_fields,
    progress=views.progress,
    required_role=lambda service, task: service.of(Research).required_role(task),
    files=FileHooks(
        check_size=lambda resources, size: resources.of(ResearchTools).folders.check_size(size),
        add=lambda service, task, by, upload, message: service.of(Research).add_file(
            task, by, upload, message
        ),
        handed_over=lambda event: event.files if isinstance(event, Answered) else (),
        read=lambda resources, task, name: resources.of(ResearchTools).folders.outgoing(task, name),
    ),
    findings=lambda service, state: service.of(Research).findings(state),
    on_stop=cleanup.hand_over,
    on_branch=cleanup.inherit_files,
    on_erase=cleanup.scrub,
    on_delete=cleanup.remove,
    cogs=("cogs.research",),
    open_resource=_open_tools,
)
