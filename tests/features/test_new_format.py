"""A format that is only listed in `bot/app.py` works everywhere."""

import asyncio
import json

import pytest

from bot import app
from tests.cli.conftest import moothall, serve  # noqa: F401
from tests.standins.endpoint import Endpoint
from tests.standins.hall import has, open_hall
from tests.standins.models import LoopbackOpenAI
from tests.standins.models.script import Hang

SECRET = "my grandmother keeps forty bees in her kitchen drawer"


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setattr(app, "FEATURES", (*app.FEATURES, "tests.features.riddles"))


def riddle(request):
    return f"What is like {request.user}?"


async def test_in_discord_it_runs_resumes_and_is_exported_and_erased(monkeypatch):
    async with open_hall(monkeypatch) as hall:
        hall.model.respond = riddle
        await hall.start_bot()
        await hall.ask(hall.mika, hall.channel, "riddles", topic="rivers")
        thread = await hall.channel.next_thread()
        assert (await thread.wait_for(has("What is like rivers?"))).author_name == "Riddler"

        hall.model.queue(Hang())
        message = await hall.ren.say(thread, SECRET)
        await hall.model.received(2)
        await hall.stop_bot()
        await hall.start_bot()
        answer = await thread.wait_for(has(f"What is like {SECRET}?"))

        export = await (await hall.mika.command(thread, "debate export")).reply()
        assert f"What is like {SECRET}?" in export.attachments[0].data.decode()

        await message.delete()
        async with asyncio.timeout(20):
            while "bees" in answer.text:
                await asyncio.sleep(0.02)
        assert not hall.on_disk("forty bees")


def test_in_the_terminal_it_runs_resumes_and_is_exported(moothall, serve, monkeypatch):  # noqa: F811
    monkeypatch.setenv("MOOTHALL_MODEL", "openai:scripted")
    monkeypatch.setenv("OPENAI_BASE_URL", serve(LoopbackOpenAI(riddle)).url)
    assert "What is like rivers?" in moothall("riddles", "rivers").out
    [stored] = moothall("history", "--json").lines()
    assert moothall("resume", stored["discussion"], "--rounds", 1).out.count("What is like rivers?") == 2
    exported = json.loads(moothall("export", stored["discussion"], "--format", "json").out)
    assert exported["format"] == "riddles" and "What is like rivers?" in json.dumps(exported)


async def test_on_the_endpoint_it_is_a_model():
    async with LoopbackOpenAI(riddle) as model:
        endpoint = Endpoint(model)
        await endpoint.start()
        try:
            chat = endpoint.chat("riddles")
            assert "What is like rivers?" in (await chat.say("rivers")).text
            assert "What is like clouds?" in (await chat.say("clouds")).text
            assert len(await endpoint.states()) == 1
        finally:
            await endpoint.stop()
