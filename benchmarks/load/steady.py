"""Many paced debates at once, measured over a window after they have all started."""

import asyncio
import math
import time
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from benchmarks.load.rig import open_rig, until
from bot.discord_ui.output import ThreadOutput
from tests.standins.hall import is_statement

MODEL_SECONDS = 2
# What each debate's member writes in the window: small talk, a point and a question.
_MESSAGES = (
    ("lol", "なるほど"),
    (
        "Oral exams would cost far more to mark, because each takes a teacher's time.",
        "口頭試験は教員の時間を使うので、採点の費用がずっと高くなると思います。",
    ),
    ("Who would pay for the pupils who have no laptop?", "端末のない生徒の費用は誰が払うのですか？"),
)


@dataclass
class Steady:
    per_second: float
    cpu_ms: float
    """User and system time in the window, all of it, over the statements posted in the window."""
    delay_p99: float
    delay_p99_gathering_aside: float
    """Without the seconds for which the bot waits, on purpose, for more of a member's messages."""
    ack_p99: float
    """From Discord sending a command to its first response arriving: every start, and every status."""
    ack_worst: float
    requests: float
    """Every request to Discord in the window, evaluations' and commands' too, over the statements."""
    calls: float
    megabytes: float
    """The highest resident size, sampled each second from the first start on."""
    rig_load: float
    """The share of a core that the stand-ins used. Near 1, they and not the subject set the figures."""


async def measure_steady(program, debates, pace, window, studying=False):
    """`studying` gives each debate a reading and members who write, and makes half of them Japanese."""
    async with (
        open_rig(debates, MODEL_SECONDS) as rig,
        rig.running(program, pace) as subject,
        asyncio.TaskGroup() as tasks,
    ):
        sizes = []
        sampling = tasks.create_task(_sample(subject, sizes))
        # A whole number of paces, so that statements come evenly.
        if studying:
            started = await _start_with_readings(rig, tasks, debates, 2 * pace)
        else:
            starts = await _evenly(tasks, debates, 2 * pace, lambda _: rig.start_debate(rounds=30))
            started = await asyncio.gather(*starts)
        await asyncio.sleep(2 * MODEL_SECONDS)
        # Opening threads so fast is more than Discord allows, and the bot's queue must drain first.
        await until(lambda: all(len(debate.posts) >= 2 for debate in started))

        def write(number):
            debate, kind = started[number % debates], (number + number // debates) % len(_MESSAGES)
            return debate.member.say(debate.thread, _MESSAGES[kind][not debate.thread.name.isascii()])

        def ask_status(number):
            debate = started[number % debates]
            return rig.command(debate.member, debate.thread, "debate status")

        begin, cpu, own_cpu = time.monotonic(), subject.cpu_seconds(), time.process_time()
        if studying:
            tasks.create_task(_evenly(tasks, len(_MESSAGES) * debates, window, write))
        await _evenly(tasks, math.ceil(window), window, ask_status)
        end, cpu, own_cpu = time.monotonic(), subject.cpu_seconds() - cpu, time.process_time() - own_cpu
        sampling.cancel()

    def within(times):
        return sum(begin <= moment < end for moment in times)

    stalled = [debate for debate in started if end - debate.posts[-1].time > pace + 10 * MODEL_SECONDS]
    assert not stalled, f"{len(stalled)} debates stalled, such as:\n{stalled[0].thread.transcript()}"
    statements = within(post.time for debate in started for post in debate.posts if is_statement(post))

    def delay_p99(gathering):
        delays = (each for debate in started for each in _delays(debate, pace, gathering))
        return _p99([delay for at, delay in delays if begin <= at < end])

    acks = [call.ack_seconds for call in rig.calls]
    return Steady(
        per_second=statements / (end - begin),
        cpu_ms=1000 * cpu / statements,
        delay_p99=delay_p99(0),
        delay_p99_gathering_aside=delay_p99(ThreadOutput.burst_seconds),
        ack_p99=_p99(acks),
        ack_worst=max(acks),
        requests=within(request.time for request in rig.discord.requests) / statements,
        calls=within(moment for debate in started for moment in debate.replied_at) / statements,
        megabytes=max(sizes),
        rig_load=own_cpu / (end - begin),
    )


async def _start_with_readings(rig, tasks, debates, seconds):
    """Files take long to read, so the model holds every debate and then lets them go evenly."""
    waiting = set()
    rig.model.hold(lambda debate: True)
    started = []
    for _ in range(0, debates, 5):
        batch = range(min(5, debates - len(started)))
        started += await asyncio.gather(*(rig.start_debate(30, with_reading=True) for _ in batch))
    waiting.update(map(id, started))

    async def release(number):
        waiting.remove(id(started[number]))
        rig.model.hold(lambda debate: id(debate) in waiting)

    await _evenly(tasks, debates, seconds, release)
    return started


def _delays(debate, pace, gathering=0):
    """For each statement after the two openings: when it was posted, and how long it took, pace aside.

    A step is ready once the post before it stands, or `gathering` seconds after a member's message that made
    it be written afresh. Of the time from then to the statement's own post, only the stretch between the
    model's last reply and the end of the pace is left out.
    """
    heard = [m.time for m in debate.thread.messages if not m.from_bot and m.content not in _MESSAGES[0]]
    for before, post in pairwise(debate.posts[1:]):
        if is_statement(post):
            written = debate.replied_at[bisect_right(debate.replied_at, post.time) - 1]
            due, asked = before.time + (pace if is_statement(before) else 0), written - MODEL_SECONDS
            ready = max([before.time, *(min(at + gathering, asked) for at in heard if at < asked)])
            yield post.time, post.time - ready - max(0, due - written)


async def _evenly(tasks, count, seconds, action):
    """On a fixed schedule, whether or not the earlier ones have been answered."""
    begin, begun = time.monotonic(), []
    for number in range(count):
        begun.append(tasks.create_task(action(number)))
        await asyncio.sleep(begin + (number + 1) * seconds / count - time.monotonic())
    return begun


async def _sample(subject, sizes):
    while True:
        sizes.append(await asyncio.to_thread(subject.megabytes))
        await asyncio.sleep(1)


def _p99(values):
    return sorted(values)[math.ceil(0.99 * len(values)) - 1]
