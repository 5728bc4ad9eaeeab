"""Word, PowerPoint, OpenDocument, EPUB, RTF and subtitle files."""

import io
import json
import random
from zipfile import ZipFile

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from bot.core.errors import FetchError
from bot.core.sources import Pages, Source
from bot.evidence.library import IndexedSource, Library
from bot.views.strings import say
from tests.adapters.references.files import docx, epub, open_document, paragraph, read, run, warnings, zipped
from tests.adapters.references.pdfs import make_pdf, text_page
from tests.standins.web import PARAGRAPHS, article

ROWS = (("Branch", "Loans", "Fines"), ("North", "", "30"))
TABLE = "Branch | Loans | Fines\nBranch: North | Fines: 30"
BY_HAND, LAID_OUT = '<w:r><w:br w:type="page"/></w:r>', "<w:r><w:lastRenderedPageBreak/></w:r>"


def table(whole, row, cell):
    return whole.format("".join(row.format("".join(map(cell.format, cells))) for cells in ROWS))


WORD = docx(
    paragraph(
        "It holds 10",
        run("6", '<w:vertAlign w:val="superscript"/>'),
        " books",
        '<w:r><w:footnoteReference w:id="1"/></w:r>',
        run(" maps", "<w:strike/>"),
        run(" secrets", "<w:vanish/>"),
        "<w:del><w:r><w:delText> six</w:delText></w:r></w:del>",
        f"<w:ins>{run(' in ')}</w:ins>",
        "<m:oMath><m:sSup><m:e><m:r><m:t>x</m:t></m:r></m:e>"
        "<m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup></m:oMath>",
        f"<w:fldSimple>{run(' rooms.')}</w:fldSimple>",
    ),
    table("<w:tbl>{}</w:tbl>", "<w:tr>{}</w:tr>", f"<w:tc>{paragraph('{}')}</w:tc>"),
    paragraph(
        BY_HAND,
        f"<w:r><w:ruby><w:rt>{run('きんし')}</w:rt><w:rubyBase>{run('禁止')}</w:rubyBase></w:ruby></w:r>",
        r"<w:r><w:instrText>EQ \* jc2 \o\ad(\s\up 9(ろん),論)</w:instrText></w:r>",
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>',
    ),
    note=paragraph("Counted in March."),
)
OPEN_TEXT = open_document(
    "<office:text><text:tracked-changes><text:p>six</text:p></text:tracked-changes>"
    '<text:p>It holds 10<text:span text:style-name="up">6</text:span><text:s/>books<text:note>'
    "<text:note-citation>1</text:note-citation><text:note-body><text:p>Counted in March.</text:p>"
    '</text:note-body></text:note><text:span text:style-name="out"> maps</text:span> in <draw:object><math>'
    "<msup><mi>x</mi><mn>2</mn></msup></math></draw:object> rooms.</text:p>"
    + table(
        "<table:table>{}</table:table>",
        "<table:table-row>{}</table:table-row>",
        "<table:table-cell><text:p>{}</text:p></table:table-cell>",
    )
    + "<text:p><text:soft-page-break/><text:ruby><text:ruby-base>禁止</text:ruby-base>"
    "<text:ruby-text>きんし</text:ruby-text></text:ruby>論</text:p></office:text>"
)
RICH_TEXT = (
    r"{\rtf1\ansi{\fonttbl{\f0\fcharset0 Times;}{\f1\fcharset128 Mincho;}}It holds 10{\super 6} books"
    r"{\*\footnote Counted in March.}\strike  maps\strike0 {\deleted  six} in x\super 2\nosupersub  "
    r'{\field{\*\fldinst HYPERLINK "http://x.test"}{\fldrslt rooms}}.\par '
    + table("{}", r"\trowd {}\row ", r"{}\cell ")
    + r"\page{\f1\'8b\'d6\'8e\'7e}{\field{\*\fldinst EQ \\o\\ad(\\s\\up 9(ron),\u-29994?)}{\fldrslt}}}"
).encode()
BOOK = epub(
    {
        "1": '<h1>One</h1><p>Loans rose.</p><h1><a id="b"/>Two</h1><p>Fines fell.</p>',
        "2": "<p>They stayed low.</p>",
    },
    '<a href="1">The rise</a><a href="1#b">The fall</a>',
)
SUBRIP = (
    "1\n00:00:05,000 --> 00:00:09,000\n- Loans <i>rose</i> by\n\n"
    "2\n00:00:09,000 --> 00:00:20,000\n12\npercent.\n\n"
    "3\n01:02:03,000 --> 01:02:05,000\nFines fell.\n"
)
WEB_CAPTIONS = (
    "WEBVTT\n\nfirst\n00:01.000 --> 00:02.000\n<v Mika>loans"
    "<00:00:01.200><c> rose</c><00:00:01.500> &amp;\n\n"
    "NOTE not spoken\n\nsecond\n00:02.000 --> 00:03.000\nfines fell\n\n"
    "00:03.000 --> 00:04.000 align:start\nfines fell\nin May\n"
)


def deck():
    slides = pptx.Presentation()
    first, second = (slides.slides.add_slide(slides.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text = "Late fees"
    words = first.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, setting in (
        ("It holds 10", {}),
        ("6", {"baseline": "30000"}),
        (" maps", {"strike": "sngStrike"}),
    ):
        added = words.add_run()
        added.text = text
        added.font._element.attrib.update(setting)
    first.notes_slide.notes_text_frame.text = "Counted in March."
    cells = second.shapes.add_table(2, 3, 0, 0, 9, 9).table.iter_cells()
    for cell, text in zip(cells, (*ROWS[0], *ROWS[1]), strict=True):
        cell.text = text
    data = CategoryChartData(number_format="0%")
    data.categories = ["May", "June"]
    data.add_series("Late", (0.07, 0.125))
    second.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data)
    slides.save(output := io.BytesIO())
    return output.getvalue()


@pytest.mark.parametrize("content", [WORD, OPEN_TEXT, RICH_TEXT], ids=["docx", "odt", "rtf"])
def test_a_handout_reads_as_it_is_shown(content):
    document = read(content)
    assert document.text == f"It holds 10⁶ books in x² rooms.\nCounted in March.\n{TABLE}\f禁止論"
    assert (document.pages, document.warnings) == (Pages(), ())


def test_word_s_own_page_breaks_count_once():
    content = docx(paragraph("One", LAID_OUT, "two.", BY_HAND), paragraph(LAID_OUT, "Three."))
    assert read(content).text == "One\ftwo.\fThree."


def test_a_file_that_does_not_record_its_pages_goes_by_its_headings():
    long = [paragraph(PARAGRAPHS[0])] * 60
    content = docx(
        paragraph("Loans", style="Heading1"), *long, paragraph(BY_HAND, "Fines", style="Heading2"), *long
    )
    assert read(content).pages == Pages(unit="chapter", labels=("Loans", "Fines"))


def test_slides_with_notes_tables_and_charts():
    document = read(deck())
    assert (document.title, document.pages.unit) == ("Late fees", "slide")
    assert (
        document.text == f"Late fees\nIt holds 10⁶\nCounted in March.\f{TABLE}\nLate | May: 7% | June: 12.5%"
    )


def test_open_document_slides_keep_their_numbers_and_name_their_pictures():
    frame = '<draw:frame presentation:class="{}"><text:p>{}</text:p></draw:frame>'.format
    slides = (
        frame("title", "Late fees") + frame("page-number", "1"),
        "<draw:frame><draw:image/></draw:frame>",
        f"<presentation:notes>{frame('notes', 'Counted in March.')}</presentation:notes>",
    )
    body = "".join(f"<draw:page>{slide}</draw:page>" for slide in slides)
    document = read(open_document(f"<office:presentation>{body}</office:presentation>"))
    assert (document.title, document.text) == ("Late fees", "Late fees\f\fCounted in March.")
    assert warnings(document) == {"slide_pictures": {"pages": "2"}}


def test_a_book_s_chapters_are_those_of_its_contents():
    document = read(BOOK)
    assert (document.title, document.text) == (
        "Fines",
        "One\nLoans rose.\fTwo\nFines fell.\nThey stayed low.",
    )
    assert document.pages == Pages(unit="chapter", labels=("The rise", "The fall"))


def test_subtitles_are_prose_with_times_for_pages():
    document = read(SUBRIP)
    assert document.text == "Loans rose by 12 percent.\fFines fell."
    assert document.pages == Pages(unit="time", labels=("0:05", "1:02:03"))
    assert read(WEB_CAPTIONS).text == "Mika: loans rose & fines fell in May"


COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
REFUSED = [
    ("old_office", COMPOUND),
    ("encrypted", COMPOUND + "EncryptedPackage".encode("utf-16-le")),
    ("encrypted", zipped({"content.xml": "?", "META-INF/manifest.xml": "<encryption-data/>"})),
    ("copy_protected", epub({"1": "?"}, encryption='<a><CipherReference URI="book/1"/></a>')),
    ("wrong_type", zipped({"xl/workbook.xml": ""})),
    ("wrong_type", zipped({"inner.docx": WORD})),
    ("too_many_entries", zipped(dict.fromkeys(map(str, range(101)), ""))),
    ("unpacks_too_large", docx(" " * 200_000)),
    ("too_nested", docx("<w:sdt>" * 300 + "</w:sdt>" * 300)),
    ("too_nested", docx("<w:sdt>" * 3000 + "</w:sdt>" * 3000)),
    ("no_words", docx(paragraph(""))),
    ("damaged", WORD[:-30]),
]


@pytest.mark.parametrize(("cause", "content"), REFUSED, ids=[cause for cause, _ in REFUSED])
def test_refusals_name_the_cause(cause, content):
    with pytest.raises(FetchError, match=f"references.{cause}"):
        read(content, max_entries=100, max_unpacked_text=100_000)


def spoil(content, choice):
    place = choice.randrange(len(content))
    ending = choice.choice((b"", choice.randbytes(3) + content[place + 3 :], content[place + 20 :]))
    return content[:place] + ending


def spoil_a_part(content, choice):
    """Damage that the zip file's checksums do not catch."""
    with ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = choice.choice(sorted(parts))
    return zipped(parts | {name: spoil(parts[name], choice)})


SAMPLES = {
    "docx": lambda: WORD,
    "odt": lambda: OPEN_TEXT,
    "pptx": deck,
    "epub": lambda: BOOK,
    "rtf": lambda: RICH_TEXT,
    "srt": SUBRIP.encode,
    "vtt": WEB_CAPTIONS.encode,
    "html": lambda: article().encode(),
    "pdf": lambda: make_pdf([text_page("Loans rose in every branch.", "Fines fell.")] * 2),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_cut_or_corrupted_file_gives_sound_text_or_a_clear_error(kind):
    content, choice = SAMPLES[kind](), random.Random(kind)
    for attempt in range(40):
        spoilt = (spoil_a_part if attempt % 2 and content.startswith(b"PK") else spoil)(content, choice)
        try:
            document = read(spoilt, f"a.{kind}", max_scanned_pages=0)
        except FetchError as error:
            assert error.key != "references.parser_failed" and say("ja", error.key, **error.values)
        else:
            assert len(document.pages.labels) in (0, document.text.count("\f") + 1)
            assert document.text.encode() and not any(
                "\ufdd0" <= letter <= "\ufdef" for letter in document.text
            )


def test_students_files(shared_data):
    folder = shared_data / "readings"
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        if "found" in expected:
            # Recognition is slow, and only one of the files needs it.
            document = read((folder / name).read_bytes(), name, max_scanned_pages=int("ocr" in name))
            library = Library([IndexedSource(Source.of(document))])
            for result in ("found", "not_found"):
                for quote in expected.get(result, ()):
                    assert library.check(quote, [1]).result == result, name
        elif "refused" in expected:
            with pytest.raises(FetchError, match="video"):
                read((folder / name).read_bytes(), name)
