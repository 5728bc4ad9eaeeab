import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.evidence.figures import figures


def one(text):
    [figure] = figures(text)
    return figure


@pytest.mark.parametrize(
    ("value", "unit", "spellings"),
    [
        (30, "%", ["３０％", "thirty per cent", "30.0 percent", "3割", "三割", "三十パーセント"]),
        (0.5, "%", [".5%", "0.50%"]),
        (3e6, "$", ["$3M", "$3 million", "three million dollars", "300万ドル", "$3,000,000"]),
        (5e5, "$", ["half a million dollars"]),
        (0.23, "$", ["$0.23", "23セント"]),
        (15000, "", ["1万5000人", "1.5万人", "一万五千人", "fifteen thousand", "15k"]),
        (342, "", ["three hundred and forty-two schools", "三百四十二校"]),
        (
            100 / 3,
            "%",
            ["one in three", "1 in every 3", "a third of them", "三人に一人", "３分の１", "三分の一"],
        ),
        (90, "%", ["nine out of ten", "10人中9人"]),
        (5, "x", ["a 5-fold rise", "five times as many", "五倍"]),
        (21, "days", ["21 days", "three weeks", "3週間"]),
        (8.7e9, "", ["8.7 GW", "8,700 MW", "8.7ギガワット"]),
        (2023, "year", ["in 2023", "二〇二三年"]),
    ],
)
def test_a_figure_is_the_same_however_it_is_written(value, unit, spellings):
    assert [(one(each).value, one(each).unit) for each in spellings] == [(pytest.approx(value), unit)] * len(
        spellings
    )


@pytest.mark.parametrize(
    ("said", "source", "is_fair"),
    [
        ("more than 70%", "74%", True),
        ("more than 18 months", "more than a year and a half", True),
        ("7割以上", "74％", True),
        ("nearly 4 million", "3.65 million", True),
        ("$450,000", "$449,000", True),
        ("about four in five", "81%", True),
        ("more than 80%", "74%", False),
        ("40%", "4%", False),
        ("75%", "74%", False),
        ("74 riders", "74%", False),
        ("in 2020", "in 2021", False),
    ],
)
def test_a_fair_rounding_stands_for_the_figure(said, source, is_fair):
    assert one(said).stands_for(one(source)) == is_fair


def test_a_range_shares_its_unit_and_size():
    assert [figure.value for figure in figures("2 to 3 million, or 3〜5％")] == [2e6, 3e6, 3, 5]


@pytest.mark.parametrize(
    "text",
    [
        "No one needs two teachers three times a week, or a third party.",
        "21st-century skills, COVID-19, K-12, type 2 diabetes and the Route 66 bus at 9:30.",
        "十分な議論の上、万一の場合は一部の役割を一人ひとりが見直す。",
        "資料1の第2章、来月15日、1980年代、Windows 10。",
    ],
)
def test_names_and_turns_of_phrase_are_no_figures_to_check(text):
    assert [figure for figure in figures(text) if not (figure.is_label or figure.is_casual)] == []


PIECES = [
    *"0159.,/ $%k万千十二割人٣İ年",
    "a ",
    "one",
    " million",
    " and ",
    "分の",
    " in ",
    " to ",
    "half ",
    "third",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_run_of_numerals_can_be_read(text):
    found = figures(text)
    assert all(0 <= figure.start < figure.end <= len(text) for figure in found)
    assert [figure.start for figure in found] == sorted({figure.start for figure in found})
