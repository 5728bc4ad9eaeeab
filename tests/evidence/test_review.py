import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.sources import Source
from bot.evidence.library import IndexedSource, Library
from bot.evidence.marks import as_unchecked, with_plain_citations, without_marks
from bot.evidence.review import Reviewer

TITLE = "The Northfield Report on Oral Exams"
TEXTS = (
    "Marks rose by 4.5 percent in eight towns. Staff asked for more time to mark. Then 15 schools left.\n"
    "Cheating in written papers fell by 30%. The checks cost $2.1 million, up from $1.4 million.\n"
    "Pupils did not find the new oral checks easy.",
    "授業中の私語が３０％減った。",
)
LIBRARY = Library([IndexedSource(Source(title=TITLE, text=text)) for text in TEXTS])


def review(text, translations=None):
    spoken = "Exams are simply a test of memory. Some 62% [?] of pupils cheat."
    return Reviewer(LIBRARY, "Fees are up 12%.", spoken, ("Promoter",), translations or {}).review_all(text)


@pytest.mark.parametrize(
    "text",
    [
        "According to [1], lending works.",
        "[1] shows that lending works.",
        "Marks rose in 8 towns [1].",
        "The checks now cost $700,000 more [1].",
        "The cost of the checks went up by half [1].",
        "Results went up 4.5 percent [1].",
        "You said 45%, but the report says marks rose by 4.5 percent [1].",
        'The report never says "oral checks end cheating".',
        "My plan is a 5% rise in fees.",
        "Fees are up 12%, as we have heard.",
        "Your 62% is not in the report [1].",
        "Schools should test 15% of pupils.",
        "Suppose a school has 400 pupils. A tenth of them fail, and 25% resit.",
        'Teachers should ask "how did you reach this answer?" each time.',
        'Rules like "use your own judgement always" fail.',
        'Promoter says "exams only test memory", but marks rose [1].',
        'Staff said "we loved every oral check [1].',
        f'"{TITLE}" [1] backs it.',
        "これは「考える力を育てる教育」の問題です。",
        "資料2によれば、私語が3割減った。",
        "私語が50%なら問題です。",
        "Amazon.com, Node.js and Character.AI are open source 3D tools.",
    ],
)
def test_ordinary_speech_is_left_alone(text):
    reviewed = review(text)
    assert (reviewed.text.replace(" [2]", ""), reviewed.miscited) == (text, [])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("It works [1-2].", "It works [1][2]."),
        ("It works [cite: 1].", "It works [1]."),
        ("It works [S1] :white_check_mark:.", "It works [1]."),
        ("It works [ １ √ found in the source and checked twice].", "It works [1]."),
        ("It works [1 OK].", "It works (1 OK)."),
        ('Staff "asked for … time to mark" [1].', 'Staff "asked for … time to mark" [1 ✓].'),
        ('"[s]taff asked for more time" [1].', '"[s]taff asked for more time" [1 ✓].'),
        ('They wanted "time" [1].', 'They wanted "time" [1 ✓].'),
        ("See edutopia.org/laptops for more.", "See […] for more."),
        ("It works (doi:10.1038/s41586-020-2649-2).", "It works."),
        ("It works (https://made.up/Exam_(test)).", "It works."),
        ("詳しくはwww.mext.go.jpを参照。", "詳しくは[…]を参照。"),
        ("文科省は「スマホは学力を下げる」と述べた。", "文科省は「スマホは学力を下げる」 [?]と述べた。"),
        ("Unemployment is at 4.5%.", "Unemployment is at 4.5% [?]."),
        ("Remember that 62% of pupils cheat.", "Remember that 62% [?] of pupils cheat."),
    ],
)
def test_wrapping_goes_and_marks_are_added_without_a_fault(text, shown):
    assert (review(text).text, review(text).miscited) == (shown, [])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Marks rose in 11 towns [1].", "Marks rose in 11 [?] towns [1]."),
        ("Marks fell by 4.5% [1].", "Marks fell by 4.5% [?] [1]."),
        ("The proposal cut cheating by 40% [1].", "The proposal cut cheating by 40% [?] [1]."),
        (
            '"Cheating in written papers [rose] by 30%" [1].',
            '"Cheating in written papers [rose] by 30%" [1 ✗].',
        ),
        ('"Marks rose by … more time to mark" [1].', '"Marks rose by … more time to mark" [1 ✗].'),
        ("資料には「私語が消えた」とあります[2]。", "資料には「私語が消えた」 [2 ✗]とあります[2]。"),
        (
            'Marks rose by 4.5%, but the report says "it has ruined us."',
            'Marks rose by 4.5%, but the report says "it has ruined us." [✗]',
        ),
        ("Marks rose by 30% [1].", "Marks rose by 30% [?] [1]."),
        ("The report says that marks rose by 9%.", "The report says that marks rose by 9% [?]."),
        (
            'Pupils "did … find the new oral checks easy" [1].',
            'Pupils "did … find the new oral checks easy" [1 ✗].',
        ),
        (
            'The report says "exams are simply a test of memory".',
            'The report says "exams are simply a test of memory" [✗].',
        ),
        ('"Cheating in written papers fell to zero".', '"Cheating in written papers fell to zero" [✗].'),
    ],
)
def test_what_is_wrongly_given_to_a_source_is_marked_and_is_a_fault(text, shown):
    assert (review(text).text, len(review(text).miscited)) == (shown, 1)


def test_a_translated_quotation_is_shown_with_its_original_and_is_never_a_fault():
    quote = "教員は採点の時間をもっと求めた"
    text = f"資料は「{quote}」[1]と述べています。"
    unchecked, checked = review(text), review(text, {quote: "Teachers asked for more marking time"})
    assert (unchecked.untranslated, unchecked.miscited) == ([quote], [])
    assert "[1 ⇄][?]" in unchecked.text and "[1 ⇄]と" in checked.text
    assert checked.citations[0].context == "Staff asked for more time to mark."


def test_a_figure_for_the_wrong_thing_is_caught_across_languages():
    text = "点数の変化は30％でした[1]。"
    [wanted] = review(text).untranslated
    assert review(text, {wanted: ""}).text == text
    assert "30％ [?]" in review(text, {wanted: "Marks rose by 30%."}).text


def test_taking_out_a_tick_leaves_no_empty_brackets():
    assert as_unchecked("引用（✓）と引用（✗）が混在") == "引用と引用（✗）が混在"


def test_marks_nested_without_end_are_all_removed():
    assert not with_plain_citations("[" * 20_000 + "✓]" * 20_000).strip("✓")


PIECES = [*TEXTS[0].split(), '"', "「", "」", "…", "[1]", "[9]", "40%", "7割", "私語は", "と述べた。", "said"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map(" ".join))
def test_no_word_is_ever_changed(text):
    assert "".join(without_marks(review(text).text).split()) == "".join(without_marks(text).split())
