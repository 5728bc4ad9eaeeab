import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.sources import Source
from bot.evidence.library import IndexedSource, Library
from bot.features.inquiry.checks import Checker, FlawedReply
from bot.features.inquiry.events import Task
from bot.features.inquiry.requests import ANGLES
from tests.features.inquiry.trees import Tree

SOURCE = Source(title="Bees", text="Paris now has more than 2,000 hives on its roofs. Wild bees are fewer.")
QUESTIONS = {
    "en": ("Should cities limit hives?", "Is honey a fair reason?", "Can schools teach pollination?"),
    "ja": ("都市は巣箱を制限すべきか？", "蜂蜜は正当な理由になるか？", "学校で受粉を教えるべきか？"),
}


def read(action, reply, language="en", sources=(), last=False):
    library = Library([IndexedSource(source) for source in sources])
    excerpts = library.excerpts(library.numbers, "hives", 2000)
    checker = Checker(Tree(language=language).state, Task(action=action, node=1), library, excerpts, {})
    return checker.read(json.dumps(reply), last)


def points(explanation, quote=""):
    texts = (explanation, "Gardeners welcome them.", "Ecologists worry about rivals.")
    titles = ("History", "Gardens", "Wildlife")
    return {
        a: {"title": t, "explanation": e, "quote": quote}
        for a, t, e in zip(ANGLES, titles, texts, strict=True)
    }


def questions(language, **last):
    made = [{"question": q, "yes_view": "Good.", "no_view": "Bad."} for q in QUESTIONS[language]]
    return {"questions": [*made[:2], made[2] | last]}


def test_without_sources_a_point_has_its_figures_marked_and_no_links():
    text = (
        "Hives are old, see https://bees.example. They rose 40% by 2019. A study agrees [1]. Roofs suit them."
    )
    first, *_ = read("points", points(text, quote="Hives are very old things indeed"))
    assert (first.text, first.citations) == (
        "Hives are old, see […]. They rose 40% [?] by 2019. A study agrees [?]. Roofs suit them.",
        (),
    )


def test_a_point_keeps_every_sentence_and_marks_a_figure_that_its_sources_lack():
    reply = points(
        "Paris has 2,000 hives. London has 90,000. For this reason, bees starve.",
        "Paris now has more than 2,000 hives",
    )
    first, *_ = read("points", reply, sources=[SOURCE])
    assert first.text == "Paris has 2,000 hives. London has 90,000 [?]. For this reason, bees starve."
    assert first.citations[0].result == "found"


def test_an_invented_quotation_is_refused_once_and_then_leaves_the_point_unsourced():
    reply = points("Paris has 2,000 hives. Roofs suit them.", "Paris loves every single one of its hives")
    with pytest.raises(FlawedReply, match="quote"):
        read("points", reply, sources=[SOURCE])
    first, *_ = read("points", reply, sources=[SOURCE], last=True)
    assert (first.text, first.citations) == ("Paris has 2,000 hives. Roofs suit them.", ())


@pytest.mark.parametrize(
    ("language", "change", "flaw"),
    [
        ("en", {"question": "Why do bees swarm?"}, "not_yes_no"),
        ("en", {"question": "Is honey sweet or sour?"}, "not_yes_no"),
        ("en", {"question": "Should hives in cities be limited?"}, "overlap"),
        ("en", {"yes_view": "word " * 40}, "long_views"),
        ("en", {"yes_view": "Bad."}, "same_views"),
        ("en", {"no_view": None}, "form"),
        ("ja", {"question": "なぜ蜂は減ったのか？"}, "not_yes_no"),
        ("ja", {"question": "巣箱を都市で制限するべきか？"}, "overlap"),
        ("ja", {"yes_view": "あ" * 97}, "long_views"),
    ],
)
def test_the_critic_s_form_and_overlap_are_checked(language, change, flaw):
    longest = {"en": "word " * 39, "ja": "あ" * 96}[language]
    assert len(read("questions", questions(language, yes_view=longest), language)) == 3
    with pytest.raises(FlawedReply, match=flaw):
        read("questions", questions(language, **change), language)


@given(st.one_of(st.text(), st.none(), st.integers(), st.lists(st.text(), max_size=1)))
def test_any_explanation_gives_three_whole_points_or_none(explanation):
    with suppress(FlawedReply):
        assert [bool(r.title and r.text) for r in read("points", points(explanation))] == [True] * 3
