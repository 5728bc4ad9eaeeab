"""`moothall debate`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.options import AsJson, Course, LanguageOption, ModelOption, Sources, Topic

if TYPE_CHECKING:
    from bot.cli.launch import Context


def debate(
    topic: Topic,
    rounds: Annotated[int | None, typer.Option(help="From 1 to 30; 3 by default.")] = None,
    preset: Annotated[str | None, typer.Option(help="The cast and its rules; panel by default.")] = None,
    url: Sources = None,
    language: LanguageOption = None,
    readings_only: Annotated[
        bool, typer.Option("--readings-only", help="Use the readings, and no search.")
    ] = False,
    research: Annotated[
        str | None, typer.Option(metavar="ID", help="Use a finished research task's findings as readings.")
    ] = None,
    practice: Annotated[
        str | None,
        typer.Option(metavar="for|against", help="Argue this side yourself, in place of its agent."),
    ] = None,
    level: Annotated[
        Literal["school", "university", "general"], typer.Option(help="The agents' vocabulary and depth.")
    ] = "general",
    course: Course = "",
    model: ModelOption = None,
    as_json: AsJson = False,
) -> None:
    """Hold a debate in the terminal.

    Lines that you type or pipe in are your contributions.
    """
    from bot.cli.launch import launch
    from bot.core.language import language_of
    from bot.features.debate.terminal import Request, hold_debate

    request = Request(
        topic, rounds, preset, tuple(url or ()), language, readings_only, research, practice, level, course
    )
    work = partial(hold_debate, request=request, as_json=as_json)
    launch(work, model=model, language=language or language_of(topic))


async def demonstrate(context: "Context") -> int:
    """What `moothall start` shows to someone who has no token yet."""
    from bot.features.debate.terminal import Request, hold_debate
    from bot.views.strings import say

    language = "en" if context.settings.model.startswith("local") else context.language
    return await hold_debate(context, Request(say(language, "terminal.first_topic")), as_json=False)


COMMANDS = (debate,)
