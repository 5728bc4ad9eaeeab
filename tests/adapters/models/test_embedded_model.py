import asyncio
import json
import re
import sys
from dataclasses import replace

import aiohttp
import pytest

from bot.adapters.models import ModelAccess, open_model
from bot.core.errors import Fault, ModelError
from bot.core.model import Guide, ModelRequest
from tests.standins.models.download import small_model_path

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(900)]

ASK = ModelRequest("Answer briefly.", "What is the capital of France?", max_tokens=12, temperature=0)
# The grammar cannot be satisfied within the limit, so this writes for minutes unless it is stopped.
ENDLESS = replace(
    ASK, max_tokens=3500, schema={"type": "array", "items": {"type": "integer"}, "minItems": 1900}
)


@pytest.fixture(scope="module")
def gguf_path():
    return small_model_path()


@pytest.fixture
async def model(gguf_path, tmp_path):
    model = open_model(f"local:{gguf_path}", ModelAccess(cache=tmp_path))
    yield model
    await model.close()


async def test_it_answers_quietly(capfd, model, gguf_path):
    pieces = []
    reply = await model.complete(ASK, pieces.append)
    assert "Paris" in reply.text and "".join(pieces) == reply.text
    assert reply.usage.input_tokens > 10 and reply.usage.cost == 0
    info = model.info
    assert (info.name, info.small, info.english_only, info.slots) == (
        f"local:{gguf_path.name}",
        True,
        True,
        1,
    )
    await model.close()
    assert capfd.readouterr() == ("", "")


async def test_guides_and_schemas_are_obeyed(model):
    numbers = replace(ASK, user="List the years of the world wars.", max_tokens=30)
    for prefill in ("", "The years were", "The years were ", "Well,", "Mika asks about 1914."):
        pieces = []
        reply = await model.complete(replace(numbers, guide=Guide(prefill, sentences=1)), pieces.append)
        assert "".join(pieces) == reply.text and reply.text.startswith(prefill)
        assert re.fullmatch(
            r"[^\d:\n.?!]+" + ("" if reply.truncated else "[.?!]"), reply.text[len(prefill) :]
        )
        assert not re.search(r"(?<![^\W\d])['’]", reply.text)

    asked = await model.complete(
        replace(ASK, max_tokens=60, guide=Guide("Is it", sentences=1, question=True))
    )
    assert asked.text.endswith("?")

    cities = ('"Rome"', "Paris", "東京")
    for prefill in ("", "The capital is"):
        assert (await model.complete(replace(ASK, guide=Guide(prefill, choices=cities)))).text == "Paris"

    schema = {"type": "object", "properties": {"n": {"enum": [1, 2]}}, "required": ["n"]}
    reply = await model.complete(replace(ASK, max_tokens=30, schema=schema | {"additionalProperties": False}))
    assert json.loads(reply.text)["n"] in (1, 2)


async def test_a_guided_sentence_may_use_the_motion_s_own_number(model):
    system, lead = "You believe that the voting age should be 16.", "The voting age should be"
    request = ModelRequest(system, "What should the voting age be?", 30, 0, guide=Guide(lead, sentences=1))
    assert re.findall(r"\d+", (await model.complete(request)).text) == ["16"]


async def test_cancelling_frees_the_only_slot(model):
    writing = asyncio.Event()
    call = asyncio.create_task(model.complete(ENDLESS, lambda piece: writing.set()))
    await asyncio.wait_for(writing.wait(), 60)
    call.cancel()
    await asyncio.wait([call], timeout=1)
    assert call.cancelled()
    assert "Paris" in (await asyncio.wait_for(model.complete(ASK), 30)).text


@pytest.mark.parametrize("guide", [None, Guide("It is", sentences=1)], ids=["chat", "guided"])
async def test_a_long_prompt_shows_progress_and_outlasts_another_call(model, monkeypatch, guide):
    monkeypatch.setattr("bot.adapters.models.embedded.client._WORTH_TELLING_SECONDS", 0)
    long, shares = replace(ASK, system="The library opens at nine. " * 100, guide=guide), []
    pieces = []
    reply = await model.complete(long, pieces.append, lambda share, seconds: shares.append(share))
    assert "".join(pieces) == reply.text
    assert 2 <= len(shares) <= 4 and shares == sorted(shares) and 0 < shares[0] < shares[-1] < 1

    shares.clear()
    await model.complete(ASK)
    await model.complete(replace(long, user="When?"), None, lambda share, seconds: shares.append(share))
    assert shares == []


async def test_overflow_tells_the_window(model):
    with pytest.raises(ModelError) as caught:
        await model.complete(replace(ASK, user="word " * 5000))
    assert (caught.value.fault, caught.value.context_tokens) == (Fault.TOO_LONG, 4096)


async def test_a_crash_cuts_one_reply_and_the_next_call_recovers(model):
    await model.prepare()
    crash = [model._process.kill]
    with pytest.raises(ModelError) as caught:
        await model.complete(ENDLESS, lambda piece: crash and crash.pop()())
    assert caught.value.fault == Fault.CUT
    assert "Paris" in (await model.complete(ASK)).text


async def test_the_listener_needs_its_key_and_dies_with_a_killed_parent(gguf_path):
    program = """
import asyncio, pathlib, sys
from bot.adapters.models import ModelAccess, open_model
async def main():
    model = open_model("local:" + sys.argv[1], ModelAccess(cache=pathlib.Path()))
    await model.prepare()
    print(model._client._session._base_url.origin(), flush=True)
    await asyncio.sleep(120)
asyncio.run(main())
"""
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", program, gguf_path, stdout=-1)
    async with aiohttp.ClientSession() as session:
        try:
            address = (await parent.stdout.readline()).decode().strip()
            async with session.post(f"{address}/v1/completions", json={"prompt": "Hi"}) as response:
                assert (response.url.host, response.status) == ("127.0.0.1", 401)
        finally:
            parent.kill()
            await parent.wait()
        with pytest.raises(aiohttp.ClientError):
            for _ in range(100):
                async with session.get(f"{address}/health"):
                    await asyncio.sleep(0.1)
