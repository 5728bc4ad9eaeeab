import asyncio
import json
import logging
from dataclasses import replace

import pytest

from bot.core.errors import ModelError
from bot.core.model import ModelRequest, Usage
from tests.standins.models import Hang, Raw, Say

ASK = ModelRequest("Be brief.", "Are exams fair?", max_tokens=100)
SCHEMA = {"type": "object", "properties": {"score": {"type": "integer", "maximum": 5}}, "required": ["score"]}

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


async def test_a_call_is_one_system_and_one_user_message(connect, provider, on_text):
    server, model = await connect(provider, "Mostly, 概ね.", server={"key": "secret-key-123"})
    reply = await model.complete(ASK, on_text)
    [sent] = server.requests
    assert (sent.system, sent.user, sent.stream) == (ASK.system, ASK.user, on_text is not None)
    assert sent.max_tokens > ASK.max_tokens
    assert (reply.text, reply.truncated) == ("Mostly, 概ね.", False)
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (6, 4)


async def test_text_is_streamed_before_the_reply_ends_and_cancelling_hangs_up(connect, provider):
    server, model = await connect(provider, "Warm.", Hang("First words"))
    await model.complete(ASK)
    pieces = asyncio.Queue()
    call = asyncio.create_task(model.complete(ASK, pieces.put_nowait))
    assert [await pieces.get(), await pieces.get()] == ["First", " words"]
    call.cancel()
    await asyncio.wait_for(server.requests[1].disconnected.wait(), 5)
    with pytest.raises(asyncio.CancelledError):
        await call


async def test_cancelling_before_any_reply_hangs_up(connect, provider, on_text):
    server, model = await connect(provider, Hang())
    call = asyncio.create_task(model.complete(ASK, on_text))
    await server.received()
    call.cancel()
    await asyncio.wait_for(server.requests[0].disconnected.wait(), 5)
    with pytest.raises(asyncio.CancelledError):
        await call


async def test_a_streams_connection_is_not_kept_for_another_call(connect, provider):
    server, model = await connect(provider)
    await model.complete(ASK, lambda piece: None)
    await model.complete(ASK)
    assert [sent.headers.getall("Connection") for sent in server.requests] == [["close"], ["keep-alive"]]


async def test_a_bug_in_the_listener_is_not_blamed_on_the_model(connect, provider):
    _, model = await connect(provider, Say("Hello there.", reasoning="Hm."))
    with pytest.raises(ZeroDivisionError):
        await model.complete(ASK, lambda piece: 1 / 0)


async def test_running_into_the_limit_is_reported(connect, provider, on_text):
    _, model = await connect(provider, Say("One. Tw", truncated=True))
    assert (await model.complete(ASK, on_text)).truncated


async def test_usage_is_estimated_when_the_server_reports_none(connect, provider, on_text):
    _, model = await connect(provider, Say("試験は公平です。", usage=False), name="m", prices={"m": (1, 2)})
    assert (await model.complete(ASK, on_text)).usage == Usage(7, 8, pytest.approx(23e-6))


@pytest.mark.parametrize(
    "say",
    [
        Say("Yes.", reasoning="Secretly no."),
        Say(("<th", "ink>Secretly no.</t", "hink>\n\nYe", "s.")),
        Say("Yes. <think>Secretly no"),
    ],
)
async def test_reasoning_is_never_speech(connect, provider, say):
    _, model = await connect(provider, say, say)
    pieces = []
    assert (await model.complete(ASK, pieces.append)).text == "".join(pieces) == "Yes."
    assert (await model.complete(ASK)).text == "Yes."


async def test_reasoning_with_only_a_closing_tag_is_never_streamed(connect):
    _, model = await connect("openai", server={"respond": lambda request: "Secretly no. </think> Yes."})
    for _ in range(3):
        pieces = []
        assert (await model.complete(ASK, pieces.append)).text == "".join(pieces) == "Yes."


async def test_only_a_model_that_thinks_keeps_its_room_for_thinking(connect):
    server, model = await connect("openai", "Plain.", Say("Deep.", reasoning="Hm."), "Plain.")
    for _ in range(3):
        await model.complete(ASK)
    assert [sent.max_tokens for sent in server.requests] == [2148, 100, 2148]


async def test_room_for_thinking_fits_beside_the_prompt(connect):
    server, model = await connect("openai", server={"context_tokens": 1000})
    with pytest.raises(ModelError, match="too_long"):
        await model.complete(replace(ASK, user="word " * 1000))
    await model.complete(replace(ASK, user="word " * 400))
    assert 100 < server.requests[1].max_tokens <= 1000 - server.requests[1].prompt_tokens


@pytest.mark.parametrize(
    "name", ["gemini-3.5-flash-lite", "gemini-3.8-flash", "gemini-4-hydrogen", "gemini-helium"]
)
async def test_gemini_thinks_little(connect, name):
    server, model = await connect("gemini", name=name)
    await model.complete(replace(ASK, temperature=0.5))
    assert "LOW" in server.requests[0].body["generationConfig"]["thinkingConfig"].values()


@pytest.mark.parametrize(
    "name", ["qwen3:8b", "gpt-5", "openai/gpt-oss-20b", "deepseek-r1", "gemma3", "mistral"]
)
async def test_well_known_names_are_asked_alike(connect, name, on_text):
    server, model = await connect("openai", "<think>Hm.</think>{}", name=name)
    reply = await model.complete(replace(ASK, temperature=0.5, schema=SCHEMA), on_text)
    [sent] = server.requests
    assert (reply.text, sent.model) == ("{}", name)
    assert sent.system.startswith(ASK.system) and sent.max_tokens and sent.schema


async def test_gemini_does_not_continue_by_itself(connect):
    candidate = {"content": {"parts": [{"text": "Part"}]}, "finishReason": "CONTINUATION"}
    server, model = await connect(
        "gemini", Raw(200, {"candidates": [candidate | {"continuationToken": "YQ=="}]})
    )
    assert (await model.complete(ASK)).truncated
    assert server.count == 1


async def test_schema_and_temperature_are_sent(connect, provider, on_text):
    server, model = await connect(provider, '{"score": 3}')
    reply = await model.complete(replace(ASK, schema=SCHEMA, temperature=0.0), on_text)
    [sent] = server.requests
    assert sent.schema["properties"] == SCHEMA["properties"]
    assert sent.body.get("generationConfig", sent.body)["temperature"] == 0
    assert json.loads(reply.text) == {"score": 3}


async def test_a_refused_schema_moves_into_the_prompt_for_good(connect):
    respond = lambda request: '```json\n{"score": 3}\n```'  # noqa: E731
    server, model = await connect("openai", server={"takes_schema": False, "respond": respond})
    for _ in range(2):
        assert (await model.complete(replace(ASK, schema=SCHEMA))).text == '{"score": 3}'
    assert [sent.schema is not None for sent in server.requests] == [True, False, False]
    assert json.dumps(SCHEMA) in server.requests[2].system


async def test_no_pool_limit_holds_calls_back(connect, provider):
    everyone = asyncio.Barrier(200)

    async def respond(request):
        await everyone.wait()
        return request.user

    _, model = await connect(provider, server={"respond": respond})
    replies = await asyncio.gather(*(model.complete(replace(ASK, user=str(n))) for n in range(200)))
    assert [reply.text for reply in replies] == [str(n) for n in range(200)]


async def test_debug_logs_hold_neither_key_nor_prompt(connect, provider, on_text, caplog):
    caplog.set_level(logging.DEBUG)
    _, model = await connect(provider)
    await model.complete(ASK, on_text)
    assert "secret-key" not in caplog.text and ASK.user not in caplog.text


async def test_a_key_in_the_environment_is_not_sent_to_another_server(connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-elsewhere")
    server, model = await connect("openai", openai_key="")
    await model.complete(ASK)
    assert "elsewhere" not in str(server.requests[0].headers)


async def test_vertex_uses_the_project_and_its_credentials(connect, monkeypatch, on_text):
    from google.oauth2.credentials import Credentials

    monkeypatch.setattr("google.auth.default", lambda **options: (Credentials("cloud-token"), "other"))
    server, model = await connect(
        "gemini", "Yes.", vertex=True, vertex_project="hall", vertex_location="asia-east1"
    )
    assert (await model.complete(ASK, on_text)).text == "Yes."
    assert server.requests[0].key == "cloud-token"
    assert "/projects/hall/locations/asia-east1/publishers/google/" in server.requests[0].path


async def test_prices_are_published_overridden_or_unknown(connect):
    _, listed = await connect("gemini")
    _, overridden = await connect("gemini", prices={"gemini:gemini-3.5-flash-lite": (0, 1)})
    _, namesake = await connect("openai", name="gpt-4o")
    assert listed.price(1000, 1000) > 0
    assert overridden.price(1000, 1000) == 0.001
    assert namesake.price(1000, 1000) is None
    assert (listed.info.context_tokens >= 128_000, namesake.info.context_tokens) == (True, 4096)


@pytest.mark.parametrize(("rates", "millionths"), [((10, 0, 1), 2 * 10 + 4 * 1), ((10, 0), 6 * 10)])
async def test_cached_input_has_the_operator_s_third_price(connect, provider, on_text, rates, millionths):
    _, model = await connect(provider, Say("Yes.", cached=4), name="m", prices={"m": rates})
    usage = (await model.complete(ASK, on_text)).usage
    assert (usage.input_tokens, usage.cost) == (6, pytest.approx(millionths / 1e6))


async def test_cached_input_has_its_published_price(connect, on_text):
    _, model = await connect("gemini", *(Say("Yes.", cached=cached) for cached in (0, 4, 6, 600)))
    none, some, whole, impossible = [(await model.complete(ASK, on_text)).usage.cost for _ in range(4)]
    assert none > some > whole == impossible > 0
