"""The ways in which servers differ: what they refuse, how their models think, and Ollama's window."""

import json
import random
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import pytest

from bot.core.errors import Fault, ModelError
from bot.core.model import ModelRequest, Tool
from bot.core.replies import object_schema
from tests.standins.models import LoopbackOllama, Raw, Say, gemini, openai
from tests.standins.models.calls import openai_calls

ASK = ModelRequest("Be brief.", "Are exams fair?", max_tokens=100, temperature=0.5)
WITH_TOOLS = replace(ASK, tools=(Tool("now", "The time.", {}),))
SCHEMA = object_schema({"score": {"type": "integer"}})


def refusing(dislikes, message, otherwise=lambda request: "Yes."):
    refusal = openai.error(400, message)
    return {"respond": lambda request: refusal if dislikes(request) else otherwise(request)}


def thinking(tokens, stops=lambda body: False):
    def respond(request):
        if stops(request.body):
            return "Yes."
        if request.max_tokens < tokens:
            return Say("", reasoning="Hm. " * request.max_tokens, truncated=True)
        return Say("Yes.", reasoning="Hm. " * tokens)

    return respond


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("temperature", "Unsupported value: 'temperature' does not support 0.5 with this model."),
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        (
            "max_tokens",
            "`max_tokens` must be less than or equal to `64`, and so less than the `context_window`",
        ),
        ("stream_options", "Extra inputs are not permitted: body.stream_options"),
    ],
)
async def test_a_refused_parameter_is_left_out_from_then_on(connect, field, message):
    server, model = await connect("openai", server=refusing(lambda request: field in request.body, message))
    assert [(await model.complete(ASK, lambda piece: None)).text for _ in range(2)] == ["Yes."] * 2
    assert [field in sent.body for sent in server.requests] == [True, False, False]
    assert server.requests[2].body.get("max_completion_tokens", server.requests[2].max_tokens) == 100


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        ("openai", openai.error(400, "System role not supported")),
        ("openai", openai.error(500, "Conversation roles must alternate user/assistant/...")),
        ("openai", openai.error(400, "'messages[0].role' does not support 'system' with this model.")),
        ("gemini", gemini.error(400, "INVALID_ARGUMENT", "Developer instruction is not enabled for it")),
    ],
)
async def test_a_refused_system_message_moves_into_the_user_s(connect, provider, refusal, on_text):
    server, model = await connect(
        provider, server={"respond": lambda sent: refusal if sent.system else "Yes."}
    )
    for _ in range(2):
        await model.complete(ASK, on_text)
    assert [sent.user for sent in server.requests[1:]] == [f"{ASK.system}\n\n{ASK.user}"] * 2


async def test_gemini_goes_without_a_thinking_level_that_it_refuses(connect):
    refusal = gemini.error(400, "INVALID_ARGUMENT", "Thinking level is not supported for this model.")
    server, model = await connect("gemini", refusal)
    for _ in range(2):
        await model.complete(ASK)
    assert ["thinkingConfig" in sent.body["generationConfig"] for sent in server.requests] == [
        True,
        False,
        False,
    ]


async def test_an_error_that_only_quotes_an_option_s_name_teaches_nothing(connect):
    refusal = openai.error(400, "Invalid input: is the temperature rising?")
    server, model = await connect("openai", refusal, refusal)
    with pytest.raises(ModelError, match="rejected"):
        await model.complete(ASK)
    await model.complete(ASK)
    assert ["temperature" in sent.body for sent in server.requests] == [True, False, True]


async def test_thinking_is_off_for_tools_alone_where_the_two_are_refused_together(connect):
    def dislikes(request):
        return "tools" in request.body and request.body.get("reasoning_effort") != "none"

    message = "Function tools with reasoning_effort are not supported for this model."
    server, model = await connect("openai", server=refusing(dislikes, message, thinking(10)))
    for request in (WITH_TOOLS, WITH_TOOLS, ASK):
        await model.complete(request)
    assert [sent.body.get("reasoning_effort") for sent in server.requests] == [None, "none", "none", "low"]
    assert "tools" in server.requests[2].body


@pytest.mark.parametrize(
    "stops",
    [
        lambda body: body.get("reasoning_effort") == "none",
        lambda body: body.get("chat_template_kwargs") == {"enable_thinking": False},
        lambda body: False,
    ],
    ids=["by effort", "by template", "never"],
)
async def test_a_model_that_thinks_too_long_is_asked_again_without(connect, on_text, stops):
    server, model = await connect("openai", server={"respond": thinking(2500, stops)})
    first, second = [await model.complete(ASK, on_text) for _ in range(2)]
    assert (first.text, second.text, server.count) == ("Yes.", "Yes.", 3)
    assert first.usage.output_tokens == 2148 + second.usage.output_tokens


async def test_switches_for_thinking_may_be_refused_too(connect):
    def respond(request):
        if "chat_template_kwargs" in request.body:
            return openai.error(400, "Unrecognized request argument supplied: chat_template_kwargs")
        if request.body.get("reasoning_effort") == "none":
            return openai.error(400, "Unsupported value: 'reasoning_effort' does not support 'none'.")
        return thinking(2500, lambda body: body.get("reasoning_effort") == "low")(request)

    server, model = await connect("openai", server={"respond": respond})
    assert [(await model.complete(ASK)).text for _ in range(2)] == ["Yes."] * 2
    assert server.count == 5


async def test_a_model_that_only_ever_thinks_is_named(connect):
    server, model = await connect("openai", server={"respond": thinking(10**6)})
    with pytest.raises(ModelError, match="only_thought") as caught:
        await model.complete(ASK)
    assert caught.value.usage.output_tokens == sum(sent.max_tokens for sent in server.requests)
    assert server.count == 2


async def test_unfinished_thinking_without_any_tag_is_not_taken_for_speech(connect):
    _, model = await connect("openai", Say(("Let me see. " * 700,), truncated=True), "Yes.")
    pieces = []
    assert (await model.complete(ASK, pieces.append)).text == "".join(pieces) == "Yes."


async def test_json_in_the_reasoning_field_is_the_reply_only_if_json_was_asked_for(connect, on_text):
    say, draft = Say("", reasoning='{"score": 3}'), Say("", reasoning='Perhaps {"score": 1}? No.')
    server, model = await connect("openai", say, say, draft)
    assert (await model.complete(replace(ASK, schema=SCHEMA), on_text)).text == '{"score": 3}'
    assert server.requests[0].body["response_format"]["json_schema"]["strict"]
    for request in (ASK, replace(ASK, schema=SCHEMA)):
        with pytest.raises(ModelError, match="empty"):
            await model.complete(request, on_text)


async def second_step(model):
    calls = (await model.complete(WITH_TOOLS)).calls
    return await model.complete(replace(WITH_TOOLS, exchanges=(tuple((call, "Noon") for call in calls),)))


async def test_a_server_that_ignores_a_schema_is_told_it_in_the_prompt_too(connect):
    server, model = await connect("openai", '{"score": 1}', "I give it a two.", '{"score": 3}')
    for _ in range(3):
        await model.complete(replace(ASK, schema=SCHEMA))
    assert ['"score"' in request.system for request in server.requests] == [False, False, True]
    assert all("response_format" in request.body for request in server.requests)


def reasoned_calls(**reasoning):
    raw = openai_calls(("now", {}), ("now", {"zone": "東京"}))
    message = raw.body["choices"][0]["message"]
    message.update(reasoning)
    message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "c2ln"}}
    return raw


@pytest.mark.parametrize(
    "reasoning",
    [{"reasoning_content": "Hm."}, {"reasoning": "Hm.", "reasoning_details": [{"data": "sealed"}]}],
)
async def test_reasoning_and_signatures_go_back_with_their_calls(connect, reasoning):
    server, model = await connect("openai", reasoned_calls(**reasoning))
    await second_step(model)
    sent = server.requests[1].body["messages"][2]
    assert reasoning.items() <= sent.items()
    signatures = [call.get("extra_content") for call in sent["tool_calls"]]
    assert signatures == [{"google": {"thought_signature": "c2ln"}}, None]


async def test_reasoning_is_not_in_what_is_stored_and_is_blank_after_a_restart(connect):
    _, model = await connect("openai", reasoned_calls(reasoning_content="Mika wrote this."))
    calls = (await model.complete(WITH_TOOLS)).calls
    assert "Mika" not in repr(calls)
    server, restarted = await connect("openai")
    await restarted.complete(replace(WITH_TOOLS, exchanges=(tuple((call, "Noon") for call in calls),)))
    assert server.requests[0].body["messages"][2]["reasoning_content"] == ""


async def test_a_server_may_refuse_its_own_reasoning(connect):
    message = "'messages.2': property 'reasoning_content' is unsupported"
    server = refusing(lambda request: "reasoning_content" in str(request.body), message)
    _, model = await connect("openai", reasoned_calls(reasoning_content="Hm."), server=server)
    assert (await second_step(model)).text == "Yes."


async def test_any_json_ends_in_a_reply_or_a_named_fault(connect, on_text):
    choice = random.Random(0).choice

    def spoilt(value):
        if choice(range(12)) == 0:
            return choice([None, -1, "x", "\ud800", [], [None], {}, {"text": 1}, True])
        if isinstance(value, dict):
            return {name: spoilt(each) for name, each in value.items()}
        return list(map(spoilt, value)) if isinstance(value, list) else value

    good = reasoned_calls(content=[{"type": "text", "text": "Yes."}], reasoning="Hm.").body
    _, model = await connect("openai", server={"respond": lambda request: Raw(200, json.dumps(spoilt(good)))})
    replies = []
    for _ in range(200):
        with suppress(ModelError):
            replies.append((await model.complete(ASK, on_text)).text.encode())
    assert b"Yes." in replies and len(replies) < 200


async def test_gemini_s_listed_form_of_a_name_is_priced(connect):
    _, plain = await connect("gemini")
    server, listed = await connect("gemini", name="models/gemini-3.5-flash-lite")
    _, own = await connect("gemini", name="models/x", prices={"gemini:models/x": (0, 1)})
    assert (await listed.complete(ASK)).usage.cost > 0
    assert (listed.price(9, 9), listed.info, own.price(0, 10**6)) == (plain.price(9, 9), plain.info, 1)
    assert server.requests[0].model == "gemini-3.5-flash-lite"


@pytest.mark.parametrize(
    ("name", "window", "chosen", "expected"),
    [
        ("qwen3:8b", 32768, 0, 32768),
        ("Mistral", 2048, 0, 2048),
        ("m", 4096, 32768, 4096),
        ("m", 8192, 3000, 3000),
    ],
)
async def test_ollama_s_window_is_learnt(connect, caplog, name, window, chosen, expected):
    _, model = await connect(
        "openai", kind=LoopbackOllama, name=name, server={"window": window}, context_tokens=chosen
    )
    assert (model.info.context_tokens, model.info.window_assumed) == (expected, False)
    assert ("OLLAMA_CONTEXT_LENGTH" in caplog.text) == (chosen > window)


async def test_ollama_is_told_a_schema_in_the_prompt_from_the_start(connect):
    server, model = await connect("openai", '{"score": 1}', kind=LoopbackOllama)
    await model.complete(replace(ASK, schema=SCHEMA))
    assert '"score"' in server.requests[0].system and "response_format" in server.requests[0].body


async def test_nothing_is_sent_that_a_restarted_ollama_would_drop(connect, monkeypatch):
    monkeypatch.setattr("bot.adapters.models.remote.ollama._FRESH_SECONDS", 0)
    server, model = await connect("openai", kind=LoopbackOllama, server={"window": 32768})
    reading = replace(ASK, user="word " * 8000)
    await model.complete(reading)
    server.window = 4096
    await model.prepare()
    with pytest.raises(ModelError) as caught:
        await model.complete(reading)
    assert (caught.value.fault, caught.value.context_tokens, server.overflowed) == (Fault.TOO_LONG, 4096, [])


async def test_a_model_that_ollama_lacks_is_reported_by_the_call(connect):
    _, model = await connect("openai", kind=LoopbackOllama, server={"models": ["other"]})
    assert (model.info.context_tokens, model.info.window_assumed) == (4096, True)
    with pytest.raises(ModelError, match="unknown_model"):
        await model.complete(ASK)


async def test_a_login_and_a_query_in_the_address_are_kept(connect):
    server, _ = await connect("openai")
    _, model = await connect(
        "openai", openai_base_url=server.url.replace("//", "//me:p%40ss@") + "/?version=1"
    )
    await model.complete(ASK)
    assert server.requests[0].headers["Authorization"] == "Basic bWU6cEBzcw=="


def test_a_server_on_this_machine_needs_no_sdk_and_no_price_list():
    program = """
import asyncio, pathlib, sys
from bot.adapters.models import ModelAccess, open_model
asyncio.run(open_model("x", ModelAccess(cache=pathlib.Path(), openai_base_url="http://127.0.0.1")).prepare())
print(*{"openai", "pydantic_ai", "google.genai", "httpx2", "genai_prices"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
