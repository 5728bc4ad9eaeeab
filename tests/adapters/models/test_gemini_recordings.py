"""Replays replies recorded from the real Gemini API through the real SDK."""

import json

import pytest

from bot.core.errors import Fault, ModelError
from bot.core.model import ModelRequest
from tests.standins.models import Raw


@pytest.fixture
def replay(connect, shared_data):
    async def replay(name):
        streamed = name.startswith("streaming")
        body = (shared_data / "gemini" / f"{name}.{'txt' if streamed else 'json'}").read_bytes()
        if streamed:
            raw = Raw(200, body, "text/event-stream")
        else:
            raw = Raw(json.loads(body).get("error", {}).get("code", 200), body)
        _, model = await connect("gemini", raw)
        pieces = []
        reply = await model.complete(ModelRequest("s", "u", 100), pieces.append if streamed else None)
        assert not streamed or "".join(pieces) == reply.text
        return reply

    return replay


@pytest.mark.parametrize(
    ("name", "start", "tokens"),
    [
        ("streaming-success-basic-reply-long", "Okay, let's dive", (10, 1996)),
        ("streaming-success-basic-reply-short", "The capital of Wyoming is **Cheyenne**.", (7, 10)),
        ("streaming-success-empty-parts", "Here's a cute cartoon kitten", (16, 1307)),
        ("streaming-success-no-content-parts", "I will generate", (34, 1370)),
        ("streaming-success-thinking-reply-thought-summary", "The sky", (10, 588)),
        ("unary-success-basic-reply-short", "Google's headquarters", (7, 22)),
        ("unary-success-google-search-grounding", "The current weather", (8, 60)),
        ("unary-success-google-search-grounding-empty-grounding-chunks", "The current weather", (8, 59)),
        ("unary-success-thinking-reply-thought-summary", "Mountain View", (14, 26)),
    ],
)
async def test_replies(replay, name, start, tokens):
    reply = await replay(name)
    assert reply.text.startswith(start)
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == tokens


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("streaming-failure-error-mid-stream", Fault.CUT),
        ("streaming-failure-prompt-blocked-safety", Fault.BLOCKED),
        ("streaming-failure-recitation-no-content", Fault.BLOCKED),
        ("streaming-success-thinking-function-call-thought-summary-signature", Fault.EMPTY),
        ("unary-failure-api-key", Fault.BAD_KEY),
        ("unary-failure-finish-reason-safety", Fault.BLOCKED),
        ("unary-failure-only-prompt-feedback", Fault.BLOCKED),
        ("unary-failure-quota-exceeded", Fault.MINUTE_QUOTA),
        ("unary-failure-unknown-model", Fault.UNKNOWN_MODEL),
        ("unary-failure-with-message-no-content", Fault.EMPTY),
        ("unary-success-thinking-function-call-thought-summary-signature", Fault.EMPTY),
    ],
)
async def test_failures(replay, name, fault):
    with pytest.raises(ModelError) as caught:
        await replay(name)
    assert caught.value.fault == fault
    assert "key1234" not in str(caught.value.values)
