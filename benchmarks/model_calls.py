"""The CPU and memory that the model adapter spends on a plain statement, against the loopback models.

Run `python -m benchmarks.model_calls`. Each client has a process of its own, so only its costs count.
"""

import asyncio
import sys
import time
from pathlib import Path

import aiohttp
import psutil

from bot.adapters.models import ModelAccess, open_model
from bot.core.model import ModelRequest

REQUEST = ModelRequest("Argue for the motion. " * 160, "An earlier statement. " * 160, 400)
REPLY = "Exams reward what is easy to mark, not learning. " * 9
MODELS = {"openai": "openai:scripted", "gemini": "gemini:gemini-3.5-flash-lite"}


async def milliseconds(call, times):
    await call()
    started = time.process_time()
    for _ in range(times):
        await call()
    return f"{(time.process_time() - started) / times * 1000:.2f} ms"


async def measure_bare(url):
    messages = [{"role": "system", "content": REQUEST.system}, {"role": "user", "content": REQUEST.user}]
    async with aiohttp.ClientSession() as http:

        async def call():
            async with http.post(f"{url}/chat/completions", json={"model": "m", "messages": messages}) as got:
                await got.json()

        print("bare aiohttp: whole", await milliseconds(call, 300))


async def measure(client, url):
    memory, started = psutil.Process().memory_info().rss, time.process_time()
    access = ModelAccess(cache=Path(), gemini_key="k", gemini_base_url=url, openai_base_url=url)
    model = open_model(MODELS[client], access)
    await model.complete(REQUEST)
    first = time.process_time() - started
    whole = await milliseconds(lambda: model.complete(REQUEST), 300)
    streamed = await milliseconds(lambda: model.complete(REQUEST, lambda piece: None), 30)
    added = (psutil.Process().memory_info().rss - memory) / 1e6
    print(f"{client}: whole {whole}, streamed {streamed}, first call {first:.2f} s, memory {added:.0f} MB")
    await model.close()


async def main():
    from tests.standins.models import LoopbackGemini, LoopbackOpenAI

    for client in ("bare", *MODELS):
        kind = LoopbackGemini if client == "gemini" else LoopbackOpenAI
        async with kind(lambda request: REPLY, record=False) as server:
            command = (sys.executable, "-m", "benchmarks.model_calls", client, server.url)
            await (await asyncio.create_subprocess_exec(*command)).wait()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["bare", url]:
            asyncio.run(measure_bare(url))
        case [client, url]:
            asyncio.run(measure(client, url))
        case _:
            asyncio.run(main())
