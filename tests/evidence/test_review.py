import pytest

from bot.core.sources import Source
from bot.evidence.library import Excerpt, Library, Volume
from bot.evidence.marks import with_plain_citations
from bot.evidence.review import Reviewer

TITLE = "The Northfield Report on Oral Exams"
TEXTS = (
    "Marks rose by 4.5 percent in eight towns. Staff asked for more time to mark. Then 15 schools left.",
    "授業中の私語が３０％減った。",
)


def review(sentence):
    library = Library([Volume(Source(title=TITLE, text=text)) for text in TEXTS])
    excerpts = [Excerpt(number, TITLE, text, 0, None) for number, text in enumerate(TEXTS, 1)]
    return Reviewer(library, excerpts, "私語は30%です。", "Exams are simply a test of memory.").review(
        sentence
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "According to [1], lending works.",
        "[1] shows that lending works.",
        "Marks rose in 8 towns [1].",
        'Teachers should ask "how did you reach this answer?" each time.',
        'Rules like "use your own judgement always" fail.',
        "これは「考える力を育てる教育」の問題です。",
        "私語が30%なら問題です。",
        "Amazon.com, Node.js and Character.AI are open source 3D tools.",
    ],
)
def test_sound_prose_is_left_alone(sentence):
    reviewed = review(sentence)
    assert (reviewed.text, reviewed.invented, reviewed.has_unsourced_figure) == (sentence, False, False)


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        ("It works [1-2].", "It works [1][2]."),
        ("It works [cite: 1].", "It works [1]."),
        ("It works [S1] :white_check_mark:.", "It works [1]."),
        ("It works [ １ √ found in the source and checked twice].", "It works [1]."),
        ("It works [1 OK].", "It works (1 OK)."),
        ("資料2によれば、私語が3割減った。", "資料 [2]によれば、私語が3割減った。"),
        (
            'Staff "asked for more time to mark [1]" there.',
            'Staff "asked for more time to mark" [1 ✓] there.',
        ),
        (f'"{TITLE}" [1] backs it.', f'"{TITLE}" backs it [1].'),
        ('Staff said "we loved every oral check [1].', "Staff said we loved every oral check [1]."),
    ],
)
def test_citations_in_any_style_come_out_in_one(sentence, text):
    assert (review(sentence).text, review(sentence).invented) == (text, False)


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        ("See edutopia.org/laptops for more.", "See […] for more."),
        ('Staff were "pleased" [9].', 'Staff were "pleased".'),
        ("It works (edutopia.org).", "It works."),
        ("It works (doi:10.1038/s41586-020-2649-2).", "It works."),
        ("It works (https://made.up/Exam_(test)).", "It works."),
        ("詳しくはwww.mext.go.jpを参照。", "詳しくは[…]を参照。"),
        ("According to Source 7, it works.", "According to Source […], it works."),
        (
            'The report says "exams are simply a test of memory" too [1].',
            'The report says "exams are simply a test of memory" [1 ✗] too.',
        ),
        ("文科省は「スマホは学力を下げる」と述べた。", "文科省は「スマホは学力を下げる」 [✗]と述べた。"),
    ],
)
def test_what_was_made_up_does_not_pass(sentence, text):
    assert (review(sentence).text, review(sentence).invented) == (text, True)


@pytest.mark.parametrize(
    "sentence",
    [
        "Marks rose in 11 towns [1].",
        "Pupils gained a 45-minute lead [1].",
        "Marks rose [45% of pupils].",
        "Schools should test 15 pupils.",
        "Unemployment is at 4.5%.",
    ],
)
def test_a_figure_without_a_source_gets_no_sources_number(sentence):
    reviewed = review(sentence)
    assert (reviewed.has_unsourced_figure, reviewed.citations, "[" in reviewed.text) == (True, (), False)


def test_marks_nested_without_end_are_all_removed():
    assert with_plain_citations("[" * 20_000 + "✓]" * 20_000) == ""
