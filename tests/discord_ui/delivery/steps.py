"""What the delivery tests do again and again."""

import asyncio
import os
from pathlib import Path

from bot.store import open_store
from tests.standins.audit import audit, header_of, is_rest

# Two openings and the chair. The topic is a motion as it stands.
CALLS_IN_A_ROUND = 3


def hold_call(hall, number):
    """The model's call with this number is answered once the returned event is set."""
    released = asyncio.Event()

    async def respond(request):
        if hall.model.count == number:
            await released.wait()
        return hall.debater(request)

    hall.model.respond = respond
    return released


async def at_the_chairs_turn(hall, rounds=1):
    """A debate whose two openings are posted, and the event that lets the model go on."""
    released = hold_call(hall, CALLS_IN_A_ROUND)
    thread = await hall.debate(rounds=rounds)
    await hall.model.received(CALLS_IN_A_ROUND)
    return thread, released


async def until_status(hall, thread, status):
    async with asyncio.timeout(30):
        while (await header_of(hall.deps.store, thread)).status != status:
            await asyncio.sleep(0.01)


async def finish(hall, thread, rounds=1):
    """Lets the debate come to rest, stops the bot, and audits the thread."""
    await thread.wait_for(is_rest, 30)
    await hall.stop_bot()
    url, home = hall.environment.get("MOOTHALL_DATABASE_URL", ""), Path(os.environ["MOOTHALL_HOME"])
    async with open_store(url, home) as store:
        return await audit(store, thread, rounds)
