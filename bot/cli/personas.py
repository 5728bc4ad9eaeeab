"""`moothall personas`. It needs no model and no database."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import AsJson

if TYPE_CHECKING:
    from bot.adapters.presets import Survey
    from bot.cli.launch import Context

Folder = Annotated[
    Path | None,
    typer.Argument(metavar="DIR", help="By default MOOTHALL_PERSONAS, or else the built-in personas."),
]


def personas(folder: Folder = None, as_json: AsJson = False) -> None:
    """List and check a folder's personas, presets and rubrics."""
    from bot.adapters.presets import PresetFiles
    from bot.cli.launch import WRONG_USAGE, launch, print_stderr
    from bot.views.strings import explain

    async def work(context: "Context") -> int:
        chosen = folder.absolute() if folder else context.settings.personas
        found = await PresetFiles(chosen).survey(context.language)
        _print_personas(context, found, as_json)
        _report_oddities(context, found)
        for problem in found.problems:
            print_stderr(explain(context.language, problem))
        return WRONG_USAGE if found.problems else 0

    launch(work)


def _print_personas(context: "Context", found: "Survey", as_json: bool) -> None:
    from bot.terminal.screen import Screen, print_json
    from bot.views.status import entry_lines
    from bot.views.strings import say

    screen, settings = Screen(), context.settings
    for number, file in enumerate(found.personas, 1):
        persona = file.persona
        model = persona.model or (settings.judge_model if persona.role == "judge" else settings.model)
        if as_json:
            shown = persona.model_dump(include={"id", "name", "role", "colour", "temperature", "character"})
            print_json(shown | {"model": model, "file": file.label})
        else:
            screen.lines(entry_lines(context.language, number, persona, f"{file.label} · {model}"))
    if found.presets and not as_json:
        screen.say(say(context.language, "personas.presets", names=", ".join(found.presets)))


def _report_oddities(context: "Context", found: "Survey") -> None:
    """Mention what may be a mistake but is no error: ignored files, no personas, unknown model servers."""
    from bot.core.model import parse_model_name

    for name in found.ignored:
        context.report("personas.ignored", file=name)
    if not (found.personas or found.problems):
        context.report("personas.none")
    for model in dict.fromkeys(file.persona.model for file in found.personas if file.persona.model):
        if (server := parse_model_name(model).server) and server not in context.settings.model_servers:
            context.report("models.unknown_server", model=model, server=server)
