"""Cutting and searching readings, and the rule by which questions come back."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.sources import Source
from bot.evidence.library import IndexedSource, Library
from bot.features.course import search
from bot.features.course.quiz import read_questions
from bot.features.course.state import Question, Review, choose, reviewed

DAY = 86_400


@given(st.text(st.sampled_from("ab .。あ\n\f"), max_size=200), st.integers(3, 40))
def test_parts_put_together_are_the_text_and_each_keeps_its_page(text, length):
    parts, pages = dict(enumerate(search.parts_of(text, length))), text.split("\f")
    assert "".join(part.text for part in parts.values()) == search.text_of(parts, len(pages)) == text
    for number, part in parts.items():
        assert search.text_of({number: part}, len(pages)).split("\f")[part.page - 1] in pages[part.page - 1]


@pytest.mark.parametrize(("query", "page"), [("What do otters eat?", 1), ("採点にかかる時間は？", 2)])
def test_the_part_with_the_rare_words_comes_first(query, page):
    parts = list(search.parts_of("Otters eat urchins.\f採点の時間は二倍になった。\fWhat people eat varies."))
    keys = search.keys_of(query)
    buckets = [
        ("r", bucket, postings) for bucket, postings in search.index_of(parts).items() if bucket in keys
    ]
    scores = search.score(buckets, keys, len(parts))
    assert parts[max(scores, key=scores.get)[1]].page == page


def test_a_missed_question_comes_back_at_growing_intervals_and_then_stays_away():
    review, waits = reviewed(None, False, 0), []
    assert reviewed(review, True, 5) == review
    while review.step is not None:
        waits.append(review.due_at - review.answered_at)
        review = reviewed(review, True, review.due_at)
    assert waits == [600, DAY, 3 * DAY, 7 * DAY, 21 * DAY]
    assert (
        reviewed(Review(answered_at=0, step=3), False, 9).step == 0 and reviewed(None, True, 0).step is None
    )


def test_a_quiz_has_what_is_due_first_but_keeps_a_place_for_its_own_subject():
    fields = {"text": "t", "options": ("a", "b"), "right": 0, "why": "", "passage": "p", "source": "s"}
    questions = [
        Question(id=name, subject=name[0], **fields) for name in ("a1", "a2", "a3", "b1", "b2", "b3", "b4")
    ]
    reviews = {name: Review(answered_at=0, step=0) for name in ("a1", "a2", "a3")} | {
        "b1": Review(answered_at=1)
    }
    assert [q.id for q in choose(questions, "b", reviews, 599)] == ["b2", "b3", "b4"]
    assert [q.id for q in choose(questions, "b", reviews, 600)] == ["a1", "a2", "b2"]


def test_a_question_keeps_its_signs_and_needs_a_quotation_that_is_found():
    library = Library(
        [IndexedSource(Source(title="t", text="The table has 2**10 rows in every one of its versions."))]
    )
    entry = {"question": "How many?", "answer": "2**10 [1 ✓]", "wrong": ["> 50%", "a[0]"], "why": ""}
    entries = [
        entry | {"quotation": words}
        for words in ("rows in every one of its versions", "rows in none of them at all")
    ]
    [question] = read_questions(json.dumps({"questions": entries}), library, "s", "en")
    assert question.options[question.right] == "2**10" and set(question.options) == {"2**10", "> 50%", "a[0]"}
