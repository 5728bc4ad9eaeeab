import asyncio
import json

import aiohttp
import openai
import pytest

from bot.chat_api.request import MAX_BYTES
from bot.chat_api.routes import require_key_off_loopback
from bot.core.errors import SetupError
from tests.standins.endpoint import TOPIC, assistant, user
from tests.standins.models.script import Hang, Refuse


async def post(endpoint, body, path="/chat/completions", **headers):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    async with aiohttp.request("POST", endpoint.url + path, data=data, headers=headers) as response:
        error = (await response.json())["error"]
    assert error.keys() == {"message", "type", "param", "code"}
    return response.status, error["code"]


@pytest.mark.filterwarnings("ignore:Sending a large body")
async def test_bad_requests_get_errors_in_openai_s_shape(endpoint, model):
    good = {"model": "panel", "messages": [user(TOPIC)]}
    for body in (b"{", b"[]", b"\xff", b"[" * 100_000):
        assert await post(endpoint, body) == (400, "not_json")
    for change in ({"messages": []}, {"messages": [user(5)]}, {"model": None}, {"n": 2}, {"stream": "x"}):
        assert await post(endpoint, good | change) == (400, "bad_field")
    for messages in ([user(" ")], [assistant("Hello.")], [user(TOPIC), assistant("Yes."), user([])]):
        assert await post(endpoint, good | {"messages": messages}) == (400, "no_text")
    assert await post(endpoint, good | {"model": "../panel"}) == (404, "model_not_found")
    assert await post(endpoint, good, "/embeddings") == (404, "no_route")
    assert await post(endpoint, good, "/models") == (405, "wrong_method")
    assert await post(endpoint, b" " * (MAX_BYTES + 1)) == (413, "too_large")
    assert (model.count, await endpoint.states()) == (0, [])


async def test_without_a_key_web_pages_are_refused(endpoint):
    for headers in ({"Origin": "http://page.test"}, {"Origin": "null"}, {"Host": "localhost.page.test:80"}):
        assert await post(endpoint, {}, **headers) == (403, "browser")
    for host in ("localhost:8765", "[::1]:8765", "[::1]"):
        assert await post(endpoint, {}, Host=host) == (400, "bad_field")


async def test_a_key_that_is_set_is_demanded(endpoint):
    await endpoint.start(MOOTHALL_API_KEY="open-sesame")
    for offered in ("", "Bearer", "Bearer open-sesam", "Basic open-sesame", "Bearer ひらけごま"):
        assert await post(endpoint, {}, Authorization=offered) == (401, "invalid_api_key")
    assert await post(endpoint, {}, Authorization="bearer open-sesame", Host="hall.test") == (
        400,
        "bad_field",
    )
    with pytest.raises(openai.AuthenticationError):
        await endpoint.client.with_options(api_key="wrong").models.list()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "hall.test"])
def test_off_loopback_a_key_is_required(host):
    require_key_off_loopback(host, "key")
    with pytest.raises(SetupError, match="needs_key"):
        require_key_off_loopback(host, "")


@pytest.mark.parametrize(("fault", "status"), [("day_quota", 429), ("bad_key", 502)])
async def test_a_model_s_fault_has_a_status_and_is_not_tried_again(endpoint, model, fault, status):
    model.queue(Refuse(fault), Refuse(fault))
    for stream in (False, True):
        with pytest.raises(openai.APIStatusError) as refusal:
            await endpoint.chat().say(TOPIC, stream)
        assert refusal.value.status_code == status
    assert model.count == 2


@pytest.mark.parametrize("stream", [False, True])
async def test_a_fault_in_mid_reply_keeps_what_was_said_and_the_chat_goes_on(endpoint, model, stream):
    chat = endpoint.chat()
    model.queue("Slow ferries ruin island trade.", Refuse("day_quota"))
    if stream:
        with pytest.raises(openai.APIError, match="daily quota"):
            await chat.say(TOPIC, stream)
    else:
        answer = await chat.say(TOPIC)
        assert answer.finish_reason == "length" and "daily quota" in answer.text
    assert "Slow ferries ruin island trade." in chat.messages[-1]["content"]
    await chat.say("Think of orchards.")
    [state] = await endpoint.states()
    assert (len(state.statements), state.pending, state.status) == (3, {}, "resting")


async def test_a_refused_line_does_not_spoil_the_chat(endpoint):
    chat = endpoint.chat()
    await chat.say(TOPIC)
    with pytest.raises(openai.BadRequestError, match="Choose from 1"):
        await chat.say("0")
    await chat.say(".")
    [state] = await endpoint.states()
    assert (state.rounds_done, state.sources) == (2, [])


async def test_leaving_a_stream_cancels_the_call_and_the_part_received_is_enough_to_go_on(endpoint, model):
    chat = endpoint.chat()
    await chat.say(TOPIC)
    model.queue(Hang("Slow ferries ruin island trade."))
    chat.messages.append(user("."))
    received = ""
    async with await chat.send(stream=True) as chunks:
        async for chunk in chunks:
            if "Slow ferries ruin island trade." in (received := received + chunk.choices[0].delta.content):
                break
    await model.requests[-1].disconnected.wait()
    chat.messages.append(assistant(received))
    await chat.say(".")
    state = (await endpoint.states())[0]
    assert (state.rounds_done, state.sources, model.count) == (2, [], 7)


async def test_leaving_a_plain_request_cancels_the_call(endpoint, model):
    model.queue(Hang())
    asking = asyncio.create_task(endpoint.chat().say(TOPIC))
    await model.received()
    asking.cancel()
    await model.requests[0].disconnected.wait()
    await endpoint.start()
    assert ([state.status for state in await endpoint.states()], model.count) == (["paused"], 1)


async def test_a_slow_model_s_stream_is_kept_alive(endpoint, model, monkeypatch):
    monkeypatch.setattr("bot.chat_api.completions.KEEP_ALIVE_SECONDS", 0.01)
    model.queue(Hang())
    body = {"model": "ai-debate", "messages": [user(TOPIC)], "stream": True}
    async with aiohttp.request("POST", f"{endpoint.url}/chat/completions", json=body) as response:
        assert response.content_type == "text/event-stream"
        assert await response.content.readuntil(b"\n: keep-alive\n")


async def test_a_shutdown_tells_the_waiting_client_and_pauses_its_debate(endpoint, model):
    model.queue(Hang())
    asking = asyncio.create_task(post(endpoint, {"model": "ai-debate", "messages": [user(TOPIC)]}))
    await model.received()
    await endpoint.start()
    assert await asking == (503, "left")
    assert ([state.status for state in await endpoint.states()], model.count) == (["paused"], 1)
