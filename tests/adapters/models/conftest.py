from contextlib import AsyncExitStack

import pytest

from bot.adapters.models import ModelAccess, open_model
from tests.standins.models import LoopbackGemini, LoopbackOpenAI

DEFAULT_NAMES = {"gemini": "gemini-3.5-flash-lite", "openai": "some-model"}


@pytest.fixture
async def connect(tmp_path):
    """Starts a stand-in, and gives it with a prepared model that points at it."""
    async with AsyncExitStack() as stack:

        async def connect(provider, *script, name=None, server=None, kind=None, **access):
            kind = kind or (LoopbackGemini if provider == "gemini" else LoopbackOpenAI)
            standin = await stack.enter_async_context(kind(script=script, **server or {}))
            access = {f"{provider}_base_url": standin.url, f"{provider}_key": "secret-key-123"} | access
            name = f"{provider}:{name or DEFAULT_NAMES[provider]}"
            model = open_model(name, ModelAccess(cache=tmp_path, **access))
            stack.push_async_callback(model.close)
            await model.prepare()
            return standin, model

        yield connect


@pytest.fixture(params=["gemini", "openai"])
def provider(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def on_text(request):
    return (lambda piece: None) if request.param else None
