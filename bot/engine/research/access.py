"""Which MCP tools a task may use at this moment."""

from bot.core.errors import MoothallError
from bot.core.events.research import Worker
from bot.engine.parts import Parts
from bot.engine.research.own_tools import OWN_TOOLS
from bot.engine.research.ports import Offer
from bot.formats.research.state import TaskState


class Access:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def role(self, server: str) -> str:
        """Whose tasks have MCP tools in that server; empty for nobody's."""
        return await self._parts.store.memory.recall(f"tool_role:{server}") or ""

    async def allow(self, server: str, role: str) -> None:
        await self._parts.store.memory.remember(f"tool_role:{server}", role)

    async def workers(self, state: TaskState, server: str) -> list[Worker]:
        allowed = await self._allows(state, server)
        return [w for w in state.opened.workers if (allowed and w.servers) or self._own(state, w)]

    async def offers(
        self, state: TaskState, server: str, worker: Worker
    ) -> tuple[dict[str, Offer], list[MoothallError]]:
        """By the names that the model sees, and why any are missing."""
        offers, failures = self._own(state, worker), []
        wanted = set(worker.tools) - OWN_TOOLS.keys()
        for name in worker.servers if await self._allows(state, server) else ():
            try:
                listed = await self._parts.workshop.toolbox.offers(state.id, name)
            except MoothallError as error:
                failures.append(error)
                continue
            offers += (
                offer
                for offer in listed
                if (offer.for_members or not server) and (not wanted or f"{name}/{offer.name}" in wanted)
            )
        return {offer.tool.name: offer for offer in offers}, failures

    def _own(self, state: TaskState, worker: Worker) -> list[Offer]:
        names = (name for name in worker.tools if name != "search" or state.opened.search)
        return [OWN_TOOLS[name] for name in names if name in OWN_TOOLS]

    async def _allows(self, state: TaskState, server: str) -> bool:
        """Taking the role's right away reaches tasks that are already running."""
        role = state.opened.tool_role
        return not server or (bool(role) and role == await self.role(server))
