import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.decoding import decode_text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
JAPANESE = ["学校でスマホを禁止すべきか。\n賛成です。", 'name = "推進派"\n', "# 設定\nTOKEN=abc\n"]
WESTERN = ["I don’t know.", "“Café” – naïve, 5 €…", "Größe und Übung für Bäume", "ação é útil", "£5 at 20°C"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp932", "euc_jp", "iso2022_jp"])
def test_japanese(encoding):
    assert [decode_text(text.encode(encoding)) for text in JAPANESE] == JAPANESE


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_western(encoding):
    texts = [*WESTERN, "KEY=value\n", ""]
    assert [decode_text(text.encode(encoding)) for text in texts] == texts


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
