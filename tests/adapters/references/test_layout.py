"""What a file leaves to be worked out when it is shown: numbers, order, margins, pages and turns."""

import datetime
import io
from unittest.mock import Mock

import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml.ns import qn

from bot.adapters.references import rich_text
from bot.adapters.references.numbering import numeral
from tests.adapters.references.files import docx, epub, open_document, paragraph, read, run, warnings
from tests.standins.web import PARAGRAPHS

WORD_2010 = "http://schemas.microsoft.com/office/word/2010/wordml"
BY_HAND = '<w:r><w:br w:type="page"/></w:r>'


def page(body):
    return read(f"<html><head><title>Notes</title></head><body>{body}</body></html>").text


@pytest.mark.parametrize("around", ["{}", '<div id="wrap">{}</div>'])
def test_a_page_that_marks_no_article_keeps_its_lists_and_headings(around):
    first, second, third = (f"<p>{text}</p>" for text in PARAGRAPHS[:3])
    body = (
        f'<ul><li><a href="/">Home</a></li></ul>{first}<h2>Myths</h2><ul><li>More is better</li></ul>{second}'
        f"<dl><dt>Spacing</dt><dd>Practice over time</dd></dl>{third}"
        '<section class="footnotes"><ol><li><p>It covered forty schools.<a href="#a">↩</a></p></li></ol>'
    )
    text = page(around.format(body))
    assert "Myths\n- More is better" in text and "Practice over time" in text
    assert text.endswith("1. It covered forty schools.") and "Home" not in text


def test_a_figure_s_finding_and_table_are_kept():
    figure = "<figure>{}<figcaption>{}</figcaption></figure>".format
    text = page(
        f"<article><p>{PARAGRAPHS[0]}</p>{figure('<img>', 'Sleep fell by 40 minutes.')}"
        f"{figure('<img>', 'The mayor on Monday')}{figure('<table><tr><th>Hours<td>4</table>', 'Homework')}"
        f"<p>{PARAGRAPHS[1]}</p></article>"
    )
    assert "\nSleep fell by 40 minutes.\nHours: 4\nHomework\n" in text


def test_word_counts_its_lists():
    level = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{level.format(0, "decimal", "%1.")}'
        f"{level.format(1, 'lowerLetter', '%1(%2)')}</w:abstractNum>"
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2">'
        '<w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/>'
        "</w:lvlOverride></w:num>"
    )
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="{}"/></w:numPr>'.format
    content = docx(
        paragraph("Rest", style="Rule"),
        *(paragraph(text, setting=item(1, 1)) for text in ("Sleep", "Play")),
        paragraph("Mark", style="Rule"),
        paragraph("<w:r><w:lastRenderedPageBreak/><w:t>Again</w:t></w:r>", setting=item(0, 2)),
        numbering=numbering,
        styles=f'<w:style w:type="paragraph" w:styleId="Rule"><w:pPr>{item(0, 1)}</w:pPr></w:style>',
    )
    assert read(content).text == "1. Rest\n1(a) Sleep\n1(b) Play\n2. Mark\f1. Again"


def test_open_document_counts_its_lists():
    style = (
        '<text:list-style style:name="L">'
        '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>'
        '<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/>'
        "</text:list-style>"
    )
    item = "<text:list-item><text:p>{}</text:p>{}</text:list-item>".format
    inner = f"<text:list>{item('Sleep', '')}</text:list>"
    body = (
        f'<office:text><text:list text:style-name="L">{item("Rest", inner)}</text:list><text:list '
        f'text:style-name="L" text:continue-numbering="true">{item("Mark", "")}</text:list></office:text>'
    )
    assert read(open_document(body, style)).text == "1. Rest\n1.a Sleep\n2. Mark"


def test_a_book_counts_its_lists():
    body = (
        '<style>.bare {list-style: none}</style><ol start="3"><li><p>Rest</p><ol type="i"><li>Sleep</li></ol>'
        '</li><li>Mark</li></ol><ol class="bare"><li>Index</li></ol>'
    )
    assert read(epub({"1": body})).text == "3. Rest\ni. Sleep\n4. Mark\nIndex"


def test_numerals():
    assert [numeral(14, first) for first in "1aI①ア一"] == ["14", "n", "XIV", "⑭", "セ", "十四"]


@pytest.mark.parametrize(
    "content",
    [
        docx(
            paragraph("Rest."),
            '<w:sectPr><w:headerReference w:type="default" r:id="header1"/><w:headerReference w:type="first" '
            'r:id="header2"/><w:footerReference w:type="default" r:id="footer1"/></w:sectPr>',
            header1=paragraph(f'<w:hyperlink r:id="its-own">{run("Draft")}</w:hyperlink>'),
            header2=paragraph("Not shown"),
            footer1=paragraph("Draft") + paragraph("Page 1 of 2"),
        ),
        open_document(
            "<office:text><text:p>Rest.</text:p></office:text>",
            masters='<style:master-page style:name="Standard"><style:header>'
            "<text:p>Draft</text:p></style:header>"
            "<style:footer><text:p>Page <text:page-number>1</text:page-number></text:p></style:footer>"
            '</style:master-page><style:master-page style:name="Unused"><style:header><text:p>Not shown'
            "</text:p></style:header></style:master-page>",
        ),
        r"{\rtf1{\header Draft\par}{\footerr Draft\par - 1 -\par}Rest.\par}",
    ],
    ids=["docx", "odt", "rtf"],
)
def test_headers_and_footers_are_read_once(content):
    assert read(content).text == "Rest.\nDraft"


def test_a_text_box_that_its_fallback_lacks_is_read():
    box = (
        '<w:r><AlternateContent xmlns="http://schemas.openxmlformats.org/markup-compatibility/2006"><Choice>'
        f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent></Choice><Fallback><w:pict/></Fallback>"
        "</AlternateContent></w:r>"
    )
    assert read(docx(paragraph("Rest.", box))).text == "Rest.\nBoxed."


def test_a_text_box_in_rich_text_is_named_as_unread():
    assert "parts_skipped" in warnings(read(r"{\rtf1 Rest.{\shp{\*\shpinst{\shptxt Boxed}}}}"))


@pytest.mark.parametrize(
    "middle",
    [
        paragraph("What is it for?") * 40,
        paragraph("Why?") + "<w:p/>" * 40,
        paragraph(PARAGRAPHS[0][:80] * 5, setting='<w:spacing w:line="480"/>') * 7,
    ],
    ids=["short lines", "empty lines", "double spacing"],
)
def test_pages_that_may_have_run_over_are_not_numbered(middle):
    assert "\f" not in read(docx(paragraph("Title", BY_HAND), middle, paragraph(BY_HAND, "Key"))).text


def test_a_drop_cap_joins_its_word_and_gaps_part_theirs():
    content = docx(
        paragraph("H", setting='<w:framePr w:dropCap="drop"/>'),
        paragraph("omework", "<w:r><w:ptab/></w:r>", "right", "<w:r><w:cr/></w:r>", "next"),
    )
    assert read(content).text == "Homework right\nnext"


def test_a_book_s_afterword_and_printed_page_numbers():
    chapters = {
        "1": '<h1>One</h1><p>The pupils<span epub:type="pagebreak">12</span> slept.</p>',
        "2": "<h2>Later</h2><p>They woke.</p>",
        "3": "<h1>Afterword</h1><p>Thanks.</p>",
    }
    document = read(epub(chapters, '<a href="1">One</a>'))
    assert document.text == "One\nThe pupils slept.\nLater\nThey woke.\fAfterword\nThanks."
    assert document.pages.labels == ("One", "Afterword")


def slide_text(fill):
    deck = pptx.Presentation()
    fill(deck.slides.add_slide(deck.slide_layouts[6]).shapes)
    deck.save(output := io.BytesIO())
    return read(output.getvalue()).text


@pytest.mark.parametrize(
    "boxes",
    [
        [
            ("Heading", 0, 0, 90),
            ("68%", 0, 20, 30),
            ("sleep", 0, 30, 30),
            ("12%", 50, 20, 30),
            ("play", 50, 30, 30),
        ],
        [("1947", 0, 0, 10), ("The act", 20, 0, 60), ("1989", 0, 10, 10), ("The reform", 20, 10, 60)],
    ],
    ids=["columns", "rows"],
)
def test_a_slide_s_boxes_are_read_by_their_places(boxes):
    def fill(shapes):
        for text, left, top, width in sorted(boxes):
            shapes.add_textbox(left, top, width, 8).text = text

    frame = '<draw:frame svg:x="{1}mm" svg:y="{2}mm" svg:width="{3}mm" svg:height="8mm"><text:p>{0}</text:p>'
    frames = "".join(f"{frame.format(*box)}</draw:frame>" for box in sorted(boxes))
    slides = open_document(f"<office:presentation><draw:page>{frames}</draw:page></office:presentation>")
    assert slide_text(fill) == read(slides).text == "\n".join(box[0] for box in boxes)


def test_a_slide_counts_its_lists():
    def fill(shapes):
        frame = shapes.add_textbox(0, 0, 9, 9).text_frame
        frame.text = "Rest\nSleep\nMark"
        for level, line in zip((0, 1, 0), frame.paragraphs, strict=True):
            line.level = level
            scheme = "alphaLcParenR" if level else "arabicPeriod"
            etree.SubElement(line._p.get_or_add_pPr(), qn("a:buAutoNum"), type=scheme)

    assert slide_text(fill) == "1. Rest\na) Sleep\n2. Mark"


def test_a_chart_s_labels_are_read_as_they_are_shown():
    def fill(shapes):
        data = CategoryChartData()
        data.categories = ("May", "June")
        data.add_series("Share", (79.626390103711, 12.25))
        labels = shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data).chart.series[0].data_labels
        labels.show_value, labels.number_format = True, "#,##0.0"

    assert slide_text(fill) == "Share | May: 79.6 | June: 12.3"


def test_smart_art_is_read_as_an_outline():
    points = "".join(f'<pt modelId="{n}"><p><r><t>{n}</t></r></p></pt>' for n in ("Cons", "Pros", "Rest"))
    links = "".join(
        f'<cxn srcId="{parent}" destId="{child}" srcOrd="{place}"/>'
        for parent, child, place in (("0", "Cons", 1), ("0", "Pros", 0), ("Pros", "Rest", 0))
    )
    data = f'<dataModel>{points}<pt modelId="0" type="doc"/>{links}</dataModel>'.encode()

    def fill(shapes):
        part = Part(PackURI("/ppt/diagrams/data1.xml"), "application/xml", shapes.part.package, data)
        link = {qn("r:dm"): shapes.part.relate_to(part, "diagramData")}
        etree.SubElement(shapes.add_textbox(0, 0, 9, 9).element, qn("a:relIds"), link)

    assert slide_text(fill) == "Pros\nRest\nCons"


def test_a_deck_s_footer_is_read_once_and_its_slide_numbers_never():
    deck = pptx.Presentation()
    for _ in range(2):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = "Fines", "Source: the census"
        slide.placeholders[1].element.ph.set("type", "ftr")
        line = slide.shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]._p
        etree.SubElement(etree.SubElement(line, qn("a:fld"), type="slidenum"), qn("a:t")).text = "7"
    deck.save(output := io.BytesIO())
    assert read(output.getvalue()).text == "Fines\nSource: the census\fFines"


def test_a_word_style_need_not_state_its_type_or_id():
    assert read(docx(paragraph("Fines"), styles="<w:style/>")).text == "Fines"


def test_a_form_shows_which_boxes_are_ticked():
    box = (
        '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox>{}</w:checkBox></w:ffData></w:fldChar>'
        '</w:r><w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
    ).format
    control = f'<w:sdt><w:sdtPr><checkbox xmlns="{WORD_2010}"/></w:sdtPr><w:sdtContent>{run("☐")}'
    line = paragraph(
        *(box("<w:checked/>"), " Yes ", box('<w:default w:val="1"/><w:checked w:val="0"/>'), " No "),
        *(f"{control}</w:sdtContent></w:sdt>", " Unsure"),
    )
    assert read(docx(line)).text == "☒ Yes ☐ No ☐ Unsure"


def test_a_transcript_s_times_need_no_leading_zeros():
    cues = "0:0:0.0 --> 0:0:3.540\nGood morning.\n\n0:1:5.2 --> 1:2:7.95\nThanks for joining."
    document = read(f"WEBVTT\n\n{cues}", "meeting.vtt")
    assert (document.text, document.pages.labels) == ("Good morning.\fThanks for joining.", ("0:00", "1:05"))


def test_an_open_slide_s_number_is_not_read():
    frame = (
        "<draw:frame><text:p>Fines<text:page-number>&lt;number&gt;</text:page-number></text:p></draw:frame>"
    )
    slides = open_document(f"<office:presentation><draw:page>{frame}</draw:page></office:presentation>")
    assert read(slides).text == "Fines"


def test_every_letter_of_the_symbol_font_is_read():
    assert read(docx(paragraph(run("KLom", '<w:rFonts w:ascii="Symbol"/>')))).text == "\u039aΛ\u03bfμ"


@pytest.mark.parametrize("start", ["\n", "\\bin "])
def test_a_picture_s_data_is_not_given_to_the_slow_parser(start, monkeypatch):
    monkeypatch.setattr(rich_text, "rtf_to_text", parse := Mock(wraps=rich_text.rtf_to_text))
    picture = r"{\pict\pngblip" + start + f"{'0f' * 64}\n" * 100 + "}"
    assert read(rf"{{\rtf1 Fines {picture}fell.}}").text == "Fines fell."
    assert len(parse.call_args.args[0]) < 200


def chart_text(data):
    data.add_series("Share", (45, 55))
    return slide_text(lambda shapes: shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data))


@pytest.mark.parametrize("form", ['0"%"', r"0\%"])
def test_a_chart_s_dates_and_written_percent_signs(form):
    data = CategoryChartData(number_format=form)
    data.categories = [datetime.date(2020, 4, 1), datetime.date(2021, 4, 1)]
    assert chart_text(data) == "Share | 2020-04-01: 45% | 2021-04-01: 55%"


def test_a_chart_s_categories_keep_both_levels():
    data = CategoryChartData()
    boys = data.add_category("Boys")
    for year in ("2010", "2020"):
        boys.add_sub_category(year)
    assert chart_text(data) == "Share | Boys 2010: 45 | Boys 2020: 55"


@pytest.mark.parametrize(
    ("cues", "text"),
    [
        (("It was\n1984", "and then\n42"), "It was 1984 and then 42"),
        (("Ann Lee: ban it", "Ben: no, it is", "Ben: useful"), "Ann Lee: ban it\nBen: no, it is useful"),
        (("田中：賛成です", "佐藤：反対です"), "田中: 賛成です\n佐藤: 反対です"),
        (("we had", "one aim: rest"), "we had one aim: rest"),
        (("<v Ann>Yes.</v> <v Ben>No.</v>",), "Ann: Yes.\nBen: No."),
        (("- Well?\n- No.", "- No.\n- Really?"), "Well?\nNo.\nNo.\nReally?"),
        (("Go.", "No.", "No.", "Fine."), "Go. No. No. Fine."),
    ],
)
@pytest.mark.parametrize(("start", "point"), [("WEBVTT\n\n", "."), ("", ",")], ids=["vtt", "srt"])
def test_subtitles_keep_every_word_with_its_speaker(cues, text, start, point):
    timed = (
        f"{n + 1}\n00:00:0{n}{point}000 --> 00:00:0{n + 1}{point}000\n{cue}\n" for n, cue in enumerate(cues)
    )
    assert read(start + "\n".join(timed), "talk.srt").text == text
