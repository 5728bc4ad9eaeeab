"""The operator's settings for the Discord bot."""

from dataclasses import dataclass, field

FRONT = "discord"


@dataclass(frozen=True, slots=True)
class DiscordOptions:
    token: str = field(repr=False)
    api_url: str = ""
    gateway_url: str = ""
    servers: frozenset[str] = frozenset()
    shard_count: int | None = None
    shard_ids: tuple[int, ...] = ()
    pace: float | None = None
    idle_hours: int = 0
    retention_days: int = 0

    def allows(self, server: int | None) -> bool:
        return server is not None and (not self.servers or str(server) in self.servers)
