"""A course's readings, answers and quizzes as posts, and its questions as cards for Anki."""

import html
import re
from collections.abc import Sequence
from functools import partial

from bot.core.answers import Answer
from bot.core.language import shorten
from bot.core.sources import Source
from bot.features.course.state import MAX_PAGES, MAX_READINGS, Question, Reading, Review
from bot.views.post import Button, Card, File, Line, Post
from bot.views.posts import cause_text
from bot.views.sources import footnotes, place_name
from bot.views.strings import say

LETTERS = "ABCD"
_TITLE_LENGTH = 80
# Anki reads these as sounds, formulae, templates or quoting, and a spreadsheet reads some as formulae.
_ANKI_SIGNS = re.compile(r"[\[\]\\{}=+@-]")


def reading_line(language: str, reading: Reading) -> Line:
    details = reading.details
    title = shorten(details.title, _TITLE_LENGTH)
    return Line(
        say(language, "course.line", number=reading.number, title=title, pages=details.size), url=details.url
    )


def readings_post(language: str, readings: Sequence[Reading], if_none: str) -> Post:
    if not readings:
        return Post((Line(say(language, if_none)),))
    pages = sum(each.details.size for each in readings)
    room = say(
        language, "course.room", count=len(readings), most=MAX_READINGS, pages=pages, most_pages=MAX_PAGES
    )
    return Post((*(reading_line(language, each) for each in readings), Line(room, "note")))


def added_lines(language: str, reading: Reading, is_new: bool) -> list[Line]:
    listed = reading_line(language, reading)
    head = Line(
        say(language, "course.added" if is_new else "course.known", reading=listed.text), url=listed.url
    )
    return [head, *(Line(f"⚠ {cause_text(language, each)}", "note") for each in reading.details.warnings)]


def answer_text(language: str, answer: Answer) -> str:
    return answer.text or say(language, "questions.not_covered")


def answer_lines(language: str, sources: Sequence[Source], answer: Answer) -> tuple[Line, ...]:
    return (Line(answer_text(language, answer)), *footnotes(language, sources, answer.text, answer.citations))


def passage_post(language: str, source: Source, text: str, page: int | None) -> Post:
    place = place_name(language, source, page)
    return Post(card=Card(source.title, (Line(text), *[Line(place, "note")] * bool(place)), url=source.url))


def question_post(language: str, question: Question, number: int, rest: Sequence[str] = ()) -> Post:
    """`rest` are the IDs of the questions still to come, which the buttons carry on."""
    options = (Line(f"{letter}) {option}") for letter, option in zip(LETTERS, question.options, strict=False))
    title = say(language, "course.question", number=number, total=number + len(rest))
    buttons = tuple(
        Button("quiz_answer", LETTERS[n], argument=":".join((str(n), str(number), question.id, *rest)))
        for n in range(len(question.options))
    )
    return Post(card=Card(title, (Line(question.text), Line(""), *options)), buttons=buttons)


def result_post(
    language: str, question: Question, option: int, review: Review, number: int, rest: Sequence[str]
) -> Post:
    text = partial(say, language)
    lines = [
        Line(question.text),
        Line(text("course.answer", letter=LETTERS[question.right], answer=question.options[question.right])),
    ]
    lines += [Line(question.why)] * bool(question.why)
    lines += (Line(question.passage, "quote"), Line(question.source, "note", question.url))
    lines += [Line(text("course.comes_back"), "note")] * (review.step is not None)
    if rest:
        button = Button("quiz_next", text("course.button_next"), True, ":".join((str(number + 1), *rest)))
    else:
        button = Button("quiz_export", text("course.button_export"))
    return Post(
        card=Card(text("course.right" if option == question.right else "course.wrong"), tuple(lines)),
        buttons=(button,),
    )


def anki_file(questions: Sequence[Question]) -> File:
    """Tab-separated notes, with the headers that set up Anki's import. A second import updates them."""
    rows = ["#separator:tab", "#html:true", "#guid column:1"]
    for each in questions:
        answer, why, passage, source = map(
            _field, (each.options[each.right], each.why, each.passage, each.source)
        )
        back = f"<b>{answer}</b><br>{why}<blockquote>{passage}</blockquote><small>{source}</small>"
        rows.append(f"moothall-{each.id}\t{_field(each.text)}\t{back}")
    return File("moothall-cards.txt", "".join(f"{row}\n" for row in rows).encode(errors="replace"))


def _field(text: str) -> str:
    return _ANKI_SIGNS.sub(lambda sign: f"&#{ord(sign[0])};", html.escape(" ".join(text.split())))
