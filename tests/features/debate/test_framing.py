import pytest

from bot.features.debate.framing import from_claim, is_yes_no, readings


@pytest.mark.parametrize(
    ("topic", "language", "expected"),
    [
        ("Is nuclear power safe?", "en", True),
        ("should we ban zoos", "en", True),
        ("Should we tax cars or fuel?", "en", False),
        ("How should exams change?", "en", False),
        ("Will Smith and cancel culture", "en", False),
        ("Has AI peaked? What next?", "en", False),
        ("Is Python better than Java, and why?", "en", False),
        ("原発は必要ですか", "ja", True),
        ("スマホを禁止すべきかどうか", "ja", True),
        ("スマホを禁止すべき？", "ja", True),
        ("いじめをなくすには？", "ja", False),
        ("犬派？猫派？", "ja", False),
        ("なんで勉強するの？", "ja", False),
        ("消費税はいくらにすべきか", "ja", False),
        ("宿題を増やすべきか減らすべきか", "ja", False),
        ("Digital currency", "en", False),
        ("Should we ban zoos?", "ja", False),
        ("関税の脅しは有効な交渉手段か", "ja", True),
        ("砂糖に税をかけるべきか", "ja", True),
        ("宿題は必要か？", "ja", True),
        ("試験はどう変わるべきか", "ja", False),
        ("紙か、デジタルか", "ja", False),
        ("AIと教育の未来", "ja", False),
    ],
)
def test_yes_no_questions(topic, language, expected):
    assert is_yes_no(topic, language) == expected


@pytest.mark.parametrize(
    ("topic", "against"),
    [
        ("We should ban zoos", "We should not ban zoos."),
        ("This house believes that we should ban zoos", "We should not ban zoos."),
        ("This house would ban zoos", "We should not ban zoos."),
        ("This house opposes zoos", "We should not oppose zoos."),
        ("We should never fly", "We should fly."),
        ("Homework shouldn’t be set", "Homework should be set."),
        ("Homework shouldn't be graded.", "Homework should be graded."),
    ],
)
def test_code_negates_a_claim(topic, against):
    assert from_claim(topic).position_against == against


@pytest.mark.parametrize("topic", ["remote work", "How cities should grow", "Should we do what we should do"])
def test_other_topics_are_no_claim(topic):
    assert from_claim(topic) is None


def test_every_place_for_the_verb_is_offered():
    found = readings("Can small shops survive?")
    assert list(found) == ["Small can shops survive.", "Small shops can survive."]
    assert found["Small shops can survive."].position_against == "Small shops cannot survive."
