"""What the child process does, run in this one for speed."""

import gzip
import json

import pytest

from bot.adapters.references.child import ParseJob
from bot.adapters.references.kinds import kind_of
from bot.adapters.references.limits import Limits
from bot.adapters.references.worker import extract
from bot.core.errors import FetchError
from tests.adapters.references.pdfs import PICTURE, draw, make_pdf, text_page
from tests.standins.web import PARAGRAPHS, TITLE, article

JAPANESE = "学校でスマートフォンを禁止した結果、休み時間に会話をする生徒が増えたという報告がある。"
LEFT = ("The first column starts here and gener-", "ates a sentence that runs on to a well-", "known end.")
RIGHT = ("The second column is read only after", "the first one has been read right to", "its last line.")
COLUMNS = (
    "The first column starts here and generates a sentence that runs on to a well-known end.\n"
    "The second column is read only after the first one has been read right to its last line."
)
LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


def read(content, name="file", charset="", **limits):
    content = content.encode() if isinstance(content, str) else content
    return extract(ParseJob(kind_of(content, name, ""), name, charset, Limits(**limits)), content)


def test_a_page_gives_its_title_and_only_its_article():
    extras = (
        '<p hidden>Unseen.</p><p><a href="/more">Read also: ten more stories about exams</a></p></article>'
    )
    document = read(article().replace("</article>", extras))
    assert (document.title, document.text) == (TITLE, "\n".join(PARAGRAPHS))


def linked_data(**fields):
    return f'<script type="application/ld+json">{json.dumps(fields)}</script>'


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ('<meta property="article:published_time" content="2024-05-31T23:30:00-08:00">', "2024-05-31"),
        ('<meta name="citation_date" content="1950/10/1">', "1950-10-01"),
        ('<meta itemprop="datePublished" content="2024-05-31 08:54">', "2024-05-31"),
        (linked_data(datePublished="2024-05-31", dateModified="2024-07-01"), "2024-05-31"),
        (linked_data(datePublished="2003-05-31", dateModified="2024-07-01"), ""),
        (linked_data(datePublished="2024-05-31") + linked_data(datePublished="2024-02-01"), ""),
        (linked_data(datePublished="1970-01-01T00:00:00Z"), ""),
        (linked_data(datePublished="2024-13-45"), ""),
        ('<meta property="article:modified_time" content="2024-05-31">', ""),
    ],
)
def test_a_page_s_date_comes_from_its_metadata_and_never_its_text(head, date):
    assert read(article(paragraphs=[*PARAGRAPHS, "Published on 2020-01-02."], head=head)).date == date


def test_text_after_unclosed_tags_or_a_huge_script():
    for obstacle in ("<div>" * 300, f"<script>{'x' * 11_000_000}</script>"):
        assert PARAGRAPHS[-1] in read(article().replace("<article>", obstacle + "<article>")).text


def test_an_article_cut_up_by_advertisements_is_whole():
    paragraphs = [f"Part {number}. {text}" for number in range(3) for text in PARAGRAPHS]
    parts = ("".join(f"<p>{text}</p>" for text in paragraphs[start : start + 3]) for start in (0, 3, 6))
    body = "<aside>Buy now</aside>".join(
        f'<div><div class="article__body">{part}</div></div>' for part in parts
    )
    assert (
        read(f"<html><body><main><article>{body}</article></main></body></html>").text.split("\n")
        == paragraphs
    )


@pytest.mark.parametrize(
    ("text", "encoding", "meta", "header"),
    [
        ("①" + JAPANESE, "cp932", "Shift_JIS", ""),
        (JAPANESE, "cp932", "Shift_JIS", "iso-8859-1"),
        (JAPANESE, "cp932", "utf-8", ""),
        (JAPANESE, "euc_jp", "", ""),
        (JAPANESE, "utf-8", "Shift_JIS", ""),
        (JAPANESE, "utf-16", "utf-8", ""),
        (JAPANESE, "utf-8", "utf-16", ""),
        ("朱镕基说，学校应当认真考虑这个问题。", "gbk", "gb2312", ""),
        ("Школа запретила телефоны на уроках.", "cp1251", "", "windows-1251"),
        (
            "Школа запретила телефоны на уроках, и ученики стали чаще разговаривать друг с другом.",
            "cp1251",
            "",
            "",
        ),
        ("“Größe” isn’t everything.", "cp1252", "iso-8859-1", "base64"),
    ],
)
def test_encodings_with_right_wrong_and_missing_labels(text, encoding, meta, header):
    page = article("News", [text], head=f'<meta charset="{meta}">')
    assert text in read(page.encode(encoding), charset=header).text


def test_readings_over_kanji_are_left_out():
    page = article("記事", [JAPANESE]).replace("禁止", "<ruby>禁止<rp>(</rp><rt>きんし</rt><rp>)</rp></ruby>")
    assert JAPANESE in read(page).text


def test_wrapped_text_is_joined_and_lists_are_not():
    text = (
        "Notes\r\n\r\nThe college allowed the tools in twelve exams at\r\nNorthfield.\r\n- one\r\n- two\r\n"
    )
    assert read(text, "a.txt").text == (
        "Notes\nThe college allowed the tools in twelve exams at Northfield.\n- one\n- two"
    )
    assert read(f"{JAPANESE[:30]}\n{JAPANESE[30:]}".encode("cp932"), "a.txt").text == JAPANESE


def test_stray_control_codes_are_dropped():
    assert read("\x1b[32mMarks\x1b[0m rose\x00 a little.", "a.txt").text == "Marks rose a little."


def test_markdown_reads_as_it_is_shown():
    document = read(
        "---\ntitle: Notes\n---\n# Exams\nMarks **rose** in [a_b](https://x.test), 2 * 3 * 4.", "a.md"
    )
    assert (document.title, document.text) == ("Notes", "Exams\nMarks rose in a_b, 2 * 3 * 4.")


def test_markdown_keeps_lists_code_and_footnotes():
    document = read(
        "Exams\n===\n> 1. one\n> 2. `a*b*`\n\n```\n# code\n```\nこれは**「重要」**です。\n\n[^1]: 注釈",
        "a.md",
    )
    assert document.title == "Exams"
    assert document.text == "Exams\n1. one\n2. a*b*\n# code\nこれは「重要」です。\n[^1]: 注釈"


def test_columns_drawn_one_after_the_other():
    assert read(make_pdf([text_page(*LEFT) + text_page(*RIGHT, x=320)])).text == COLUMNS


def test_columns_drawn_row_by_row():
    rows = (draw(LEFT[row], 50, 750 - 13 * row) + draw(RIGHT[row], 320, 750 - 13 * row) for row in range(3))
    assert read(make_pdf(["".join(rows)])).text == COLUMNS


def test_a_sentence_runs_on_past_a_footnote():
    page = text_page(*RIGHT[:2]) + draw("A note.", y=60, size=7) + text_page(RIGHT[2], x=320)
    assert read(make_pdf([page])).text == " ".join(RIGHT) + "\nA note."


def test_a_footnote_mark_does_not_change_a_figure():
    assert read(make_pdf([draw("2019") + draw("1", 72.3, 754, size=6)])).text == "2019¹"


def test_vertical_japanese():
    columns = [JAPANESE[start : start + 15] for start in range(0, len(JAPANESE), 15)]
    by_font = [draw(text, 500 - 16 * column, font="vertical") for column, text in enumerate(columns)]
    by_letter = [
        draw(letter, 500 - 16 * column, 750 - 10 * row, font="upright")
        for column, text in enumerate(columns)
        for row, letter in enumerate(text)
    ]
    assert read(make_pdf(["".join(by_font), "".join(by_letter)])).text == f"{JAPANESE}\f{JAPANESE}"


def test_five_hundred_pages_keep_their_places_and_lose_their_running_heads():
    pages = [draw("Report", y=800) + draw(f"Fact {n}.") + draw(str(n), y=30) for n in range(1, 501)]
    document = read(make_pdf(pages, "/Info<</Title(Yearly report)>>"))
    assert document.title == "Yearly report"
    assert document.text.split("\f") == [f"Fact {n}." for n in range(1, 501)]


REFUSED = {
    "scanned": [(make_pdf([PICTURE + draw("12")]), "a.pdf")],
    "encrypted": [(make_pdf([draw("Secret")], LOCK), "a.pdf")],
    "unmapped_fonts": [(make_pdf([draw("Some words", font="unmapped")]), "a.pdf")],
    "too_many_pages": [(make_pdf([""] * 4), "a.pdf")],
    "too_much_text": [("word " * 1000, "a.txt")],
    "damaged": [("Not found", "a.pdf")],
    "wrong_type": [(b"PK\x03\x04\x14\x00\x06\x00\x08\x00!", "a.docx"), ("{\\rtf1 Hello}", "a.rtf")],
    "empty": [("", "a.txt")],
    "no_text": [
        (" \n---\n", "a.txt"),
        (make_pdf([""]), "a.pdf"),
        ('<html><body><nav><a href="/">Home</a> <a href="/in">Log in</a></nav></body></html>', "a"),
        ("<html><head><title>App</title></head><body><script>start()</script></body></html>", "a"),
        ("<html><body><p>Please enable JavaScript to continue.</p></body></html>", "a"),
    ],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause(cause):
    for content, name in REFUSED[cause]:
        with pytest.raises(FetchError, match=f"references.{cause}"):
            read(content, name, max_pages=3, max_characters=2000)


@pytest.mark.parametrize("space", [" ", "\u00a0", "\u3000"])
def test_a_heading_is_the_title_whatever_space_follows_its_mark(space):
    assert read(f"#{space}Evenings\n\nThe library closes at five.", "a.md").title == "Evenings"


def test_real_pdfs(shared_data):
    for name, expected in json.loads((shared_data / "pdf/expected.json").read_bytes()).items():
        assert expected["sentence"] in read((shared_data / "pdf" / name).read_bytes()).text.replace("\n", "")


def test_real_pages_in_legacy_encodings(shared_data):
    for name, expected in json.loads((shared_data / "pages/expected.json").read_bytes()).items():
        if expected["encoding"] != "utf-8":
            text = read(gzip.decompress((shared_data / "pages" / name).read_bytes()), "a.html").text
            assert max(expected["text"].split(), key=len)[:20] in text, name
