import asyncio
import signal

import pytest

from bot.store import open_store
from tests.standins.audit import audit, is_hint, is_rest
from tests.standins.bot_process import PATIENCE, BotProcess, hall_without_bot
from tests.standins.hall import has


@pytest.mark.timeout(300)
async def test_two_shards_share_budget_and_quota_and_one_is_replaced(postgres, tmp_path):
    url = postgres.fresh_url()
    async with hall_without_bot(shard_count=2) as hall:
        discord, model = hall.discord, hall.model
        guilds = [discord.add_guild(shard=shard) for shard in (0, 1)]
        places = [{"channel": guild.add_channel(), "by": guild.add_member("Mika")} for guild in guilds]
        # Framing takes one call and a round three, so the eighth statement is the day's last call.
        settings = hall.environment | {"MOOTHALL_DATABASE_URL": url, "MOOTHALL_CAP_DAY_CALLS": "11"}
        async with (
            BotProcess(discord, settings, tmp_path, shard=0) as first,
            BotProcess(discord, settings, tmp_path, shard=1) as second,
        ):
            await asyncio.gather(first.start(), second.start())
            unanswered = discord.faults.add("execute_webhook", hold=True, after_storing=True, skip=1)
            interrupted = await hall.debate(rounds=1, **places[1])
            await unanswered.reached(PATIENCE)
            await second.stop(signal.SIGKILL)

            undisturbed = await hall.debate(rounds=1, **places[0])
            await undisturbed.wait_for(is_rest, PATIENCE)
            second.environment |= {"MOOTHALL_CAPS": "off"}
            await second.start()
            await interrupted.wait_for(is_rest, PATIENCE)
            assert model.count == 6

            capped = await hall.debate(rounds=1, **places[0])
            await capped.wait_for(has("overall cap on model calls per day (11)"), PATIENCE)
            assert model.count == 8

            # This shard has made four calls of the eleven. They are dated ahead, so that none slides out.
            postgres.sql("UPDATE calls SET at = at + 1000", url)
            assert await second.stop() == 0
            second.environment |= {"MOOTHALL_RPM": "5"}
            await second.start()
            waiting = await hall.debate(rounds=1, **places[1])
            assert "limit on requests a minute" in (await waiting.wait_for(is_hint, PATIENCE)).text
            assert model.count == 8
            assert await asyncio.gather(first.stop(), second.stop()) == [0, 0]
            assert "Traceback" not in first.output + second.output

    async with open_store(url, tmp_path) as store:
        for thread in (interrupted, undisturbed):
            await audit(store, thread, rounds=1)
