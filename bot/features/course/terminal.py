"""A course in the terminal."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from pathlib import Path

from bot.cli.launch import FAILURE, Context, print_stderr
from bot.cli.terminal import open_terminal
from bot.core.discussion import Place
from bot.core.errors import MoothallError, SetupError, StoreError
from bot.core.personas import name_key
from bot.engine.caller import Account
from bot.engine.questions import check_question
from bot.features.course import views
from bot.features.course.quiz import Quizzes, Taker
from bot.features.course.service import Courses
from bot.terminal.keyboard import plain_lines
from bot.terminal.repl import FRONT, operator, read_source
from bot.terminal.screen import Screen, print_json
from bot.views.post import Post
from bot.views.sources import citation_fields
from bot.views.strings import explain, say


def _place(course: str) -> Place:
    if not course:
        raise SetupError("course.no_name")
    return Place(FRONT, channel=course)


async def add_readings(context: Context, course: str, sources: Sequence[str]) -> int:
    """One that cannot be read does not keep the others out."""
    place, language, status = _place(course), context.language, 0
    async with open_terminal(context, as_json=False) as terminal:
        for source in sources:
            try:
                document = await read_source(terminal.service, source, language)
                added = await terminal.service.of(Courses).add(place, document, FRONT)
            except StoreError:
                raise
            except MoothallError as error:
                print_stderr(f"{source}: {explain(language, error)}")
                status = FAILURE
            else:
                Screen().lines(views.added_lines(language, *added))
    return status


async def list_readings(context: Context, course: str, as_json: bool) -> None:
    async with open_terminal(context, as_json) as terminal:
        readings = await terminal.service.of(Courses).readings(_place(course))
    if not as_json:
        Screen().post(views.readings_post(context.language, readings, "questions.no_course"))
    for each in readings if as_json else ():
        details = each.details
        print_json({"number": each.number, "title": details.title, "url": details.url, "pages": details.size})


async def remove_reading(context: Context, course: str, number: int) -> None:
    async with open_terminal(context, as_json=False) as terminal:
        removed = await terminal.service.of(Courses).remove(
            _place(course), number, operator(context.language)
        )
    context.report("course.removed", title=removed.details.title)


async def answer(context: Context, course: str, question: str, sources: Sequence[str], as_json: bool) -> None:
    language, question = context.language, check_question(question)
    async with open_terminal(context, as_json) as terminal:
        service = terminal.service
        given = [await read_source(service, source, language) for source in sources]
        with terminal.progress:
            questions = await service.questions_at(
                Place(FRONT, channel=course), question, language, Account(), given
            )
            found = await questions.answer(question)
    if as_json:
        citations = [citation_fields(questions.sources, each, language) for each in found.citations]
        print_json(
            {"text": views.answer_text(language, found), "covered": bool(found.text), "citations": citations}
        )
    else:
        Screen().post(Post(views.answer_lines(language, questions.sources, found)))


async def take_quiz(context: Context, course: str, wanted: str, export: Path | None) -> None:
    language, screen = context.language, Screen()
    taker = Taker(_place(course), FRONT, language, Account())
    # Anki chooses its importer by the name.
    if export and export.suffix.lower() in (".apkg", ".colpkg"):
        raise SetupError("course.not_a_package")
    async with open_terminal(context, as_json=False) as terminal:
        quizzes = terminal.service.of(Quizzes)
        with terminal.progress:
            questions = await quizzes.start(taker, wanted.strip().lower())
        if export:
            cards = await quizzes.all_questions(taker.place)
            try:
                await asyncio.to_thread(export.write_bytes, views.anki_file(cards).content)
            except OSError:
                raise MoothallError("course.cannot_write", path=str(export)) from None
            context.report("course.exported", count=len(cards), path=export)
            return
        async with aclosing(plain_lines()) as lines:
            for number, question in enumerate(questions, 1):
                rest = [each.id for each in questions[number:]]
                screen.post(views.question_post(language, question, number, rest))
                if (option := await _read_option(lines, len(question.options), language)) is None:
                    return
                review = await quizzes.answer(taker, question, option)
                screen.post(views.result_post(language, question, option, review, number, rest))


async def _read_option(lines: AsyncIterator[str], count: int, language: str) -> int | None:
    """A letter or a number, asked for until one comes. None when the input ends."""
    options = {name: n for n in range(count) for name in (views.LETTERS[n].lower(), str(n + 1))}
    print_stderr(hint := say(language, "course.type_a_letter", last=views.LETTERS[count - 1]))
    async for line in lines:
        if (typed := name_key(line).rstrip(".)")) in options:
            return options[typed]
        print_stderr(hint)
    return None
