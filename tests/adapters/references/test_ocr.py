"""Photos and scans. Real recognition takes seconds, so only a few lines are read with it."""

import cmath
import io
import random

import pytest
from PIL import Image, ImageDraw, ImageFont

from bot.adapters.references import ReferenceReader, ocr
from bot.core.errors import FetchError
from tests.adapters.references.files import read, warnings
from tests.adapters.references.pdfs import PICTURE, draw, make_pdf
from tests.adapters.references.test_documents import spoil

TEXT = draw("Loans rose in every branch of the library during the first summer.", y=400)


def saved(picture, kind="PNG", **options):
    picture.save(output := io.BytesIO(), kind, **options)
    return output.getvalue()


def box(text, x, y, width=300, turn=1, confidence=0.99):
    corners = (complex(x + right, y + down) for right, down in ((0, 0), (width, 0), (width, 20), (0, 20)))
    return ocr._Box(text, confidence, [corner * turn for corner in corners])


@pytest.fixture
def seen(monkeypatch):
    """The boxes that the recogniser is to find."""
    boxes = [box("Fines fell.", 0, 0)]
    monkeypatch.setattr(ocr.Recogniser, "_boxes", lambda self, picture: boxes)
    return boxes


async def test_a_photo_that_is_upside_down_is_read_in_the_child_under_its_limits():
    picture = Image.new("RGB", (700, 200), "white")
    lines = "Loans rose by 12% in every\nbranch during the summer."
    ImageDraw.Draw(picture).text((30, 40), lines, "black", ImageFont.load_default(40), spacing=12)
    document = await ReferenceReader().read_bytes(
        saved(picture.rotate(182, fillcolor="white"), "JPEG"), "a.jpg"
    )
    assert document.text.split() == lines.split()
    assert (document.pages.scanned, warnings(document)) == ((1,), {"recognised": {"pages": "1"}})


@pytest.mark.parametrize("degrees", [0, 4, -4])
def test_columns_are_read_one_after_the_other_on_a_tilted_page(seen, degrees):
    turn = cmath.rect(1, degrees / 180 * cmath.pi)
    seen[:] = [
        box(f"{side}{row}", x, 50 + 25 * row, turn=turn)
        for row in range(3)
        for side, x in (("a", 0), ("b", 320))
    ]
    seen += [box("Title", 100, 0, 400, turn), box("Foot", 100, 200, 400, turn)]
    assert read(saved(Image.new("L", (9, 9)))).text.split() == [
        "Title",
        "a0",
        "a1",
        "a2",
        "b0",
        "b1",
        "b2",
        "Foot",
    ]


def test_a_table_below_two_columns_comes_after_both(seen):
    seen[:] = [box(f"{side}{row}", x, 25 * row) for row in range(3) for side, x in (("a", 0), ("b", 320))]
    seen += [box(f"t{row}{cell}", 90 * cell, 110 + 25 * row, 60) for row in range(2) for cell in range(2)]
    assert " ".join(read(saved(Image.new("L", (9, 9)))).text.split()) == "a0 a1 a2 b0 b1 b2 t00 t01 t10 t11"


def test_a_photo_on_its_side_is_turned_before_it_is_read(monkeypatch):
    tall = ocr._Box("Finland", 0.99, [0, 20, 20 + 300j, 300j])
    monkeypatch.setattr(
        ocr.Recogniser,
        "_boxes",
        lambda self, picture: [tall] if picture.width > picture.height else [box("Finland 2.8", 0, 0)],
    )
    assert read(saved(Image.new("L", (20, 10)))).text == "Finland 2.8"


HEADING = "Source B: an extract from the textbook"
EXTRACT = draw(HEADING, y=700) + PICTURE.replace("700", "600")


def test_a_scan_under_a_typed_heading_is_read(seen):
    seen[:] = [box("Fines fell in every branch.", 200, 400)]
    document = read(make_pdf([TEXT, EXTRACT + draw("From chapter 4.", y=30)]))
    assert document.text.split("\f")[1] == f"{HEADING}\nFines fell in every branch.\nFrom chapter 4."
    assert (document.pages.scanned, warnings(document)) == ((2,), {"recognised": {"pages": "2"}})


def test_a_large_picture_that_is_not_read_is_named(seen):
    small = "q 400 0 0 300 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
    logo = small.replace("400 0 0 300", "40 0 0 30")
    document = read(make_pdf([EXTRACT, TEXT + small, TEXT + logo]))
    assert document.text.split("\f")[0] == HEADING
    assert (document.pages.scanned, warnings(document)) == ((), {"page_pictures": {"pages": "1–2"}})
    assert warnings(read(make_pdf([EXTRACT]), max_scanned_pages=0)) == {"scans_over_limit": {"pages": "1"}}


def test_a_slide_s_background_is_not_named(seen):
    assert warnings(read(make_pdf([PICTURE + TEXT], size=(800, 600)))) == {}


def test_vertical_lines_are_read_from_the_right(seen):
    seen[:] = [
        ocr._Box(text, 0.99, [complex(x, 0), complex(x + 20, 0), complex(x + 20, 300), complex(x, 300)])
        for text, x in (("増えた。", 0), ("会話が", 25))
    ]
    assert read(saved(Image.new("L", (9, 9)))).text == "会話が増えた。"


def test_scanned_pages_are_read_up_to_the_limit_and_the_rest_are_named(seen):
    stamped = PICTURE + draw("Downloaded from the county library on 1 March", y=20)
    unmapped = draw("7KH WRZQ", font="unmapped")
    document = read(
        make_pdf([TEXT, stamped, unmapped, PICTURE, PICTURE, TEXT + PICTURE]), max_scanned_pages=2
    )
    assert document.text.split("\f")[1:5] == ["Fines fell.", "Fines fell.", "", ""]
    assert document.pages.scanned == (2, 3)
    assert warnings(document) == {
        "recognised": {"pages": "2–3"},
        "scans_over_limit": {"pages": "4–5"},
        "page_pictures": {"pages": "6"},
    }


def test_text_that_a_scanner_recognised_is_labelled_too():
    assert read(make_pdf([f"{PICTURE} 3 Tr {draw('Loans rose in every branch.', y=400)}"])).pages.scanned == (
        1,
    )


def test_illegible_lines_are_left_out_and_said(seen):
    seen.append(box("lllegib1e", 0, 30, confidence=0.3))
    document = read(make_pdf([PICTURE]))
    assert (document.text, warnings(document)["illegible"]) == ("Fines fell.", {"pages": "1"})
    seen.clear()
    with pytest.raises(FetchError, match="nothing_recognised"):
        read(make_pdf([PICTURE]))


def test_without_the_extra(monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda name: None)
    assert warnings(read(make_pdf([TEXT, PICTURE]))) == {"scans_need_ocr": {"pages": "2"}}
    for content in (make_pdf([PICTURE + draw("12")]), saved(Image.new("L", (9, 9)))):
        with pytest.raises(FetchError, match="needs_ocr"):
            read(content)


def test_too_many_pixels():
    with pytest.raises(FetchError, match="too_many_pixels"):
        read(saved(Image.new("1", (2000, 2000))), max_pixels=1_000_000)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "TIFF", "GIF"])
def test_a_cut_or_corrupted_picture_is_read_or_clearly_refused(seen, kind):
    content, choice = saved(Image.linear_gradient("L").resize((40, 40)), kind), random.Random(kind)
    assert read(content).text == "Fines fell."
    for _ in range(30):
        try:
            assert read(spoil(content, choice), "a.png", max_pixels=10_000).text == "Fines fell."
        except FetchError as error:
            assert error.key.removeprefix("references.") in ("damaged", "empty", "too_many_pixels")
