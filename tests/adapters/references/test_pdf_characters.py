"""Characters that a PDF stores as something else: superscripts, symbols, and those in vertical lines."""

import pytest

from bot.adapters.references.tidy import decode_symbols
from bot.evidence.quotes import QuoteFinder
from tests.adapters.references.files import read, warnings
from tests.adapters.references.pdfs import draw, make_pdf, own_font, stack


def in_own_font(text, name="Own"):
    letters = {chr(65 + place): (letter, 0, 700) for place, letter in enumerate(text)}
    return read(make_pdf([draw("".join(letters), font="own")], font=own_font(name, letters)))


def test_kanji_above_the_basic_plane_are_kept():
    assert in_own_font("生徒を𠮟る𠮷田さん").text == "生徒を𠮟る𠮷田さん"


def test_a_formula_s_letters_are_found_as_plain_ones():
    text = in_own_font("The line is 𝑦 = 2𝑥 + 𝛽𝐯").text
    assert text == "The line is y = 2x + β𝐯"
    assert QuoteFinder(text).find("The line is y = 2x + βv")


# U, V, M and N are the font's own superscripts, L is a subscript, and O an old-style numeral.
SCRIPTS = {letter: (letter, 0, 700) for letter in "0129x"} | {
    "-": ("-", 230, 300),
    "U": ("6", 360, 700),
    "V": ("1", 360, 700),
    "M": ("−", 500, 550),
    "N": ("n", 360, 600),
    "L": ("2", -100, 220),
    "O": ("9", -200, 450),
}


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        ("10U", "10⁶"),
        ("2019V", "2019¹"),
        ("10MVU", "10⁻¹⁶"),
        ("10U-x", "10⁶-x"),
        ("2N", "2^n"),
        ("101L", "101₂"),
        ("201O", "2019"),
        ("2x-1", "2x-1"),
    ],
)
def test_a_font_s_own_superscripts_stay_raised(drawn, text):
    assert read(make_pdf([draw(drawn, font="own")], font=own_font("Own", SCRIPTS))).text == text


@pytest.mark.parametrize(("above", "text"), [("n", "2^n"), ("n+1", "2^(n+1)"), ("nd", "2nd"), ("10", "2¹⁰")])
def test_raised_letters_are_a_power(above, text):
    power = "".join(draw(letter, 55.6 + 3.4 * n, 754, size=6) for n, letter in enumerate(above))
    assert read(make_pdf([draw("2") + power])).text == text


@pytest.mark.parametrize("mark", ["1)", "注2", "(3)", "1,2)", "１）２）", "※4"])
def test_japanese_footnote_marks_are_left_out(mark):
    above = "".join(draw(letter, 100 + 7 * n, 754, 7, "upright") for n, letter in enumerate(mark))
    page = draw("指摘がある", font="upright") + above + draw("。対象は", 100 + 7 * len(mark), font="upright")
    assert read(make_pdf([page])).text == "指摘がある。対象は"


def test_a_number_that_stands_upright_in_a_vertical_line():
    page = stack("小学生の約") + draw("3", 499.5, 700) + draw("5", 505, 700) + stack("％が答えた。", y=690)
    assert read(make_pdf([page])).text == "小学生の約35％が答えた。"


@pytest.mark.parametrize("is_stacked", [True, False])
def test_a_word_struck_out_in_a_vertical_line_is_dropped(is_stacked):
    line = "この案を否決可決した。"
    page = stack(line, 495, 741.2) if is_stacked else draw(line, 500, font="vertical")

    def with_stroke(x, top, bottom):
        return read(make_pdf([f"{page} 0.5 w {x} {top} m {x} {bottom} l S"])).text

    assert with_stroke(500, 710, 690) == "この案を可決した。"
    # A line beside a word stresses it, and a rule runs on beyond the text.
    assert with_stroke(506, 710, 690) == with_stroke(500, 800, 100) == line


def test_symbol_s_codes_are_decoded_in_any_kind_of_file():
    document = read("\uf0b7 It was \uf02d5, p \uf0a3 0.05 at 20 \uf06dg.\n\n\uf0a7 Next", "a.txt")
    assert (document.text, warnings(document)) == ("• It was −5, p ≤ 0.05 at 20 μg.\n• Next", {})


def test_a_code_is_a_bullet_at_the_start_of_an_item_and_a_greek_letter_elsewhere():
    assert read("\uf06c Rates\n\n\uf06c is the rate.", "a.txt").text == "• Rates\nλ is the rate."


def test_a_private_code_that_cannot_be_decoded_is_a_warning():
    document = read("Cause \uf0e0 effect, says \ue123田.", "a.txt")
    assert document.text == "Cause \ufffd effect, says \ufffd田."
    assert warnings(document) == {"lost_characters": {"count": 2}}


@pytest.mark.parametrize(
    ("stored", "font", "text"),
    [
        ("m×", "SymbolMT", "μ×"),
        ("m", "ABCDEF+OpenSymbol", "μ"),
        ("m", "SegoeUISymbol", "m"),
        ("\uf0fc", "Wingdings-Regular", "✓"),
    ],
)
def test_a_known_font_decides_what_a_code_means(stored, font, text):
    assert decode_symbols(stored, font) == text


@pytest.mark.parametrize(
    ("stored", "font", "text"),
    [("m", "Symbol", "μ"), ("\uf06c", "OpenSymbol", "λ"), ("\uf0fc", "Wingdings", "✓")],
)
def test_a_pdf_names_its_symbol_font(stored, font, text):
    page = draw("20") + draw("A", 61.2, font="own") + draw("g", 66.2)
    assert read(make_pdf([page], font=own_font(font, {"A": (stored, 0, 700)}))).text == f"20{text}g"
