"""What is at a PDF's page edges: running heads, page numbers, footnotes and sentences that run on."""

import pytest

from bot.evidence.quotes import QuoteFinder
from tests.adapters.references.files import read
from tests.adapters.references.pdfs import draw, make_pdf, text_page

BODY = "The committee met four times and took evidence from schools."
OPENING = "It concluded that homework in primary schools has no measur-"
ENDING = "able benefit for the youngest pupils."
QUOTE = "homework in primary schools has no measurable benefit for the youngest pupils"
NOTE = "See the annual report for details."


def pages_of(pages):
    return [page.split("\n") for page in read(make_pdf(pages)).text.split("\f")]


@pytest.mark.parametrize(("title", "size"), [("Homework in 19{}0", 10), ("Finding {}", 18), ("Findings", 18)])
def test_slides_keep_their_titles_and_last_lines(title, size):
    slides = [[title.format(n), BODY, f"Minutes per night: {37 * n}"] for n in range(1, 5)]
    pages = [draw(top, size=size) + draw(body, y=600) + draw(last, y=100) for top, body, last in slides]
    assert pages_of(pages) == slides


def test_a_figure_that_ends_each_page_is_no_page_number():
    figures = ["120", "157", "194", "231"]
    pages = pages_of([text_page(BODY, BODY) + draw(n, y=100) for n in figures])
    assert [page[-1] for page in pages] == figures


@pytest.mark.parametrize("head", ["{}", "- {} -", "Page {} of 90", "{} Annual report", "Report, p. {}, 2024"])
@pytest.mark.parametrize("y", [800, 30])
def test_a_head_whose_number_keeps_step_with_the_pages_is_dropped(head, y):
    assert pages_of([draw(BODY) + draw(head.format(n), y=y) for n in range(41, 45)]) == [[BODY]] * 4


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (draw("1", 290, 30), draw("2", 290, 30)),
        ("", draw("2", 290, 800)),
        (draw("Annual report", y=800), draw("Annual report", y=800)),
        (draw("School board", y=45) + draw("1", 290, 30), draw("School board", y=45) + draw("2", 290, 30)),
        (draw(NOTE, y=60, size=8), ""),
        (draw(NOTE, y=70, size=8) + draw("2. Ibid.", y=60, size=8) + draw("1", 290, 30), draw("2", 290, 30)),
    ],
    ids=["numbers", "second number", "head", "foot and number", "note", "notes and number"],
)
def test_a_sentence_that_crosses_a_page_is_found(first, second):
    text = read(make_pdf([text_page(BODY, OPENING) + first, text_page(ENDING, BODY) + second])).text
    assert QuoteFinder(text).find(QUOTE).page == 1


def test_a_paragraph_that_fills_its_page_keeps_both_ends_whole_and_its_note_on_the_page():
    pages = [
        text_page(BODY, OPENING),
        text_page(f"{ENDING} {BODY}", OPENING) + draw(NOTE, y=60, size=8),
        draw(ENDING),
    ]
    assert pages_of(pages)[1] == [f"{ENDING} {BODY}", NOTE, OPENING]


def test_a_note_stays_last_when_the_page_ends_with_a_sentence():
    assert pages_of([draw(BODY) + draw(NOTE, y=60, size=8), draw(BODY)]) == [[BODY, NOTE], [BODY]]


def test_a_slide_s_long_title_stays_first():
    titles = ["What homework does to the sleep of pupils", "What teachers say about their marking"]
    assert pages_of([draw(title, size=18) + draw(BODY, y=600) for title in titles]) == [
        [t, BODY] for t in titles
    ]


def test_a_heading_that_wraps_stays_above_its_text():
    heading = draw("What homework does to the sleep of the pupils", y=500, size=14) + draw(
        "at school", y=484, size=14
    )
    pages = [
        text_page(BODY, BODY) + heading + draw(BODY, y=460),
        draw("Marking", size=14) + draw(BODY, y=700),
    ]
    assert pages_of(pages)[0][-1] == BODY


def test_a_note_has_the_size_of_its_words_and_not_of_its_mark():
    note = draw("9", y=104, size=6) + draw(OPENING, 53.4, 100) + draw(ENDING, y=88)
    assert pages_of([note]) == [[f"⁹It concluded that {QUOTE}."]]


def test_an_item_is_not_a_power_of_its_asterisk():
    item = draw("*", y=96, size=13) + draw("Read ", 60, 100) + draw("page 12", 86, 100)
    assert pages_of([item]) == [["* Read page 12"]]


def test_small_type_stays_under_the_short_line_that_introduces_it():
    first = text_page(f"{BODY} It asked them to", "run this command, for example") + draw(
        "marks --all", y=700, size=8
    )
    assert pages_of([first, draw("which lists every mark.")])[0][-1] == "marks --all"
