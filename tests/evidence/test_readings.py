"""Quotations from readings that have footnote marks or were read by OCR, and how their places are named."""

import pytest

from bot.core.sources import Pages, Source
from bot.evidence.library import IndexedSource, Library
from bot.evidence.quotes import QuoteFinder
from bot.evidence.review import Reviewer
from bot.views.sources import check_post, citation_fields, place_name, source_line

MISREAD = "The number of chi1dren who borrowed a book rose by l2% in every branch."
QUOTE = "children who borrowed a book rose by 12% in every branch"
SCAN = Source(title="Fees", text=f"An opening page.\f{MISREAD}", pages=Pages(scanned=(2,)))


@pytest.mark.parametrize(
    ("text", "quote", "is_found"),
    [
        ("Loans rose in every branch³ during May.", "rose in every branch during May", True),
        ("Loans rose in 2019¹,² and fell later.", "Loans rose in 2019 and fell", True),
        ("Loans rose in May,[3][4] and fell later.", "Loans rose in May, and fell", True),
        ("Loans rose in May[3] and fell later.", "Loans rose in May[3] and fell", True),
        ("貸出¹が増えたという報告がある。", "貸出が増えたという報告がある", True),
        ("Loans rose in May[3] and fell later.", "Loans rose in May[4] and fell", False),
        ("The shelves hold 10⁶ books in all.", "shelves hold 10 books in all", False),
        ("The room has 40 m² of floor space.", "room has 40 m of floor space", False),
        ("The shelves hold 10[3]5 books in all.", "shelves hold 105 books in all", False),
    ],
)
def test_footnote_marks_are_ignored_and_powers_are_not(text, quote, is_found):
    assert bool(QuoteFinder(text).find(quote)) == is_found


def test_a_near_match_in_a_scan_could_not_be_checked():
    reviewed = Reviewer(Library([IndexedSource(SCAN)])).review(f'It says "{QUOTE}" [1].')
    (citation,) = reviewed.citations
    assert (reviewed.text, reviewed.miscited) == (f'It says "{QUOTE}" [1 ?].', [])
    assert (citation.result, citation.page, citation.context) == ("unchecked", 2, MISREAD)
    fields = citation_fields([SCAN], citation)
    assert (fields["found"], fields["ocr"], fields["place"]) == (None, True, "p. 2 · read by OCR")
    assert check_post("en", [SCAN], citation).lines[0].text.startswith("? Could not be checked")


def test_anything_else_is_still_not_found():
    typed = SCAN.model_copy(update={"pages": Pages(scanned=(1,))})
    library = Library([IndexedSource(SCAN), IndexedSource(typed)])
    assert library.check("every branch will close its doors to children", [1]).result == "not_found"
    assert library.check(QUOTE, [2]).result == "not_found"


@pytest.mark.parametrize(
    ("pages", "page", "english", "japanese"),
    [
        (Pages(), 2, "p. 2", "2ページ"),
        (Pages(), None, "", ""),
        (Pages(unit="slide"), 2, "slide 2", "スライド2"),
        (Pages(unit="chapter", labels=("One", "Two")), 2, "“Two”", "「Two」"),
        (Pages(unit="time", labels=("0:05", "1:10")), 2, "at 1:10", "1:10から"),
        (Pages(scanned=(2,)), 1, "p. 1", "1ページ"),
        (Pages(scanned=(2,)), None, "partly read by OCR", "一部をOCRで読み取り"),
        (Pages(scanned=(1, 2)), None, "read by OCR", "OCRで読み取り"),
    ],
)
def test_a_place_has_a_name_that_a_person_can_find(pages, page, english, japanese):
    source = Source(title="Fees", text="One.\fTwo.", pages=pages)
    assert [place_name(language, source, page) for language in ("en", "ja")] == [english, japanese]
    assert source_line("en", [source], 1, page).text == f"[1] Fees · {english}".removesuffix(" · ")


def test_a_rounded_figure_is_found_in_a_long_source():
    filler = (
        f"Children borrowed library books in town {name} all through the long summer holidays again."
        for name in range(1000, 1200)
    )
    text = "\n".join(
        ["In the survey of the county, which ran for a year, 36.8% of the children agreed with it.", *filler]
    )
    reviewer = Reviewer(Library([IndexedSource(Source(title="", text=text))]))
    assert "[?]" not in reviewer.review("The report found that 37% of children agreed [1].").text
    assert "[?]" in reviewer.review("The report found that 61% of children agreed [1].").text
