import asyncio
from contextlib import suppress

import pytest

from bot.discord_ui.client import stay_connected
from bot.store import open_store
from tests.standins.audit import audit, is_rest
from tests.standins.bot_process import PATIENCE, BotProcess, hall_without_bot
from tests.standins.models.script import Hang


@pytest.mark.timeout(300)
async def test_sigterm_exits_well_and_a_fatal_close_exits_with_its_cause(tmp_path):
    async with hall_without_bot() as hall, BotProcess(hall.discord, hall.environment, tmp_path) as bot:
        hall.model.respond = lambda request: Hang() if hall.model.count == 3 else hall.debater(request)
        await bot.start()
        thread = await hall.debate(rounds=1)
        await hall.model.received(3)
        assert await bot.stop() == 0
        await asyncio.wait_for(hall.model.requests[2].disconnected.wait(), PATIENCE)

        await bot.start()
        await thread.wait_for(is_rest, PATIENCE)
        await hall.discord.gateway.close(4011)
        assert await bot.exit_status() == 2
        assert "MOOTHALL_SHARD_COUNT" in bot.output
        assert "Traceback" not in bot.output and "WARNING" not in bot.output, bot.output
        assert (hall.model.count, len(hall.discord.gateway.identifies)) == (4, 2)
    async with open_store("", tmp_path) as store:
        await audit(store, thread, rounds=1)


async def test_a_stop_is_not_lost_while_the_bot_connects():
    class Connecting:
        async def connect(self):
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
            await asyncio.Event().wait()

    running = asyncio.create_task(stay_connected(Connecting()))
    await asyncio.sleep(0.01)
    running.cancel()
    await asyncio.wait([running], timeout=30)
    assert running.cancelled()
