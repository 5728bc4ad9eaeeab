"""`/healthz` and `/metrics`. They give counts alone: no member, server or discussion is named."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from aiohttp import web
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import choose_encoder

from bot.core.errors import SetupError, StoreError
from bot.core.spending import Spent
from bot.discord_ui.client import Moothall
from bot.engine.dependencies import Dependencies
from bot.engine.tasks import Tasks

# Shorter than the store's own deadline, so that a probe gets an answer and not a timeout.
_DATABASE_SECONDS = 3.0


class Health:
    def __init__(self, deps: Dependencies, tasks: Tasks) -> None:
        self._deps = deps
        self._tasks = tasks
        self._bot: Moothall | None = None
        self._query: asyncio.Task[Spent | None] | None = None

    def watch(self, bot: Moothall) -> None:
        self._bot = bot

    async def healthz(self, _: web.Request) -> web.Response:
        reading = await self._read()
        checks = {"discord": reading.is_connected, "database": reading.today is not None}
        return web.json_response(checks, status=200 if all(checks.values()) else 503)

    async def metrics(self, request: web.Request) -> web.Response:
        registry = CollectorRegistry()
        registry.register(await self._read())
        ProcessCollector(registry=registry)
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=encode(registry), headers={"Content-Type": content_type})

    async def _read(self) -> "_Reading":
        # Requests share one query, so that they do not pile up on a database that hangs.
        if self._query is None or self._query.done():
            self._query = self._tasks.start(self._spent_today())
        done, _ = await asyncio.wait([self._query], timeout=_DATABASE_SECONDS)
        return _Reading(self._bot, done.pop().result() if done else None)

    async def _spent_today(self) -> Spent | None:
        now = self._deps.clock.now()
        try:
            days = dict(await self._deps.store.ledger.spent_by_day(None, now))
        except StoreError:
            return None
        return days.get(datetime.fromtimestamp(now, UTC).date().isoformat(), Spent())


@dataclass(frozen=True, eq=False)
class _Reading:
    bot: Moothall | None
    today: Spent | None
    """Today's spending; None if the database did not answer."""

    @property
    def is_connected(self) -> bool:
        bot = self.bot
        if bot is None or bot.is_closed() or not bot.is_ready():
            return False
        return not any(shard.is_closed() for shard in bot.shards.values())

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield _gauge("discord_up", "Whether every shard of this process is connected", self.is_connected)
        yield _gauge("database_up", "Whether the database answers", self.today is not None)
        if bot := self.bot:
            yield _gauge("servers", "Discord servers on this process's shards", len(bot.guilds))
            yield _gauge("live_discussions", "Discussions at work in this process", bot.service.live_count)
            latency = GaugeMetricFamily(
                "moothall_gateway_latency_seconds", "The last heartbeat's round trip", labels=["shard"]
            )
            for shard, seconds in bot.latencies:
                if math.isfinite(seconds):
                    latency.add_metric([str(shard)], seconds)
            yield latency
        if today := self.today:
            for name, value in (
                ("calls", today.calls),
                ("unpriced_calls", today.unpriced_calls),
                ("input_tokens", today.input_tokens),
                ("output_tokens", today.output_tokens),
                ("cost_dollars", today.cost),
            ):
                yield _gauge(f"today_{name}", "Since midnight UTC, by every process on this database", value)


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"moothall_{name}", meaning, value=float(value))


@asynccontextmanager
async def serve_health(deps: Dependencies, host: str, port: int) -> AsyncIterator[Health]:
    """Serves `/healthz` and `/metrics` while the block runs. Port 0 serves nothing."""
    tasks = Tasks()
    health, app = Health(deps, tasks), web.Application()
    app.add_routes([web.get("/healthz", health.healthz), web.get("/metrics", health.metrics)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        if port:
            try:
                await web.TCPSite(runner, host, port).start()
            except OSError:
                raise SetupError("terminal.health_port", host=host, port=port) from None
        yield health
    finally:
        await runner.cleanup()
        await tasks.close()
