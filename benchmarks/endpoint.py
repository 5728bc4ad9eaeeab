"""The endpoint's first-sentence latency, and whether chats stay apart: `python -m benchmarks.endpoint`.

`moothall serve` runs in its own process; the scripted model and the `openai` client share this one's clock.
"""

import argparse
import asyncio
import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import openai

from benchmarks.load.model import Speaker
from tests.standins.endpoint import TOPIC, Chat, assistant, user
from tests.standins.models import LoopbackOpenAI
from tests.standins.models.script import Say

WORD_SECONDS = 0.02
TARGET_MS = 100
_WARD = re.compile(r"ward(\d+)x")


class TimedModel(LoopbackOpenAI):
    """Notes when each reply's first sentence was sent, and which chats' words each prompt held."""

    def __init__(self):
        super().__init__(self._speak, record=False)
        self.sent_at, self.wards = {}, {}
        self.is_identical = False
        self._speaker = Speaker()
        self._replies = {}

    def _speak(self, request):
        prompt, text = request.system + request.user, self._speaker.statement()
        if self.is_identical:
            text = self._replies.setdefault(prompt, text)
        self.wards[text] = set(_WARD.findall(prompt))
        return Say(text, gap=WORD_SECONDS)

    def events(self, say, request):
        for event in super().events(say, request):
            choices = event["choices"] if isinstance(event, dict) else ()
            if choices and (choices[0]["delta"].get("content") or "").endswith("."):
                self.sent_at.setdefault(say.text.partition(".")[0] + ".", time.monotonic())
            yield event


@asynccontextmanager
async def served(model):
    with tempfile.TemporaryDirectory() as home:
        settings = {"MOOTHALL_HOME": home, "MOOTHALL_MODEL": "openai:scripted", "OPENAI_BASE_URL": model.url}
        settings |= {"MOOTHALL_SEARCH": "none", "PYTHONPATH": str(Path(__file__).parents[1])}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "bot", "serve", "--port", "0"),
            env={name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ} | settings,
            cwd=home,
            stderr=asyncio.subprocess.PIPE,
        )
        try:
            url = re.search(r"http://\S+/v1", (await process.stderr.readline()).decode())[0]
            async with openai.AsyncOpenAI(base_url=url, api_key="none") as client:
                yield SimpleNamespace(client=client)
        finally:
            process.terminate()
            await process.communicate()


async def timed(chat, model, line):
    """Milliseconds from the model's sending its first full stop to the client's having that sentence."""
    chat.messages.append(user(line))
    text, delay = "", None
    async for chunk in await chat.send(stream=True):
        piece = chunk.choices[0].delta.content or ""
        text += piece
        if delay is None and piece in model.sent_at:
            delay = (time.monotonic() - model.sent_at[piece]) * 1000
    chat.messages.append(assistant(text))
    return delay


def stayed_apart(number, chat, model):
    """Every statement after its comment came from a prompt with this chat's words, and no other's."""
    later = "".join(message["content"] for message in chat.messages[3::2])
    wards = [wards for text, wards in model.wards.items() if text in later]
    is_own = len(wards) == 6 and wards[0] == {str(number)} and all(each <= {str(number)} for each in wards)
    return is_own and "Round 3 is done" in later


def row(case, delays):
    worst, met = max(delays), "yes" if max(delays) <= TARGET_MS else "**no**"
    print(
        f"| {case} | {len(delays)} | {statistics.median(delays):.0f} ms | {worst:.0f} ms | {met} |",
        flush=True,
    )


async def main(count):
    print(f"| First sentence | Replies | Median | Worst | Within {TARGET_MS} ms |\n|---|---|---|---|---|")
    async with TimedModel() as model, served(model) as endpoint:
        row("A process's first reply", [await timed(Chat(endpoint), model, TOPIC)])
        row("One chat", [await timed(Chat(endpoint), model, TOPIC) for _ in range(5)])
        model.is_identical = True
        chats = [Chat(endpoint) for _ in range(count)]
        await asyncio.gather(*(chat.say(TOPIC, stream=True) for chat in chats))
        model.is_identical = False
        delays = await asyncio.gather(*(timed(c, model, f"Think of ward{n}x.") for n, c in enumerate(chats)))
        delays += await asyncio.gather(*(timed(chat, model, ".") for chat in chats))
        row(f"{count} chats at once", delays)
        apart = sum(stayed_apart(number, chat, model) for number, chat in enumerate(chats))
        print(f"\n{apart} of {count} chats stayed apart, after the same first message and the same reply.")
        return apart != count


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=50)
    sys.exit(asyncio.run(main(parser.parse_args().chats)))
