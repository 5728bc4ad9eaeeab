import json

import pytest

from bot.core.errors import Fault, ModelError
from bot.core.model import Grounding, ModelRequest
from bot.views.strings import explain
from tests.standins.models import Grounded, Raw, Refuse
from tests.standins.models.gemini import error

GROUNDED = ModelRequest("s", "u", 100, grounded=True)
PLAIN = ModelRequest("s", "u", 100)
LINKS = (("example.org", "https://example.org/a"), ("例.jp", "https://example.jp/b"))


async def failure(model, request, on_text=None):
    with pytest.raises(ModelError) as caught:
        await model.complete(request, on_text)
    return caught.value


async def test_the_text_is_unaltered_and_comes_with_links_and_queries(connect, on_text):
    text = "成績は **4.5%** 上がった [1].\n\n* A <think> tag, and https://example.org."
    links = (*LINKS, LINKS[0], ("bad", "javascript:x"))
    standin, model = await connect("gemini", Grounded(text, links, ("b", "a", "b", " ")))
    reply = await model.complete(GROUNDED, on_text)
    assert (reply.text, reply.grounding) == (text, Grounding(LINKS, ("b", "a")))
    assert [request.body["tools"] for request in standin.requests] == [[{"googleSearch": {}}]]
    assert "toolConfig" not in standin.requests[0].body


@pytest.mark.parametrize(
    ("name", "prices"),
    [
        ("gemini-3.5-flash-lite", {}),
        ("gemini-3.5-flash-lite", {"gemini-3.5-flash-lite": (1, 2)}),
        ("gemini-helium", {"gemini-helium": (1, 2)}),
    ],
)
async def test_each_query_is_charged(connect, on_text, name, prices):
    _, model = await connect("gemini", Grounded("Yes.", LINKS, ("a", "b", "c")), name=name, prices=prices)
    usage = (await model.complete(GROUNDED, on_text)).usage
    assert usage.cost == pytest.approx(model.price(usage.input_tokens, usage.output_tokens) + 3 * 0.014)


async def test_an_empty_reply_still_costs_its_searches(connect, on_text):
    _, model = await connect("gemini", Grounded(" ", LINKS, ("a",)))
    assert (await failure(model, GROUNDED, on_text)).usage.cost > 0.014


async def test_a_model_that_does_not_search_has_no_grounding_and_no_fee(connect, on_text):
    _, model = await connect("gemini", "I know this.")
    reply = await model.complete(GROUNDED, on_text)
    assert reply.grounding is None
    assert reply.usage.cost == model.price(reply.usage.input_tokens, reply.usage.output_tokens)


async def test_only_gemini_grounds_and_only_when_asked(connect, provider):
    standin, model = await connect(provider)
    await model.complete(PLAIN)
    await model.complete(GROUNDED)
    assert model.info.grounds == (provider == "gemini")
    assert ["tools" in request.body for request in standin.requests] == [False, provider == "gemini"]


@pytest.mark.parametrize(
    "refusal", [Refuse("cannot_ground"), error(400, "INVALID_ARGUMENT", "Search Grounding is not supported.")]
)
async def test_a_key_that_cannot_ground_is_told_so(connect, on_text, refusal):
    _, model = await connect("gemini", refusal)
    refused = await failure(model, GROUNDED, on_text)
    assert (refused.fault, refused.key) == (Fault.REJECTED, "models.cannot_ground")
    assert all("MOOTHALL_SEARCH" in explain(language, refused) for language in ("en", "ja"))


@pytest.mark.parametrize(
    ("refusal", "request_", "vertex", "key"),
    [
        ("minute_quota", GROUNDED, False, "models.minute_quota"),
        ("day_quota", GROUNDED, False, "models.day_quota"),
        ("cannot_ground", PLAIN, False, "models.minute_quota"),
        ("cannot_ground", GROUNDED, True, "models.minute_quota"),
    ],
)
async def test_other_quota_errors_keep_their_meaning(connect, refusal, request_, vertex, key):
    _, model = await connect("gemini", Refuse(refusal), vertex=vertex)
    assert (await failure(model, request_)).key == key


@pytest.mark.parametrize(
    ("suffix", "titles", "query"),
    [
        ("", ["accuweather.com", "Weather information for locality: London"], "current weather in London"),
        ("-empty-grounding-chunks", [], "current weather London"),
    ],
)
async def test_recorded_replies(connect, shared_data, on_text, suffix, titles, query):
    body = json.loads(
        (shared_data / f"gemini/unary-success-google-search-grounding{suffix}.json").read_bytes()
    )
    raw = Raw(200, f"data: {json.dumps(body)}\n\n", "text/event-stream") if on_text else Raw(200, body)
    _, model = await connect("gemini", raw)
    reply = await model.complete(GROUNDED, on_text)
    assert reply.text == body["candidates"][0]["content"]["parts"][0]["text"].strip()
    assert [title for title, _ in reply.grounding.links] == titles
    assert reply.grounding.queries == (query,)
    assert 0.014 < reply.usage.cost < 0.015
