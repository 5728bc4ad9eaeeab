"""The operator's rules, and each server's within them."""

from bot.core.spending import Caps, ServerSettings
from bot.engine.store_port import KeyValues


class Policies:
    def __init__(self, memory: KeyValues, operator_caps: Caps) -> None:
        self.operator_caps = operator_caps
        self._memory = memory
        # A server belongs to one process, so nobody else changes its settings.
        self._known: dict[str, ServerSettings] = {"": ServerSettings()}
        self._caps: dict[str, Caps] = {}

    async def settings(self, server: str) -> ServerSettings:
        if server not in self._known:
            self._known.setdefault(server, await self._memory.server_settings(server))
        return self._known[server]

    async def save(self, server: str, settings: ServerSettings) -> None:
        await self._memory.save_server_settings(server, settings)
        self._known[server] = settings
        self._caps.pop(server, None)

    async def caps(self, server: str) -> Caps:
        if server not in self._caps:
            self._caps[server] = (await self.settings(server)).caps.within(self.operator_caps)
        return self._caps[server]
