"""Ten debates in one channel, under Discord's rate limits. Shared by a test and a benchmark."""

import asyncio
from dataclasses import dataclass

from tests.standins.audit import audit, is_rest
from tests.standins.hall import is_statement

DEBATES = 10


@dataclass(frozen=True)
class Crowd:
    requests: int
    refused: int
    slowest_acknowledgement: float
    fewest_statements_when_the_first_rested: int
    seconds: float


async def crowd_one_channel(hall, rounds, patience):
    """Raises `AssertionError` if a post was lost, doubled or out of order."""
    all_started = asyncio.Event()

    async def respond(request):
        # Opening ten threads takes some seconds, and fairness is among debates that are all under way.
        await all_started.wait()
        return hall.debater(request)

    hall.model.respond = respond
    members = [hall.guild.add_member(f"Member {number}") for number in range(DEBATES)]
    calls = [
        await member.command(hall.channel, "debate start", topic=f"Should ward {n} ban cars?", rounds=rounds)
        for n, member in enumerate(members)
    ]
    await asyncio.gather(*(call.reply(patience) for call in calls))
    all_started.set()
    threads = hall.channel.threads
    while not all(any(map(is_rest, thread.messages)) for thread in threads):
        assert calls[-1].time - calls[0].time < patience, "The debates have stalled"
        calls.append(await members[0].command(threads[len(calls) % DEBATES], "debate status"))
        await asyncio.sleep(1)
    await asyncio.gather(*(call.reply(patience) for call in calls))
    await asyncio.sleep(0.5)
    for thread in threads:
        await audit(hall.deps.store, thread, rounds)
    rests = [next(filter(is_rest, thread.messages)).time for thread in threads]
    return Crowd(
        requests=len(hall.discord.requests),
        refused=sum(request.status == 429 for request in hall.discord.requests),
        slowest_acknowledgement=max(call.ack_seconds for call in calls),
        fewest_statements_when_the_first_rested=min(
            sum(is_statement(m) and m.time <= min(rests) for m in thread.messages) for thread in threads
        ),
        seconds=max(rests) - calls[0].time,
    )
