"""A cell gets a label only where the label is sure."""

import pytest

from bot.adapters.references.tables import Continued, table_lines
from tests.adapters.references.files import epub, read


def lines_of(*rows):
    return list(table_lines([row.split(",") for row in rows]))


@pytest.mark.parametrize(
    "rows",
    [
        ("For,Against", "It builds discipline,It harms sleep"),
        ("Name,Lee", "Age,20", "Height,170"),
        ("Monday,Maths,Room A", "Tuesday,History,Room B"),
        ("氏名,山田太郎,学年,三年", "所属,文学部,年齢,20"),
        ("1947,Education Act,Tokyo", "1989,Reform,Osaka"),
        ("North,1,2", "South,3,4"),
        ("1,1,1", "Yes,Yes,Yes"),
    ],
)
def test_cells_stay_plain_when_labels_are_in_doubt(rows):
    assert lines_of(*rows) == [row.replace(",", " | ") for row in rows]


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ((",2019,2020", "North,1,1"), "North | 2019: 1 | 2020: 1"),
        ((",Monday,Tuesday", "First,Maths,Art"), "First | Monday: Maths | Tuesday: Art"),
        (("Before,After", "12,12"), "Before: 12 | After: 12"),
        (("Mayor:,Lee",), "Mayor: Lee"),
        (("Ann,Art,Maths", "Ben,,Music"), "Ben | | Music"),
    ],
)
def test_a_value_keeps_its_column(rows, last):
    assert " ".join(lines_of(*rows)[-1].split()) == last


def test_a_title_and_two_rows_of_labels():
    rows = [
        ["Hours", *[Continued("Hours")] * 2],
        ["Country", "Boys", Continued("Boys")],
        ["Country", "2010", "2020"],
        ["Japan", "31", "42"],
    ]
    title, *_, last = table_lines(rows)
    assert (title, last) == ("Hours", "Country: Japan | Boys 2010: 31 | Boys 2020: 42")


@pytest.mark.parametrize("cell", ["<th>{}</th>", "<td><b>{}</b></td>"])
def test_a_marked_header_labels_words(cell):
    table = f"<table><tr>{cell.format('For')}{cell.format('Against')}</tr><tr><td>Habit</td><td>Sleep</td>"
    assert read(epub({"1": table})).text == "For | Against\nFor: Habit | Against: Sleep"


def test_rich_text_cells_hold_paragraphs_and_are_merged_by_their_edges():
    def row(layout, *cells):
        return rf"\trowd{layout}" + "".join(rf"{{\pard\intbl {cell}\par}}\cell" for cell in cells) + r"\row "

    rows = (
        row(r"\clvmgf\cellx100\cellx301", "Country", "Boys"),
        row(r"\clvmrg\cellx100\cellx200\cellx300", "", "2010", "2020"),
        row(r"\cellx100\cellx200\cellx300", r"New\par Zealand", r"31{\footnote Of 10{\super 6}.}", "42"),
    )
    text = read(rf"{{\rtf1 Hours\par {''.join(rows)}\pard After.}}").text
    assert text.startswith("Hours\nCountry | Boys\n")
    assert text.endswith("Country: New Zealand | Boys 2010: 31 | Boys 2020: 42\nOf 10⁶.\nAfter.")
