"""`moothall research` and `moothall tools`."""

from functools import partial
from typing import Annotated

import typer

from bot.cli.options import AsJson, LanguageOption, ModelOption, _as_text


def research(
    task: Annotated[str, typer.Argument(callback=_as_text, help="What to find out, and any file you want.")],
    file: Annotated[
        list[str] | None, typer.Option("--file", metavar="FILE", help="For the workers. May be repeated.")
    ] = None,
    language: LanguageOption = None,
    model: ModelOption = None,
    as_json: AsJson = False,
) -> None:
    """Have a supervisor and its workers research a task.

    Lines that you type or pipe in add to it. The paths of the files that they make are printed.
    """
    from bot.cli.launch import launch
    from bot.core.language import language_of
    from bot.features.research.terminal import run_task

    work = partial(run_task, task=task, files=file or (), language=language, as_json=as_json)
    launch(work, model=model, language=language or language_of(task))


def tools(as_json: AsJson = False) -> None:
    """Start each MCP server, and list the tools on offer."""
    from bot.cli.launch import launch
    from bot.features.research.tool_list import list_tools

    launch(partial(list_tools, as_json=as_json))


COMMANDS = (research, tools)
