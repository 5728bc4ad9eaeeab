"""What the child process does, run in this one for speed."""

import gzip
import json

import pytest

from bot.core.errors import FetchError
from tests.adapters.references.files import read, warnings
from tests.adapters.references.pdfs import draw, make_pdf, text_page
from tests.standins.web import PARAGRAPHS, TITLE, article

JAPANESE = "学校でスマートフォンを禁止した結果、休み時間に会話をする生徒が増えたという報告がある。"
LEFT = ("The first column starts here and gener-", "ates a sentence that runs on to a well-", "known end.")
RIGHT = ("The second column is read only after", "the first one has been read right to", "its last line.")
COLUMNS = (
    "The first column starts here and generates a sentence that runs on to a well-known end.\n"
    "The second column is read only after the first one has been read right to its last line."
)
LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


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
    document = read(make_pdf(pages, title="Yearly report"))
    assert document.title == "Yearly report"
    assert document.text.split("\f") == [f"Fact {n}." for n in range(1, 501)]


def page_with(markup, head=""):
    return read(article(head=head).replace("</article>", f"{markup}</article>")).text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>6</sup>, 10<sup>−3</sup> and 2<sup>n+1</sup>", "10⁶, 10⁻³ and 2^(n+1)"),
        ("the 1<sup>st</sup> CO<sub>2</sub> in 101<sub>2</sub>", "the 1st CO2 in 101₂"),
        (
            'a branch<sup>[3]</sup> in 2019<sup><a href="#a">4</a>,<a href="#b">5</a></sup>',
            "a branch in 2019",
        ),
        ('<s>20</s> <del>9</del> <span style="text-decoration:line-through">8</span> 5', "5"),
        ('<span class="out">20</span> 10<span class="up">6</span>', "10⁶"),
        ("<time>1 March</time> or <math><mfrac><mn>1</mn><mi>x</mi></mfrac></math>", "1 March or 1/x"),
        ("<span><span hidden><math><msup><mi>x</mi><mn>2</mn></msup></math></span><img></span>", "x²"),
    ],
)
def test_a_sentence_reads_as_it_is_shown(markup, text):
    style = "<style>.out{text-decoration:line-through} .up{vertical-align:super}</style>"
    assert f"They counted {text} in all." in page_with(f"<p>They counted {markup} in all.</p>", style)


def test_an_infobox_keeps_labels_with_their_values():
    rows = (
        '<tr><th colspan="2">Quorndale</th></tr><tr><th><a href="/p">Population</a></th>'
        "<td><div>4,200</div></td></tr>"
        '<tr><th>Mayor</th><td><ul><li><a href="/m">A. Lee</a></li></ul></td></tr>'
    )
    assert "Population: 4,200\nMayor: A. Lee" in page_with(f'<table class="infobox">{rows}</table>')


def test_a_journal_s_page_gives_the_abstract_and_not_the_bibliography():
    works = "".join(
        f"<p>Author {n}. A long study of fines, and of what came of them. 2001.</p>" for n in range(30)
    )
    page = (
        '<html><head><meta name="citation_title" content="Fines"></head><body><h1>Fines</h1>'
        f'<div class="abstract">{PARAGRAPHS[0]}</div><main><div class="references">{works}</div></main>'
    )
    text = read(page).text
    assert text.count(PARAGRAPHS[0]) == 1 and "Author 3" not in text


def test_a_forum_thread_gives_every_post():
    posts = [
        f"Post {number}. {PARAGRAPHS[number % 3]} {PARAGRAPHS[0] * (number == 0)}".strip()
        for number in range(4)
    ]
    body = "".join(
        f'<article class="message"><a href="/u">user</a><div class="message-body">{post}</div></article>'
        for post in posts
    )
    text = read(f"<html><body><h1>Fines</h1><div>{body}</div></body></html>").text
    assert [post for post in posts if post not in text] == []


def test_a_teaser_behind_a_paywall_is_doubted():
    assert warnings(read(article(head=linked_data(isAccessibleForFree=False)))) == {"maybe_partial": {}}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("We’re at the café, and it’s late.", "cp1252"), (JAPANESE, "cp932"), ("はい", "cp932")],
)
def test_a_guessed_encoding_is_right_and_is_said(text, encoding):
    document = read(text.encode(encoding), "a.txt")
    assert (document.text, list(warnings(document))) == (text, ["guessed_encoding"])
    assert warnings(read(text, "a.txt")) == {}


FLOWING = (
    "The library stopped its fees and the number",
    "of children who borrowed a book rose in",
    "every branch during the following year, and",
    "fewer books were lost than before.",
)


@pytest.mark.parametrize("place", ["before", "apart", "after", "within"])
def test_line_numbers_are_dropped(place):
    numbers = [draw(str(41 + row), 300 if place == "after" else 30, 750 - 13 * row) for row in range(4)]
    lines = [draw(line, 50, 750 - 13 * row) for row, line in enumerate(FLOWING)]
    page = {
        "apart": "".join(numbers + lines),
        "within": text_page(*(f"{41 + row}    {line}" for row, line in enumerate(FLOWING))),
    }.get(place, "".join(map(str.__add__, numbers, lines)))
    assert read(make_pdf([page])).text == " ".join(FLOWING)


def test_a_table_keeps_its_numbers_and_its_rows():
    rows = [(str(rank), f"The branch in Quorndale, number {rank}", str(rank * 7)) for rank in range(1, 6)]
    page = "".join(
        draw(cell, x, 750 - 13 * n)
        for n, row in enumerate(rows)
        for cell, x in zip(row, (30, 50, 300), strict=True)
    )
    assert read(make_pdf([page])).text == "\n".join(map(" ".join, rows))


def test_a_page_drawn_twice_is_read_once():
    lines = (*LEFT, *RIGHT, *FLOWING)
    assert (
        read(make_pdf([text_page(*lines) + text_page(*lines, x=50.4)])).text
        == read(make_pdf([text_page(*lines)])).text
    )


def test_an_accent_joins_the_letter_under_it_and_no_other():
    page = draw("caf") + "BT /latin 10 Tf 64.5 750 Td <c2> Tj ET " + draw("e", 63.3) + draw("at 2^a", 72)
    assert read(make_pdf([page])).text == "café at 2^a"


def test_words_struck_out_in_a_pdf_are_dropped_and_others_on_a_line_are_not():
    def stroke(left, right, y):
        return f"0.5 w {left} {y} m {right} {y} l S "

    page = draw("It was") + draw("rejected", 82) + draw("approved.", 121)
    assert read(make_pdf([page + stroke(82, 118, 753)])).text == "It was approved."
    assert (
        read(make_pdf([page + stroke(82, 118, 749) + stroke(0, 500, 753)])).text
        == "It was rejected approved."
    )


def test_right_to_left_text_is_in_reading_order():
    line = "يولد جميع الناس عام 1948 أحرارا"
    shown = line[::-1].replace("8491", "1948")
    assert read(make_pdf([draw(shown, font="unicode")])).text == line


@pytest.mark.parametrize("stated", ["10811.exe", "fees_v2_0931", "Microsoft Word - a.doc", "12345"])
def test_a_title_that_is_a_file_s_name_gives_way_to_the_heading(stated):
    page = draw("Late fees", y=790, size=18) + text_page(*FLOWING)
    assert read(make_pdf([page], title=stated)).title == "Late fees"


REFUSED = {
    "encrypted": [(make_pdf([draw("Secret")], LOCK), "a.pdf")],
    "too_many_pages": [(make_pdf([""] * 4), "a.pdf")],
    "too_much_text": [("word " * 1000, "a.txt")],
    "damaged": [("Not found", "a.pdf")],
    "wrong_type": [("<svg></svg>", "a.svg")],
    "moved": [('<html><meta http-equiv="refresh" content="3;url=b.html"><p>One moment.</p>', "a")],
    "video": [('<html><div id="player"></div><div><a href="/">About</a><p>© 2026 Clips Ltd</p></div>', "a")],
    "login": [
        ('<html><p>Welcome back to the course.</p><form><input type="password"></form>', "a"),
        ("<html><p>この記事は有料会員限定です。</p>", "a"),
    ],
    "no_words": [(" \n---\n", "a.txt"), (make_pdf([""]), "a.pdf")],
    "empty": [("", "a.txt")],
    "no_text": [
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


def test_a_bulleted_sentence_is_joined_across_its_lines(shared_data):
    text = read((shared_data / "readings" / "docling-multi_page.pdf").read_bytes()).text
    assert "Introduced in 1964, this machine combined" in text
