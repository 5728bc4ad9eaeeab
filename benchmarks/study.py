"""The bot among members, in the loopback Discord.

python -m benchmarks.study flood|crowd|book|course [DATA_FOLDER]

flood   30 members write 300 messages in five minutes, at the usual pace. It takes about eight minutes.
crowd   Ten debates share one channel under Discord's rate limits, at no pace. It takes four minutes.
book    What an answer costs with a reference of 300 pages, and how long another server waits meanwhile.
course  What it costs to find the passages for a question among 5,000 pages.
"""

import asyncio
import json
import random
import statistics
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
import pytest

from benchmarks.chat import FOLDER
from bot.cli.serving import tune_for_serving
from bot.core.discussion import Place
from bot.core.events import Statement
from bot.core.sources import Document, Source
from bot.engine.service import Service
from bot.engine.source_index import SourceIndex
from bot.features.course.service import Courses
from bot.features.debate.events import LeftOver
from tests.standins.bot_process import BotProcess, hall_without_bot
from tests.standins.crowd import crowd_one_channel
from tests.standins.discord.rate_limits import RateLimits
from tests.standins.hall import is_rest, is_statement, open_hall

PAGE = 3000


def pages_of(data, count, language, seed=0):
    """Pages of news sentences in a random order."""
    lines = (data / "translations/ntrex.jsonl").read_text("utf-8").splitlines()
    sentences, chance = [json.loads(line)[language] for line in lines], random.Random(seed)
    per_page = PAGE * len(sentences) // len(" ".join(sentences)) // (2 if language == "ja" else 1)
    return "\f".join(" ".join(chance.sample(sentences, per_page)) for _ in range(count)), sentences


@asynccontextmanager
async def running_hall(**settings):
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOOTHALL_HOME", home)
        async with open_hall(patch) as hall:
            patch.setattr("bot.discord_ui.output.ThreadOutput.burst_seconds", 2.0)
            hall.environment |= settings
            hall.environment = {name: value for name, value in hall.environment.items() if value}
            await hall.start_bot()
            yield hall


async def flood():
    rows = [json.loads(line) for line in (FOLDER / "tuning.jsonl").read_text("utf-8").splitlines()]
    chance = random.Random(0)
    rows = chance.sample([row for row in rows if row["language"] == "en"], 300)
    async with running_hall(MOOTHALL_PACE="") as hall:
        # Ninety words, which is the usual length and nearly the slowest pace.
        statement = hall.debater.statement
        hall.debater.statement = lambda japanese=False: " ".join(statement() for _ in range(4))
        members = [hall.guild.add_member(f"Member{n}") for n in range(30)]
        thread = await hall.debate(rounds=3)
        await thread.wait_for(is_statement)
        for row in rows:
            others = [each for each in thread.messages if each.author in members]
            targets = {"agent": list(filter(is_statement, thread.messages)), "member": others, "none": []}
            reply_to = chance.choice(targets[row["reply_to"]][-3:] or [None])
            await chance.choice(members).say(thread, row["text"], reply_to=reply_to)
            await asyncio.sleep(1)
        while (state := await hall.state(thread)).pending:
            await asyncio.sleep(2)
    answered = {seq: r.at for r in state.records if isinstance(r.event, Statement) for seq in r.event.answers}
    points = {seq: point for seq, point in state.contributions.items() if point.intent == "point"}
    waits = [answered[seq] - state.record(seq).at for seq, point in points.items() if point.addressee]
    listed = sum(len(r.event.points) for r in state.records if isinstance(r.event, LeftOver))
    print(
        f"Questions: {len(waits)}; median wait {statistics.median(waits):.0f} s, longest {max(waits):.0f} s"
    )
    print(f"Points to the room: {len(points) - len(waits)}; listed as not taken up: {listed}")
    print("Turns and answers, in order:", "".join("T" if s.round else "a" for s in state.statements))


async def crowd():
    async with running_hall(MOOTHALL_CAPS="off") as hall:
        hall.discord.rate_limits = RateLimits()
        print(await crowd_one_channel(hall, rounds=3, patience=600))


async def book(data):
    text, sentences = pages_of(data, 300, "en")
    async with hall_without_bot() as hall:
        hall.environment["MOOTHALL_CAPS"] = "off"
        other = hall.discord.add_guild("Other")
        channel, stranger, waits = other.add_channel(), other.add_member("Sora"), []

        async def keep_asking():
            while True:
                started = time.monotonic()
                await (await stranger.command(channel, "moothall help")).acknowledged()
                waits.append(time.monotonic() - started)
                await asyncio.sleep(0.1)

        with tempfile.TemporaryDirectory() as home:
            async with BotProcess(hall.discord, hall.environment, Path(home)) as bot:
                await bot.start()
                asking = asyncio.create_task(keep_asking())
                thread = await hall.debate(rounds=1, file=("book.txt", text.encode()))
                await thread.wait_for(is_rest, 60)
                calls = [
                    await hall.ren.command(thread, "debate check", quote=each[:60]) for each in sentences[:30]
                ]
                await asyncio.gather(*(call.reply(timeout=60) for call in calls))
                asking.cancel()
                process, costs = psutil.Process(bot.pid), []
                for sentence in sentences[100:112]:
                    before = sum(process.cpu_times()[:2])
                    await hall.answered(hall.ren, thread, f"Promoter, why is it that {sentence}")
                    await asyncio.sleep(0.3)
                    costs.append(sum(process.cpu_times()[:2]) - before)
    print(f"An answer at rest: {1000 * statistics.mean(costs):.0f} ms of CPU on average, over {len(costs)}")
    print(f"Another server's {len(waits)} commands were acknowledged within {max(waits):.2f} s")


async def course(data):
    async with running_hall() as hall:
        courses = Service(hall.deps, None).of(Courses)
        tune_for_serving()
        for language in ("en", "ja"):
            place, costs = Place("discord", "1", language), []
            for number in range(100):
                text, sentences = pages_of(data, 50, language, seed=number)
                await courses.add(place, Document(f"Reading {number}", text), "1")
            for sentence in sentences[:20]:
                before = time.process_time()
                sources = [Source.of(each) for each in await courses.excerpts(place, sentence, None)]
                library = await SourceIndex().library(sources)
                assert library.excerpts(library.numbers, sentence, 8000)
                costs.append(1000 * (time.process_time() - before))
            print(f"{language}: median {statistics.median(costs):.0f} ms of CPU, at most {max(costs):.0f} ms")


if __name__ == "__main__":
    part = {"flood": flood, "crowd": crowd, "book": book, "course": course}[sys.argv[1]]
    asyncio.run(part(*map(Path, sys.argv[2:])))
