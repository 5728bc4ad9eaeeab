import pytest

from bot.evidence.terms import keywords


@pytest.mark.parametrize(
    ("topic", "words"),
    [
        (
            "Is it a good idea for high school students to be required to wear uniforms?",
            "high school students wear uniforms",
        ),
        ("This house believes that we should abolish the death penalty", "abolish death penalty"),
        ("Shouldn't the US ban TikTok?", "US ban TikTok"),
        ("子どもにスマホを持たせるべきか", "子ども スマホ"),
        ("いじめをなくすには？", "いじめ"),
        ("週休3日制を導入すべきか", "週休3日制 導入"),
        ("ごみ袋の有料化は正しいか", "ごみ袋 有料化"),
        ("紙の本と電子書籍", "紙 本 電子書籍"),
    ],
)
def test_keywords_keep_the_subject(topic, words):
    assert keywords(topic, 5) == words.split()
