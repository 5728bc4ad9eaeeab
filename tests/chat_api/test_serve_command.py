import asyncio
import contextlib
import os
import re
import sys
from pathlib import Path

import openai
import pytest

from tests.standins.endpoint import TOPIC
from tests.standins.models.script import Hang

ROOT = Path(__file__).parents[2]


@contextlib.asynccontextmanager
async def served(endpoint, *arguments):
    path = {"PYTHONPATH": os.pathsep.join((str(ROOT), os.environ["PYTHONPATH"])), "LC_ALL": "C.UTF-8"}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot", "serve", *arguments),
        env=os.environ | endpoint.environment | path,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        yield process, (await process.stderr.readline()).decode()
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def test_after_a_kill_nothing_is_spent_until_the_chat_goes_on(endpoint, model):
    chat = endpoint.chat()
    model.queue("Slow ferries ruin island trade.", Hang())
    async with served(endpoint, "--port", "0") as (process, announcement):
        url = re.search(r"http://127\.0\.0\.1:\d+/v1", announcement)[0]
        endpoint.client = endpoint.client.with_options(base_url=url)
        asking = asyncio.create_task(chat.say(TOPIC, stream=True))
        await model.received(2)
        process.kill()
        with pytest.raises(openai.APIError):
            await asking
    await endpoint.start()
    await chat.up_to(2).say("Order: Be brief.")
    assert model.count == 2
    await chat.say(".")
    state = (await endpoint.states())[0]
    assert (state.statements[0].text, state.rounds_done, state.orders) == (
        "Slow ferries ruin island trade.",
        1,
        [],
    )
    assert model.count == 4
