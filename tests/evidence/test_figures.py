import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.evidence.figures import figures, numbers


@pytest.mark.parametrize(
    ("figure", "spellings"),
    [
        ("30%", ["３０％", "thirty per cent", "30.0 percent", "3割", "三割", "三十パーセント"]),
        ("0.5%", [".5%", "0.50%"]),
        ("4pt", ["4 percentage points", "4ポイント"]),
        ("3000000$", ["$3M", "$3 million", "three million dollars", "300万ドル", "$3,000,000"]),
        ("15000", ["1万5000人", "1.5万人", "一万五千人", "fifteen thousand", "15k"]),
        ("342", ["three hundred and forty-two schools", "三百四十二校"]),
        (
            "1/3",
            ["one in three", "1 in every 3", "a third of them", "三人に一人", "３分の１", "三分の一", "⅓"],
        ),
        ("9/10", ["nine out of ten", "10人中9人"]),
        ("5x", ["a 5-fold rise", "five times as many", "五倍"]),
        ("2023", ["in 2023", "二〇二三年"]),
    ],
)
def test_a_figure_is_the_same_however_it_is_written(figure, spellings):
    assert [figures(spelling) for spelling in spellings] == [{figure}] * len(spellings)


@pytest.mark.parametrize(
    "text",
    [
        "No one needs two teachers three times a week, or a third party.",
        "21st-century skills, COVID-19, K-12 and Web 3.0 are not 100% safe.",
        "Hold a 30-minute check at 9:30, within 14 days.",
        "十分な議論の上、万一の場合は一部の役割を一人ひとりが人一倍見直す。",
        "1人に1台を配り、数十人と30分の面談をする。",
    ],
)
def test_turns_of_phrase_are_no_figures(text):
    assert figures(text) == set()


@given(
    st.lists(st.sampled_from([*"0159.,/ $%k万千十二割人٣", "a ", "one", " million", " and ", "分の"])).map(
        "".join
    )
)
def test_any_run_of_numerals_can_be_read(text):
    assert all(number[0].isdigit() for number in numbers(text) | figures(text))
