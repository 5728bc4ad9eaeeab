import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.sentences import is_complete, sentence_spans, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["It works.", "Does it?", "Yes!"],
        ["Dr. Li met Prof. J. K. Sato at 3 p.m. on Monday.", "They paid $3.50."],
        ["The U.S. Senate agreed, e.g. on exams.", "It applies in the U.S.", "The rest wait."],
        ["See Fig. 2 and No. 5 in Smith et al. (2020).", "The answer is no.", "Ask again."],
        ["Bring pens, paper, etc.", "Phones stay outside."],
        ['She said "stop."', '"Why?" he asked.', "(Nobody knew.)", "Then it ended."],
        ['It "rose sharply." [1]', "Others differ.[2][3]", "So ask."],
        ["It ended.", "[2] shows why."],
        ["1. Open example.com/a.b?x=1 now.", "It costs 5.", "Then wait... and see."],
        ["How many?", "12.", "That is all."],
        ["i think so.", "but why?", "nobody knows"],
        ["We chose plan B.", "It failed."],
    ],
)
def test_english(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["賛成です。", "本当ですか？", "はい！"],
        ["彼は「危ない。やめよう。」と言った。", "次へ進む。"],
        ["「もう終わりだ。」", "彼は去った。"],
        ["成績は３．５％上がった．", "差は1.5倍だ。"],
        ["なぜ?", "理由はある。", "本当か？と聞いた。"],
        ["増えた（注。後述）という。[1]", "とても多い。"],
        ["「閉じない。", "次の文。"],
    ],
)
def test_japanese(sentences):
    assert split_sentences("".join(sentences)) == sentences


def test_a_line_break_ends_a_sentence():
    assert split_sentences(" A heading\r\n\nText here.\fNext page ") == [
        "A heading",
        "Text here.",
        "Next page",
    ]


@pytest.mark.parametrize(
    "text", ["Done.", "Why?\n", 'He said "no."', "So it is. [1 ✓]", "終わり。", "「はい。」"]
)
def test_complete(text):
    assert is_complete(text)


@pytest.mark.parametrize(
    "text", ["", " ", "It was", "Ask Dr.", "such as e.g.", "Done. And", "それは、", "3.5"]
)
def test_incomplete(text):
    assert not is_complete(text)


@pytest.mark.parametrize("unit", [".", "a.", "Dr. ", "「", "。」と", " ", ". [1", "U.S. "])
def test_long_repetitive_text_is_kept_whole(unit):
    text = unit * 20_000
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())


@given(st.text() | st.text("aB1 .!?\"')[]\n\f。「」とあ．"))
def test_spans_are_ordered_trimmed_and_lose_nothing(text):
    position = 0
    for start, end in sentence_spans(text):
        assert position <= start < end
        assert not text[position:start].strip()
        assert text[start:end] == text[start:end].strip()
        assert "\n" not in text[start:end]
        position = end
    assert not text[position:].strip()
