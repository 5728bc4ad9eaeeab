"""Injected faults and gateway disturbances reach the real discord.py."""

import asyncio

import aiohttp
import discord
import pytest

from tests.standins.discord import LoopbackDiscord
from tests.standins.discord.plain_bot import PlainBot, error_code, running, small_server


@pytest.fixture
async def world():
    async with small_server() as world:
        yield world


def contents(messages):
    return [message.content for message in messages]


async def test_a_429_is_waited_out_after_the_skipped_requests(world):
    webhook = await world.general.create_webhook(name="Agents")
    world.server.faults.add("execute_webhook", retry_after=0.05, skip=1)
    await webhook.send("One")
    await webhook.send("Two", wait=True)
    _, limited, retried = requests = world.server.requests_to("execute_webhook")
    assert [request.status for request in requests] == [204, 429, 200]
    assert retried.time - limited.time >= 0.04
    assert contents(world.channel.messages) == ["One", "Two"]


async def test_a_502_after_storing_doubles_a_webhooks_post_but_not_the_bots(world):
    webhook = await world.general.create_webhook(name="Agents")
    world.server.faults.add("*", status=502, after_storing=True, count=2)
    await asyncio.gather(webhook.send("Webhook"), world.general.send("Bot"))
    assert sorted(contents(world.channel.messages)) == ["Bot", "Webhook", "Webhook"]


@pytest.mark.parametrize("after_storing", [False, True])
async def test_a_cut_connection(world, after_storing):
    world.server.faults.add("create_message", cut=True, after_storing=after_storing)
    with pytest.raises(aiohttp.ClientConnectionError):
        await world.general.send("Hello")
    assert len(world.channel.messages) == after_storing


async def test_a_held_request_and_an_injected_code(world):
    fault = world.server.faults.add("create_message", hold=True, when=lambda it: it.body["content"] == "Slow")
    await world.general.send("First")
    slow = asyncio.create_task(world.general.send("Slow"))
    await fault.reached()
    await world.general.send("Fast")
    fault.release()
    await slow
    assert contents(world.channel.messages) == ["First", "Fast", "Slow"]
    world.server.faults.add("create_message", status=400, code=200000)
    assert await error_code(world.general.send("Blocked")) == 200000


@pytest.mark.parametrize("disturbance", ["reconnect", "drop"])
async def test_a_resume_replays_what_was_missed(world, disturbance):
    await getattr(world.server.gateway, disturbance)()
    await world.mika.say(world.channel, "Missed")
    await world.server.until(lambda: world.bot.heard)
    assert contents(world.bot.heard) == ["Missed"]
    assert (world.server.gateway.resumes, len(world.server.gateway.identifies)) == (1, 1)


@pytest.mark.parametrize("resumable", [True, False])
async def test_an_outage(world, resumable):
    async with world.server.gateway.outage(resumable=resumable):
        await world.mika.say(world.channel, "Missed")
    await world.server.wait_ready()
    await world.mika.say(world.channel, "Later")
    await world.server.until(lambda: "Later" in contents(world.bot.heard))
    assert contents(world.bot.heard) == ["Missed"] * resumable + ["Later"]


async def test_an_invalid_session_identifies_afresh(world):
    await world.server.gateway.invalidate()
    await world.server.wait_ready()
    assert (world.server.gateway.resumes, len(world.server.gateway.identifies)) == (0, 2)


async def test_a_fatal_close_code_reaches_the_client(world):
    await world.server.gateway.close(4004)
    with pytest.raises(discord.ConnectionClosed, match="4004"):
        await world.bot.connection


async def test_a_bad_token_and_a_withheld_intent():
    async with LoopbackDiscord(message_content=False) as server:
        with server.redirect_discord_py():
            async with PlainBot() as bot:
                with pytest.raises(discord.LoginFailure):
                    await bot.login("wrong")
            async with PlainBot() as bot:
                with pytest.raises(discord.PrivilegedIntentsRequired):
                    await bot.start(server.token)
            async with PlainBot(shard_count=1) as bot:
                await bot.login(server.token)
                server.token = "reset"
                with pytest.raises(discord.ConnectionClosed, match="4004"):
                    await bot.connect()


async def test_each_shard_hears_only_its_own_servers():
    async with LoopbackDiscord(shard_count=2) as server:
        guilds = [server.add_guild(f"On {shard}", shard=shard) for shard in (0, 1)]
        with server.redirect_discord_py():
            async with (
                running(server, shard_ids=[0], shard_count=2) as first,
                running(server, shard_ids=[1], shard_count=2) as second,
                running(server) as both,
            ):
                for guild in guilds:
                    await guild.owner.say(guild.add_channel(), guild.name)
                await server.until(lambda: first.heard and second.heard and len(both.heard) == 2)
                assert (contents(first.heard), contents(second.heard)) == (["On 0"], ["On 1"])
            await server.wait_disconnected()
