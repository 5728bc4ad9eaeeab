import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.chat_api.request import MAX_DEPTH, MAX_OBJECTS, MAX_VALUES, read_request
from bot.core.errors import MoothallError


def body(content="Ban homework?", **fields):
    return json.dumps(
        {"model": "panel", "messages": [{"role": "user", "content": content}], **fields}
    ).encode()


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (body([]).replace(b"[]", b"[" + b"0," * 10**6 + b"0]"), "too_many_parts"),
        (body([{}] * MAX_OBJECTS), "too_many_parts"),
        (body(unused=[""] * MAX_VALUES * 3), "too_many_parts"),
        (body(unused=nested(MAX_DEPTH)), "too_deep"),
        (body().decode().encode("utf-16-be"), "not_json"),
    ],
    ids=["values", "objects", "strings", "depth", "encoding"],
)
def test_a_request_past_a_limit_is_refused_unparsed(monkeypatch, content, key):
    monkeypatch.setattr("bot.chat_api.request._Body", None)
    with pytest.raises(MoothallError, match=key):
        read_request(content)


def test_a_request_at_the_limits_is_read():
    request = read_request(body([{"text": "a"}] * (MAX_OBJECTS - 2), unused=nested(MAX_DEPTH - 1)))
    assert request.messages[0].text.count("a") == MAX_OBJECTS - 2


@given(st.text('[]{},"\\語', max_size=8))
def test_punctuation_inside_text_counts_for_nothing(piece):
    text = f"a{piece * (MAX_OBJECTS + 1)}"
    assert read_request(body(text)).messages[0].text == text
