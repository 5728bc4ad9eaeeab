"""Raised text and formulae keep their value."""

import pytest

from tests.adapters.references.files import docx, epub, open_document, paragraph, read, run


def tag(name, *parts):
    return f"<{name}>{''.join(part if '<' in part else f'<mi>{part}</mi>' for part in parts)}</{name}>"


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (("3", tag("mfrac", "1", "2")), "3 1/2"),
        ((tag("msub", tag("mrow", "log", "\u2061"), "2"), "8"), "log₂8"),
        ((tag("msub", "log", "b"), "x"), "log_b x"),
        (("(", '<mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac>', ")"), "(n choose k)"),
        ((tag("mover", "x", "‾"),), "x̄"),
        ((tag("mfrac", "b", tag("mrow", "2", "a")),), "b/(2a)"),
        ((tag("msub", "a", tag("mrow", "n", "+", "1")),), "a_(n+1)"),
        ((tag("msup", "2", "n"), "x"), "2^n x"),
        ((tag("msqrt", "2"), "3"), "√2 3"),
        ((tag("msubsup", "∫", "0", "1"), "x"), "∫₀¹x"),
        ((tag("mmultiscripts", "C", "<mprescripts/>", "<none/>", "14"),), "¹⁴C"),
    ],
)
def test_mathml(formula, text):
    assert read(epub({"1": tag("math", *formula)})).text == text


def office(name, *parts, setting=""):
    inner = "".join(f"<m:e><m:r><m:t>{part}</m:t></m:r></m:e>" for part in parts)
    return f"<m:{name}><m:{name}Pr>{setting}</m:{name}Pr>{inner}</m:{name}>"


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        ("<m:r><m:t>3</m:t></m:r>" + office("f", "1", "2"), "3 1/2"),
        (office("sSub", "log", "2") + "<m:r><m:t>8</m:t></m:r>", "log₂8"),
        (office("f", "n", "k", setting='<m:type m:val="noBar"/>'), "n choose k"),
        (office("acc", "x", setting='<m:chr m:val="\u0305"/>'), "x̄"),
        (office("bar", "x", setting='<m:pos m:val="top"/>'), "x̄"),
        (office("d", "A", "B"), "(A|B)"),
    ],
)
def test_office_s_notation(formula, text):
    assert read(docx(paragraph(f"<m:oMath>{formula}</m:oMath>"))).text == text


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (".up {vertical-align: top}", "10⁶ and so on"),
        (".up {vertical-align: 30%}", "10⁶ and so on"),
        (".up {position: relative; top: -4px}", "10⁶ and so on"),
        (".up {vertical-align: sub}", "10₆ and so on"),
        (".up {vertical-align: 0%}", "106 and so on"),
        ("p span.up {vertical-align: super}", "10⁶ and so on"),
        ("h1 span.up, span.up::odd {vertical-align: super}", "106 and so on"),
        (".box {vertical-align: top}", "106 and so on"),
    ],
)
def test_a_style_sheet_raises_text(rule, text):
    body = f'<style>{rule}</style><p>10<span class="up">6</span> and <span class="box">so</span> on</p>'
    assert read(epub({"1": body})).text == text


STYLES = (
    '<w:style w:type="character" w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="Power"><w:basedOn w:val="Up"/></w:style>'
)


@pytest.mark.parametrize("setting", ['<w:rStyle w:val="Power"/>', '<w:position w:val="6"/>'])
def test_word_raises_by_style_or_position(setting):
    assert read(docx(paragraph("10", run("1", setting), run("2", setting)), styles=STYLES)).text == "10¹²"


def test_a_word_that_is_only_moved_is_no_power():
    assert read(docx(paragraph("In ", run("2020", '<w:position w:val="6"/>')))).text == "In 2020"
    assert read(r"{\rtf1 10{\up6 6} in {\up6 2020}}").text == "10⁶ in 2020"


@pytest.mark.parametrize(
    "content",
    [
        docx(paragraph("20 ", run("m", '<w:rFonts w:ascii="Symbol"/>'), "g")),
        open_document(
            '<office:text><text:p>20 <text:span text:style-name="s">m</text:span>g</text:p></office:text>',
            '<style:style style:name="s"><style:text-properties style:font-name="Symbol"/></style:style>',
        ),
        r"{\rtf1{\fonttbl{\f0\fcharset0 Times;}{\f1\fcharset2{\*\panose 05}Symbol;}}20 \f1 m\f0 g}",
        epub({"1": '20 <span style="font-family: Symbol">m</span>g'}),
    ],
    ids=["docx", "odt", "rtf", "epub"],
)
def test_the_symbol_font(content):
    assert read(content).text == "20 μg"
