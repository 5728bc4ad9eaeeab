"""`moothall readings`, `ask` and `quiz`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import AsJson, Course, LanguageOption, ModelOption, Sources, Topic

DEFAULT_COURSE = "default"
readings = typer.Typer(
    name="readings", help="Keep a course's readings.", no_args_is_help=True, rich_markup_mode=None
)


@readings.command()
def add(
    sources: Annotated[list[str], typer.Argument(metavar="URL_OR_FILE...")], course: Course = DEFAULT_COURSE
) -> None:
    """Add web pages or files."""
    from bot.cli.launch import launch
    from bot.features.course.terminal import add_readings

    launch(partial(add_readings, course=course, sources=sources))


@readings.command("list")
def list_(course: Course = DEFAULT_COURSE, as_json: AsJson = False) -> None:
    """List them, with their numbers."""
    from bot.cli.launch import launch
    from bot.features.course.terminal import list_readings

    launch(partial(list_readings, course=course, as_json=as_json))


@readings.command()
def remove(number: Annotated[int, typer.Argument(metavar="N")], course: Course = DEFAULT_COURSE) -> None:
    """Remove one, with its quiz questions."""
    from bot.cli.launch import launch
    from bot.features.course.terminal import remove_reading

    launch(partial(remove_reading, course=course, number=number))


def ask(
    question: Topic,
    course: Course = "",
    url: Sources = None,
    language: LanguageOption = None,
    model: ModelOption = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question from a course's readings.

    With --url and no --course, it is answered from those references alone.
    """
    from bot.cli.launch import launch
    from bot.core.language import language_of
    from bot.features.course.terminal import answer

    course = course or ("" if url else DEFAULT_COURSE)
    work = partial(answer, course=course, question=question, sources=url or [], as_json=as_json)
    launch(work, model=model, language=language or language_of(question))


def quiz(
    course: Course = DEFAULT_COURSE,
    reading: Annotated[str, typer.Option(metavar="N|debate", help="By default, the newest reading.")] = "",
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write cards for Anki instead.")] = None,
    language: LanguageOption = None,
    model: ModelOption = None,
) -> None:
    """Take a quiz of three questions on a reading."""
    from bot.cli.launch import launch
    from bot.features.course.terminal import take_quiz

    launch(partial(take_quiz, course=course, wanted=reading, export=export), model=model, language=language)


COMMANDS = (readings, ask, quiz)
