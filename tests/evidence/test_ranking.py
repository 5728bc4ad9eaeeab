import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.evidence.passages import PassageIndex, choose_passages
from bot.evidence.terms import terms

FILLER = "\n".join(
    f"The committee met in room {number} and talked about the budget for the coming year at some length."
    for number in range(200)
)
FACT = "Cheating fell by a third once the college added a short oral check to each of its written exams."


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The universities banned phones", "university bans a phone"),
        ("regulation regulated", "regulate regulating"),
        ("studies used classes", "studied used class"),
        ("ＡＩ Café 1,000", "ai cafe 1000"),
        ("ｽﾏﾎを禁止すべきか", "スマホの禁止について"),
    ],
)
def test_forms_of_a_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_a_fact_in_the_last_paragraph_comes_first():
    chosen = choose_passages(
        [PassageIndex(FILLER), PassageIndex(f"{FILLER}\f{FACT}")], "Do oral checks stop cheats?", 500
    )
    assert [(position, p.text, p.page) for position, p in chosen] == [(1, FACT, 2)]


@pytest.mark.parametrize("query", ["学校でスマホを禁止すべきか", "いじめは"])
def test_japanese(query):
    text = (
        "給食の献立について委員会で話し合いが行われた。" * 100 + "スマホを禁止した学校では、いじめが減った。"
    )
    assert "いじめが減った" in choose_passages([PassageIndex(text)], query, 300)[0][1].text


def test_skipped_passages_give_way_to_the_next_best():
    indexes = [PassageIndex(FILLER)]
    best = choose_passages(indexes, "room 77", 100)[0][1]
    assert "room 77 " in best.text
    assert "room 77 " not in choose_passages(indexes, "room 77", 100, skip={(0, best.start)})[0][1].text


def test_without_a_match_each_reference_gives_its_opening():
    chosen = choose_passages([PassageIndex(FILLER), PassageIndex(""), PassageIndex(FACT)], "zebra", 200)
    assert [(position, passage.start) for position, passage in chosen] == [(0, 0), (2, 0)]


def test_a_repeated_passage_is_given_once():
    assert len(choose_passages([PassageIndex(FACT), PassageIndex(FACT)], "oral", 1000)) == 1


@given(st.lists(st.text("ab 学校.\n"), max_size=3), st.text("ab 学校"), st.integers(0, 60))
def test_the_budget_is_kept(references, query, budget):
    chosen = choose_passages([PassageIndex(text) for text in references], query, budget)
    assert sum(len(passage.text) for _, passage in chosen) <= budget
    assert all(references[position].startswith(p.text, p.start) for position, p in chosen)
