import asyncio
import socket

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.core.errors import SetupError, StoreError
from bot.discord_ui import health as health_module
from bot.discord_ui.client import Moothall
from bot.discord_ui.health import serve_health
from tests.standins.hall import open_hall


@pytest.fixture
async def hall(monkeypatch):
    bots, setup_hook = [], Moothall.setup_hook
    monkeypatch.setattr(Moothall, "setup_hook", lambda bot: bots.append(bot) or setup_hook(bot))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    async with open_hall(monkeypatch) as hall:
        await hall.start_bot()
        await bots[0].wait_until_ready()
        async with (
            serve_health(hall.deps, "127.0.0.1", port) as health,
            aiohttp.ClientSession(f"http://127.0.0.1:{port}") as hall.probe,
        ):
            assert await healthz(hall) == (503, {"discord": False, "database": True})
            health.watch(bots[0])
            hall.bot, hall.port = bots[0], port
            yield hall


async def healthz(hall):
    async with hall.probe.get("/healthz") as response:
        return response.status, await response.json()


async def metrics(hall):
    async with hall.probe.get("/metrics") as response:
        families = text_string_to_metric_families(await response.text())
    return [sample for family in families for sample in family.samples]


async def test_it_is_healthy_only_while_connected(hall):
    assert await healthz(hall) == (200, {"discord": True, "database": True})
    async with hall.discord.gateway.outage():
        await hall.discord.until(hall.bot.shards[0].is_closed)
        assert await healthz(hall) == (503, {"discord": False, "database": True})


async def test_metrics_count_and_name_nobody(hall):
    await hall.rested_debate(rounds=1)
    samples = await metrics(hall)
    values = {sample.name: sample.value for sample in samples}
    assert values["moothall_today_calls"] == hall.model.count + hall.model.positions_asked >= 4
    assert values["moothall_servers"] == values["moothall_discord_up"] == values["moothall_database_up"] == 1
    assert {label for sample in samples for label in sample.labels} <= {"shard"}


async def test_a_database_that_fails_or_hangs_is_reported(hall, monkeypatch):
    queries = []

    async def fail(*_):
        raise StoreError("store.closed")

    async def hang(*arguments):
        queries.append(arguments)
        await asyncio.Event().wait()

    monkeypatch.setattr(health_module, "_DATABASE_SECONDS", 0.05)
    for fault in (fail, hang):
        monkeypatch.setattr(hall.deps.store.ledger, "spent_by_day", fault)
        assert await healthz(hall) == (503, {"discord": True, "database": False})
        assert {sample.name: sample.value for sample in await metrics(hall)}["moothall_database_up"] == 0
    assert len(queries) == 1


async def test_a_taken_port_is_named(hall):
    with pytest.raises(SetupError, match="health_port"):
        async with serve_health(hall.deps, "127.0.0.1", hall.port):
            pass
