import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.text_files import decode_text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
JAPANESE = ["学校でスマホを禁止すべきか。\n賛成です。", 'name = "推進派"\n', "# 設定\nTOKEN=abc\n"]
WESTERN = ["I don’t know.", "“Café” – naïve, 5 €…", "Größe und Übung für Bäume", "ação é útil", "£5 at 20°C"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp932"])
def test_japanese(encoding):
    assert [decode_text(text.encode(encoding)) for text in JAPANESE] == JAPANESE


@pytest.mark.parametrize("encoding", UNICODE)
def test_western(encoding):
    texts = [*WESTERN, "KEY=value\n", ""]
    assert [decode_text(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize("text", ["はい", "賛成", "①賛成～髙橋", "が見つかりません"])
def test_a_word_or_two_of_shift_jis(text):
    assert decode_text(text.encode("cp932")) == text


@pytest.mark.parametrize(
    ("texts", "encoding", "label"),
    [
        ([*JAPANESE, "①賛成"], "euc_jis_2004", "EUC-JP"),
        (JAPANESE, "iso2022_jp", "ISO-2022-JP"),
        (JAPANESE, "utf-16-be", "UTF-16BE"),
        (WESTERN, "cp1252", "ISO-8859-1"),
        (WESTERN, "utf-8", "ISO-8859-1"),
    ],
)
def test_a_declared_charset(texts, encoding, label):
    assert [decode_text(text.encode(encoding), label) for text in texts] == texts


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "학교에서 휴대전화를 금지해야 합니까? 저는 찬성합니다. 학생들이 서로 더 많이 이야기합니다.",
            "cp949",
        ),
        ("朱镕基说，学校应当认真考虑这个问题。学生们在课间有更多的时间互相交谈。", "gbk"),
        ("Школа запретила телефоны на уроках, и ученики стали чаще разговаривать друг с другом.", "cp1251"),
    ],
    ids=["korean", "chinese", "russian"],
)
def test_other_languages_are_guessed(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_japanese_after_a_long_ascii_start():
    text = "x = 1\n" * 20_000 + JAPANESE[0]
    assert decode_text(text.encode("cp932")) == text


def test_line_endings_are_normalised():
    assert decode_text(b"a\r\nb\rc\n\x1a") == "a\nb\nc\n"


def test_one_damaged_byte_spoils_only_its_character():
    assert decode_text(JAPANESE[0].encode()[:-1]) == JAPANESE[0][:-1] + "\ufffd"


@pytest.mark.parametrize(
    "content",
    [
        b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR",
        b"PK\x03\x04\x14\x00\x06\x00\x08\x00",
        random.Random(1).randbytes(4000),
    ],
    ids=["png", "zip", "noise"],
)
def test_binary_is_refused(content):
    with pytest.raises(ValueError, match="not text"):
        decode_text(content)


@given(st.text(st.characters(exclude_categories=["C"])), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_any_unicode_text_survives(text, encoding):
    assert decode_text(text.encode(encoding)) == text
