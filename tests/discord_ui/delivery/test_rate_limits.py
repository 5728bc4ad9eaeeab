import asyncio

import aiohttp
import pytest
from discord.webhook.async_ import AsyncDeferredLock

from bot.discord_ui.rate_limits import ChannelLimit, OverallLimit
from tests.standins.crowd import crowd_one_channel
from tests.standins.discord.rate_limits import RateLimits
from tests.standins.discord.webhooks import Webhook


@pytest.mark.timeout(200)
async def test_ten_debates_in_one_channel_slow_down_together_and_lose_nothing(empty_hall, monkeypatch):
    monkeypatch.setattr(ChannelLimit, "seconds", 15)
    empty_hall.discord.rate_limits = RateLimits(channel_seconds=15)
    await empty_hall.start_bot(MOOTHALL_CAPS="off")

    crowd = await crowd_one_channel(empty_hall, rounds=2, patience=150)

    assert crowd.refused < crowd.requests / 100
    assert crowd.fewest_statements_when_the_first_rested >= 2


async def test_a_post_past_the_channel_s_limit_waits_for_those_within_it(monkeypatch):
    monkeypatch.setattr(ChannelLimit, "posts", 2)
    limit, sent = ChannelLimit(), []

    async def post(number, seconds):
        async with limit.turn(lambda: False):
            await asyncio.sleep(seconds)
            sent.append(number)

    await asyncio.gather(post(1, 0), post(2, 0.2), post(3, 0))
    assert sent == [1, 2, 3]


async def test_a_burst_is_spread_out_and_would_otherwise_be_refused(empty_hall):
    discord, limit = empty_hall.discord, OverallLimit(1)

    async def statuses(**options):
        discord.rate_limits = RateLimits()
        async with aiohttp.ClientSession(**options) as session:
            url, headers = f"{discord.api_url}/users/@me", {"Authorization": f"Bot {discord.token}"}
            replies = await asyncio.gather(*(session.get(url, headers=headers) for _ in range(150)))
        return [reply.status for reply in replies]

    assert (await statuses()).count(429) >= 50
    assert (await statuses(trace_configs=[limit.as_trace()])).count(429) == 0


async def test_the_stand_in_announces_a_webhook_s_limit_and_hides_a_channel_s(empty_hall):
    discord, channel = empty_hall.discord, empty_hall.channel
    discord.rate_limits = RateLimits()
    hooks = [Webhook(channel, "Ours", discord.application_id, channel.guild.me) for _ in range(7)]
    async with aiohttp.ClientSession() as session:
        replies = [
            await session.post(f"{discord.api_url}/webhooks/{hook.id}/{hook.token}", json={"content": "Hi"})
            for hook in hooks
            for _ in range(6)
        ]

    assert [reply.headers["X-RateLimit-Remaining"] for reply in replies[:6]] == [*"432100"]
    assert [reply.headers.get("X-RateLimit-Scope") for reply in replies[34:37]] == [None, "user", "shared"]
    assert replies[36].status == 429 and int(replies[36].headers["Retry-After"]) > 50


async def test_a_post_that_is_cancelled_at_its_webhook_s_limit_does_not_lock_the_webhook(hall):
    lock = asyncio.Lock()

    async def post():
        async with AsyncDeferredLock(lock) as held:
            held.delay_by(0.2)

    posting = asyncio.create_task(post())
    await asyncio.sleep(0.01)
    posting.cancel()
    assert lock.locked()
    await asyncio.wait_for(lock.acquire(), 10)
