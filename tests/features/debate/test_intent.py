"""What a member's message is taken for."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.chat import outcome
from bot.adapters.presets import PresetFiles
from bot.core.cast import Persona
from bot.evidence.terms import terms
from bot.features.debate.intent import agent_addressed, intent_in_turn
from tests.features.debate.exports.logs import preset as plain_preset

MOTIONS = {"en": "Should universities allow AI tools in exams?", "ja": "大学は試験でAIの使用を認めるべきか"}


async def taken_for(text, reply_to="none"):
    language = "ja" if any("ぁ" <= character <= "鿿" for character in text) else "en"
    row = {"motion": MOTIONS[language], "language": language, "members": ["Ren", "さくら"], "text": text}
    preset = await PresetFiles().preset("panel", language)
    return outcome(row | {"reply_to": reply_to, "mentions_member": False}, preset)


@pytest.mark.parametrize("reply_to", ["none", "agent", "member"])
async def test_small_talk_is_ignored_wherever_it_is_sent(reply_to):
    asides = [
        "lol",
        "+1",
        "😂",
        "brb",
        "ok one sec",
        "thanks!",
        ":party:",
        "草",
        "ｗｗｗ",
        "なるほど〜",
        "おつかれさまです",
    ]
    assert {await taken_for(text, reply_to) for text in asides} == {"ignored"}


@pytest.mark.parametrize(
    ("text", "reply_to", "expected"),
    [
        ("why?", "agent", "answered"),
        ("source", "agent", "answered"),
        ("なんで", "agent", "answered"),
        ("That makes no sense", "agent", "answered"),
        ("that number seems made up", "agent", "answered"),
        ("意味がわかりません", "agent", "answered"),
        ("それは言い過ぎ", "agent", "answered"),
        ("Question for the against side: what would you do instead?", "none", "answered"),
        ("Question for both agents: what evidence would change your mind?", "none", "answered"),
        ("反対側は代わりに何をするんですか？", "none", "answered"),
        ("Students are tired because they revise all night.", "none", "context"),
        ("go Promoter!!", "none", "context"),
        ("now do it for nurses", "agent", "answered"),
        ("both bots: what would it take to change your mind", "none", "answered"),
        ("cautious what about night students", "none", "answered"),
        ("what would change your mind, Promoter?", "none", "answered"),
        ("慎重派はどう思う", "none", "answered"),
        ("cautious sounds like my dad lol", "none", "context"),
        ("Shouldn't we be more cautious about the cost?", "none", "next turn"),
        ("What about students who cannot pay?", "none", "next turn"),
        ("試験でAIを使えない学生との格差はどうなる？", "none", "next turn"),
        ("But exams would cost more, because of the licences.", "member", "context"),
        ("Ren, wouldn't exams cost more?", "none", "context"),
        ("さくらさん、試験の費用はどうなると思う？", "none", "context"),
        ("does anyone have a charger", "none", "ignored"),
    ],
)
async def test_points_questions_and_talk_between_members(text, reply_to, expected):
    assert await taken_for(text, reply_to) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Curie, who pays?", "marie"), ("marie: why", "marie"), ("Pierre Curie?", "pierre"), ("Who pays?", "")],
)
def test_a_part_of_a_name_is_enough_if_no_other_agent_has_it(text, expected):
    names = {"marie": "Marie Curie", "pierre": "Pierre Curie" if "Pierre" in text else "Isaac Newton"}
    cast = [Persona(id=id_, name=name, colour="#000000", character="c") for id_, name in names.items()]
    assert agent_addressed(text, cast, is_for_agents=False) == expected


@given(st.text(max_size=80))
def test_any_text_names_one_of_the_cast_or_nobody(text):
    assert agent_addressed(text, plain_preset(True).cast, False) in ("", "pro", "con", "chair")


@pytest.mark.parametrize(
    "text",
    [
        "Dyslexic students need more time in exams, and AI tools give them that.",
        "Exams should allow AI tools because students are still writing by hand.",
        "AIを使えば試験の採点を待っている時間が減るので、認めるべきです。",
    ],
)
def test_a_speech_may_be_about_time(text):
    assert intent_in_turn(text, set(terms(" ".join(MOTIONS.values())))) == "point"
