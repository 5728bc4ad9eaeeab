import asyncio
import json
import socket
import traceback

import pytest

from bot.core.errors import Fault, ModelError
from bot.core.model import ModelRequest
from bot.views.strings import explain
from tests.standins.models import Blocked, Cut, Endless, Hang, Raw, Refuse, Say, gemini, openai

ASK = ModelRequest("Be brief.", "Mika's private words", max_tokens=100)


async def failure(model, on_text=None):
    with pytest.raises(ModelError) as caught:
        await model.complete(ASK, on_text)
    error = caught.value
    assert error.__cause__ is None and error.__context__ is None
    shown = "".join(traceback.format_exception(error)) + explain("en", error) + explain("ja", error)
    assert "secret-key" not in shown and ASK.user not in shown
    return error


@pytest.mark.parametrize(
    "fault", ["bad_key", "unknown_model", "minute_quota", "day_quota", "overloaded", "too_long", "rejected"]
)
async def test_a_refusal_is_named_and_not_retried(connect, provider, on_text, fault):
    server, model = await connect(provider, Refuse(fault))
    error = await failure(model, on_text)
    assert (error.fault, error.usage, server.count) == (fault, None, 1)


async def test_the_wait_and_the_window_are_passed_on(connect, provider):
    _, model = await connect(provider, Refuse("minute_quota", retry_after=12))
    assert (await failure(model)).retry_after == 12
    _, model = await connect(provider, server={"context_tokens": 3})
    assert (await failure(model)).context_tokens == 3


@pytest.mark.parametrize(
    ("action", "fault"),
    [
        (Blocked(), Fault.BLOCKED),
        (Blocked("It began well"), Fault.BLOCKED),
        (Say(" \n"), Fault.EMPTY),
        (Say("", reasoning="So much to consider", truncated=True), Fault.EMPTY),
        (Say("<think>So much to consider", truncated=True), Fault.EMPTY),
        (Say("Only thought</think>"), Fault.EMPTY),
    ],
)
async def test_a_useless_reply_is_still_billed(connect, provider, on_text, action, fault):
    _, model = await connect(provider, action, action)
    error = await failure(model, on_text)
    assert error.fault == fault
    assert error.usage.input_tokens > 0


@pytest.mark.parametrize("how", ["drop", "end", "error"])
async def test_a_reply_that_breaks_off(connect, provider, on_text, how):
    server, model = await connect(provider, Cut(how=how))
    error = await failure(model, on_text)
    assert (error.fault, server.count) == (Fault.CUT, 1)
    assert not on_text or error.usage.output_tokens > 0


@pytest.mark.parametrize("hang", [Hang(), Hang("Some words")])
async def test_the_deadline_covers_the_whole_call(connect, provider, on_text, hang):
    _, model = await connect(provider, hang, timeout=0.3)
    assert (await failure(model, on_text)).fault == Fault.TIMEOUT


async def test_nobody_listening(connect, provider, on_text):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        _, model = await connect(provider, **{f"{provider}_base_url": url})
        assert (await failure(model, on_text)).fault == Fault.UNREACHABLE


@pytest.mark.parametrize(
    ("raw", "faults"),
    [
        (Raw(502, "<html>Bad gateway</html>", "text/html"), {Fault.OVERLOADED}),
        (Raw(200, "<html>Welcome</html>", "text/html"), {Fault.REJECTED, Fault.EMPTY}),
        (Raw(200, ""), {Fault.REJECTED, Fault.EMPTY}),
        (Raw(200, "[1]"), {Fault.REJECTED, Fault.EMPTY, Fault.CUT}),
        (Raw(307, "", headers={"Location": "/elsewhere"}), {Fault.REJECTED}),
    ],
)
async def test_an_answer_from_something_other_than_a_model(connect, provider, on_text, raw, faults):
    _, model = await connect(provider, raw)
    assert (await failure(model, on_text)).fault in faults


@pytest.mark.parametrize(
    ("provider", "raw", "fault", "window"),
    [
        (
            "openai",
            openai.error(400, "This model's maximum context length is 8192 tokens."),
            "too_long",
            8192,
        ),
        ("openai", Raw(400, {"error": "loaded with context length of only 4096 tokens"}), "too_long", 4096),
        ("openai", openai.error(429, "Check your plan", code="insufficient_quota"), "day_quota", None),
        ("openai", openai.error(402, "Insufficient credits"), "day_quota", None),
        ("openai", openai.error(400, "Filtered", code="content_filter"), "blocked", None),
        ("openai", openai.error(400, "model 'x' not found"), "unknown_model", None),
        ("openai", openai.error(500, "Conversation roles must alternate"), "rejected", None),
        ("gemini", gemini.error(429, "RESOURCE_EXHAUSTED", "Resource exhausted"), "minute_quota", None),
        ("gemini", gemini.error(403, "PERMISSION_DENIED", "Key reported as leaked"), "bad_key", None),
    ],
)
async def test_other_servers_wordings(connect, provider, raw, fault, window):
    _, model = await connect(provider, raw, raw)
    error = await failure(model)
    assert (error.fault, error.context_tokens) == (fault, window)


async def test_a_known_reason_for_a_rejection_is_told(connect):
    refusal = gemini.error(400, "FAILED_PRECONDITION", "User location is not supported for the API use.")
    _, model = await connect("gemini", refusal)
    assert "not offered in this region" in explain("en", await failure(model))


async def test_vertex_without_credentials(connect, monkeypatch):
    from google.auth.exceptions import DefaultCredentialsError

    def no_credentials(**options):
        raise DefaultCredentialsError

    monkeypatch.setattr("google.auth.default", no_credentials)
    _, model = await connect("gemini", vertex=True, vertex_project="hall")
    assert (await failure(model)).fault == Fault.BAD_KEY


def event(provider, text):
    if provider == "gemini":
        return f"data: {json.dumps({'candidates': [{'content': {'parts': [{'text': text}]}}]})}\n\n"
    return f"data: {json.dumps({'choices': [{'delta': {'content': text}}]})}\n\n"


@pytest.mark.parametrize("kind", ["words", "tags", "no text", "one line", "document", "error"])
async def test_a_reply_that_never_ends_is_hung_up_on(connect, provider, kind):
    endless = {
        "words": Endless(event(provider, "and so on " * 500)),
        "tags": Endless(event(provider, "<think></think>" * 500)),
        "no text": Endless(f"data: {json.dumps({'padding': 'x' * 60_000})}\n\n"),
        "one line": Endless("data: " * 8000),
        "document": Endless("[],\n" * 8000, "application/json"),
        "error": Endless("Sorry.\n" * 8000, "text/html", 500),
    }
    server, model = await connect(provider, endless[kind])
    error = await failure(model, lambda piece: None)
    assert (error.fault, error.key) == (Fault.CUT, "models.endless")
    await asyncio.wait_for(server.requests[0].disconnected.wait(), 5)


async def test_a_whole_reply_has_a_limit_too(connect, provider):
    _, model = await connect(provider, Say(("<think>" * 100_000,)))
    assert (await failure(model)).key == "models.endless"


@pytest.mark.parametrize(
    ("message", "key"),
    [
        ("Your prepayment credits are depleted. Please go to AI Studio.", "no_credit"),
        ("Your project has exceeded its monthly spending cap.", "no_credit"),
        ("Quota exceeded for metric: free_tier_requests, limit: 0, model: x", "no_quota"),
        ("Quota exceeded for metric: free_tier_requests, limit: 20, model: x", "day_quota"),
    ],
)
async def test_a_429_that_waiting_will_not_mend_says_so(connect, on_text, message, key):
    quota = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}
    _, model = await connect("gemini", gemini.error(429, "RESOURCE_EXHAUSTED", message, QuotaFailure=quota))
    error = await failure(model, on_text)
    assert (error.fault, error.key) == (Fault.DAY_QUOTA, f"models.{key}")


@pytest.mark.parametrize(
    ("error", "key"),
    [
        ({"code": 402, "message": "Insufficient credits"}, "no_credit"),
        ({"code": 429, "message": "Slow down"}, "minute_quota"),
        ({"code": "502", "message": "Provider returned error"}, "overloaded"),
        ({"code": "invalid_api_key", "message": "secret-key-123"}, "bad_key"),
        ({"message": "Rate limit exceeded"}, "minute_quota"),
        ("The maximum context length is 2048 tokens", "too_long"),
        ("model requires more system memory (9 GiB) than is available (4 GiB)", "no_memory"),
        ("Unexpected endpoint or method. Returning 200 anyway", "rejected"),
    ],
)
async def test_an_error_in_the_body_of_a_200_is_named(connect, provider, on_text, error, key):
    _, model = await connect(provider, Raw(200, {"error": error}))
    assert (await failure(model, on_text)).key == f"models.{key}"


async def test_an_error_inside_a_choice_is_named(connect):
    choice = {"error": {"code": 402, "message": "Insufficient credits"}, "message": {"content": ""}}
    _, model = await connect("openai", Raw(200, {"choices": [choice]}))
    assert (await failure(model, None)).key == "models.no_credit"


async def test_an_error_that_opens_a_stream_is_named(connect, provider):
    body = f"data: {json.dumps({'error': {'code': 429, 'message': 'Slow down'}})}\n\n"
    _, model = await connect(provider, Raw(200, body, "text/event-stream"))
    assert (await failure(model, lambda piece: None)).fault == Fault.MINUTE_QUOTA
