from hypothesis import given
from hypothesis import strategies as st

from bot.evidence.passages import MAX_CHARS, split_passages

LONG = "The college allowed artificial intelligence in twelve of its examinations during the spring term."
PIECES = st.sampled_from(
    [LONG, "She left.", "学校で禁止した。", "x" * 700, "word " * 150, " " * 600, "\n", "\f"]
)


def texts(text):
    return [passage.text for passage in split_passages(text)]


def test_a_heading_stays_with_what_follows():
    assert texts(f"{LONG}\nResults\n{LONG}") == [LONG, f"Results\n{LONG}"]


def test_a_sentence_stays_with_the_one_it_leans_on():
    assert texts(f"{LONG} It failed. {LONG}") == [f"{LONG} It failed.", LONG]


def test_pages_are_numbered_even_past_an_empty_one():
    assert [(p.text, p.page) for p in split_passages("One.\f\fThree.")] == [("One.", 1), ("Three.", 3)]
    assert split_passages("One.")[0].page is None


def test_an_endless_sentence_is_cut_between_words():
    assert {word for text in texts("several " * 400) for word in text.split()} == {"several"}


@given(st.lists(PIECES | st.text(max_size=30), max_size=20).map("".join))
def test_passages_are_bounded_slices_that_lose_nothing(text):
    position = 0
    for passage in split_passages(text):
        assert passage.start >= position
        assert not text[position : passage.start].strip()
        position = passage.start + len(passage.text)
        assert passage.text == text[passage.start : position] == passage.text.strip()
        assert 0 < len(passage.text) <= MAX_CHARS
        assert "\f" not in passage.text
        assert passage.page == (text.count("\f", 0, passage.start) + 1 if "\f" in text else None)
    assert not text[position:].strip()
