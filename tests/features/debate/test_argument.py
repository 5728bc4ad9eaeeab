import pytest

from bot.features.debate.statement.argument import main_argument

MOTION = "The high street should close to cars."
CLAIM = "Stalls bring shoppers into the town centre."
MORE = "Cafés gain room for tables outside."
MOTION_JA, CLAIM_JA = "商店街を車両通行止めにすべきだ。", "屋台は買物客を中心街に集めます。"


@pytest.mark.parametrize(
    "other",
    [
        "Tom, I can't open that link.",
        "Tom, I can’t open the council report on my phone, so paste the paragraph.",
        "Good evening, members of the Tuesday study group.",
        "Hello, members of the Tuesday evening study group.",
        "Thank you for that story about your grandmother's weekly pharmacy trip.",
        "I firmly believe the high street should close to cars.",
        "You say that drivers spend more money per visit.",
        "Cautious is right that drivers spend more money per visit.",
        "Admittedly, drivers spend more money per visit.",
        "Who would pay for moving the barriers each week?",
        "Three things follow from the council's parking survey:",
        "(My earlier message lost a paragraph about parking fees.)",
        "Drivers […] spend more money at the weekly market.",
        "Not so.",
        "See https://read.test/town/survey/2024",
    ],
)
def test_what_makes_no_argument_is_skipped_wherever_it_stands(other):
    assert main_argument(other, MOTION, "en", 300) == ""
    assert main_argument(f"{other}\n{CLAIM} {other}", MOTION, "en", 300) == CLAIM


@pytest.mark.parametrize(
    "other",
    [
        "トムさん、そのリンクは私の環境では開けません。",
        "勉強会参加者の皆さん、こんばんは。",
        "レンさん、確かに駐車場の費用は商店の負担になります。",
        "毎週の柵の設置費用は誰が負担するのでしょうか。",
        "私は商店街を車両通行止めにすべきだと考えます。",
    ],
)
def test_so_it_is_in_japanese(other):
    assert main_argument(other, MOTION_JA, "ja", 150) == ""
    assert main_argument(other + CLAIM_JA + other, MOTION_JA, "ja", 150) == CLAIM_JA


@pytest.mark.parametrize(
    "sentence",
    [
        "You say that drivers spend more, but walkers come back three times a week.",
        "Ren, the buses would jam Mill Lane outside the school.",
        "[…], the buses would jam Mill Lane outside the school.",
        'The survey says "Trade rose. Who would have thought it?" [1 ✓].',
        'The mayor wrote that "the square filled with families" [1 ⇄].',
        "Sales at market stalls rise by 40% [?].",
        "Sales at market stalls rise by 40%. [?]",
        'Traders report that "takings fell by half." [✗]',
    ],
)
def test_a_sentence_comes_whole_with_its_marks_even_beyond_the_limit(sentence):
    assert main_argument(f"No. {sentence} Think again.", MOTION, "en", 20) == sentence


def test_sentences_are_consecutive_and_within_the_limit():
    assert main_argument(f"{CLAIM} {MORE}", MOTION, "en", 80) == f"{CLAIM} {MORE}"
    assert main_argument(f"{CLAIM} {MORE}", MOTION, "en", 60) == CLAIM
    assert main_argument(f"{CLAIM} Why? {MORE}", MOTION, "en", 300) == CLAIM


@pytest.mark.parametrize(
    "weak", ['Cars must go because "fumes stunt growing lungs" [1 ✗].', "so cars must go if fumes harm young"]
)
def test_a_failed_quotation_or_an_unfinished_sentence_is_the_last_resort(weak):
    assert main_argument(f"{weak}\n{MORE}", MOTION, "en", 60) == MORE


def test_a_reason_about_the_motion_beats_detail_and_what_needs_the_sentence_before():
    reason = "Cars should go because fumes harm children's lungs."
    leaning = "That means cars must queue outside the primary school."
    assert main_argument(f"{MORE} {leaning} {reason}", MOTION, "en", 60) == reason
