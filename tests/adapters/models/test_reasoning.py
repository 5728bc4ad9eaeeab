from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.adapters.models.reasoning import ReasoningFilter

FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>"
TOKENS = [
    "<|channel|>",
    "<|message|>",
    "final",
    "<|end|>",
    "<|im_start|>",
    "<|channel>",
    "<channel|>",
    "|",
    "◁",
]
FRAGMENTS = ["<think>", "</think>", "[THINK]", "[/THINK]", "<", "[", "</", "think", ">", " ", "\n", "a", "語"]


def hear(pieces, hold=False):
    streamed = []
    speech = ReasoningFilter(streamed.append, hold=hold)
    for piece in pieces:
        speech.add(piece)
    return speech.finish(), "".join(streamed)


def split(text, cuts):
    edges = [0, *sorted(cuts), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("<think>no</think>\n\nYes.", "Yes."),
        ("<THINKING>no</thinking>Yes.", "Yes."),
        ("[THINK]no[/THINK]Yes.", "Yes."),
        ("One. <think>no</think>Two.", "One. Two."),
        ("<think>no <thought>no</thought> no</think>Yes.", "Yes."),
        ("<think>never closed", ""),
        ("no</think>Yes.", "Yes."),
        ("<think>no</think>Yes.</think>", "Yes."),
        ("<|channel>thought\nno<channel|>Yes.<turn|>", "Yes."),
        ("no<channel|>Yes.", "Yes."),
        (f"<|channel|>analysis<|message|>no{FINAL}Yes.<|return|>", "Yes."),
        (f"no{FINAL}Yes.", "Yes."),
        ("<|channel|>final <|constrain|>json<|message|>{}", "{}"),
        ("<|channel|>commentary to=final<|message|>no<|call|>", ""),
        ("<|channel|>analysis<|message|>never finished", ""),
        ("analysisWe must agree.assistantfinalYes.", "Yes."),
        ("◁think▷no◁/think▷Yes.", "Yes."),
        ("<|START_THINKING|>no<|END_THINKING|><|START_RESPONSE|>Yes.<|END_RESPONSE|>", "Yes."),
        ("Yes.<|im_end|>\n<|im_start|>user\nGo on.", "Yes."),
        ("<|im_start|>assistant\nYes.<|im_start|>user\nGo on.", "Yes."),
        ("<|start_header_id|>assistant<|end_header_id|>\n\nYes.<|eot_id|>", "Yes."),
        ("はい。<｜end▁of▁sentence｜>", "はい。"),
        ("Yes. <end_of_turn>", "Yes."),
        ("<seed:think>no</seed:think>Yes.<seed:eos>", "Yes."),
        ("<think>no</think><answer>\nYes.\n</answer>", "Yes."),
        ("Yes.[|endofturn|]", "Yes."),
        ("Yes.<｜User｜>Go on.", "Yes."),
        ("Not <s>this</s> but that.</s>", "Not <s>this</s> but that."),
        ("I think 1 < 2, see [1] and <b>. 3 <", "I think 1 < 2, see [1] and <b>. 3 <"),
    ],
)
def test_only_speech_is_left(written, said):
    assert hear([written], hold=True) == hear(written, hold=True) == (said, said)


@given(st.lists(st.sampled_from(FRAGMENTS + TOKENS)).map("".join), st.lists(st.integers(0, 60)))
def test_where_the_chunks_break_makes_no_difference(text, cuts):
    said, _ = hear([text])
    assert hear(split(text, cuts), hold=True) == (said, said)


@given(st.text("ab <[/", max_size=20), st.text("ab <[/", max_size=20), st.lists(st.integers(0, 60)))
def test_tagged_reasoning_is_not_streamed_even_without_holding(before, after, cuts):
    said = (before + after).strip()
    assert hear(split(f"{before}<think>secret</think>{after}", cuts)) == (said, said)


@pytest.mark.parametrize(("piece", "said"), [("<think>x</think>", ""), (" ", ""), ("<", "<"), ("a ", "a ")])
def test_a_very_long_reply_is_filtered(piece, said):
    """Each of these would take minutes in quadratic time."""
    expected = ("Yes" + (said or piece * piece.isspace()) * 30_000 + ".",) * 2
    assert hear(["Yes", *[piece] * 30_000, "."]) == hear([f"Yes{piece * 30_000}."]) == expected
