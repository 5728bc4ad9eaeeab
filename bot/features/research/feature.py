"""Registers research."""

from contextlib import aclosing

from bot.core.feature import FileHooks, Format
from bot.features.research import cleanup, rules, views
from bot.features.research.events import EVENTS, Answered
from bot.features.research.service import Research
from bot.features.research.state import TaskState
from bot.features.research.task_files import check_size
from bot.features.research.tool_calls import ResearchTools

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
        check_size=lambda resources, size: check_size(size),
        add=lambda service, task, by, upload, message: service.of(Research).add_file(
            task, by, upload, message
        ),
        handed_over=lambda event: event.files if isinstance(event, Answered) else (),
        read=lambda resources, task, name: resources.of(ResearchTools).folder(task).outgoing(name),
    ),
    findings=lambda service, state: service.of(Research).findings(state),
    on_stop=cleanup.hand_over,
    on_branch=cleanup.inherit_files,
    on_erase=cleanup.erase_files,
    on_delete=cleanup.remove,
    cogs=("cogs.research",),
    open_resource=lambda settings: aclosing(ResearchTools(settings)),
)
