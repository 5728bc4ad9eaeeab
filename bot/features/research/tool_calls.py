"""Takes a tool call from the worker's request, through approval, to its result."""

from functools import partial

from bot.config import Settings
from bot.core.errors import MoothallError, StoreError
from bot.core.sources import Document
from bot.engine.dependencies import Dependencies
from bot.features.research.events import ApprovalAsked, ToolFinished, ToolOutcome, ToolStarted, Worker
from bot.features.research.mcp import McpServers
from bot.features.research.own_tools import OWN_TOOLS, Offer, OwnTools
from bot.features.research.rules import CheckCall, RunTool
from bot.features.research.state import PendingCall, TaskState
from bot.features.research.task_files import TaskFolder
from bot.views.strings import explain, say

_LONGEST_RESULT = 12_000


class ResearchTools:
    """The tasks' folders, MCP servers and limits, which last as long as the process."""

    def __init__(self, settings: Settings) -> None:
        self.folder = partial(TaskFolder, settings.home)
        self.servers = McpServers(settings.mcp_config, settings.home, settings.personas)
        self.most_steps, self.most_seconds = settings.research_steps, settings.research_minutes * 60

    async def aclose(self) -> None:
        await self.servers.aclose()


class ToolAccess:
    """Decides which workers and tools a task may use."""

    def __init__(self, deps: Dependencies) -> None:
        self._tools = deps.resources.of(ResearchTools)
        self._deps = deps
        self.can_ask = False
        """Set by a front end that has someone to approve tool calls."""

    async def role(self, server: str) -> str:
        """The Discord role whose members' tasks have MCP tools in that server, or "" if there is none."""
        return await self._deps.store.key_values.recall(f"tool_role:{server}") or ""

    async def allow(self, server: str, role: str) -> None:
        await self._deps.store.key_values.remember(f"tool_role:{server}", role)

    async def workers(self, state: TaskState, server: str) -> list[Worker]:
        allowed = await self._allows(state, server)
        return [w for w in state.opened.workers if (allowed and w.servers) or self._own(state, w)]

    async def offers(
        self, state: TaskState, server: str, worker: Worker
    ) -> tuple[dict[str, Offer], list[MoothallError]]:
        """A worker's tools, by the names that the model sees, and the errors that kept any away."""
        offers, failures = self._own(state, worker), []
        wanted = set(worker.tools) - OWN_TOOLS.keys()
        for name in worker.servers if await self._allows(state, server) else ():
            try:
                listed = await self._tools.servers.offers(state.id, name)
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
        """Whether the task may use MCP tools now. Taking the role's right away reaches running tasks too."""
        role = state.opened.tool_role
        return not server or (bool(role) and role == await self.role(server))


class ToolCalls:
    def __init__(self, deps: Dependencies, access: ToolAccess) -> None:
        self._tools = deps.resources.of(ResearchTools)
        self._deps, self._access = deps, access
        self._pages: dict[str, Document] = {}
        self._logged: tuple[int, int] | None = None
        """The call that we have logged and not yet begun. Any other that is logged may have run."""

    async def check(
        self, state: TaskState, step: CheckCall, server: str
    ) -> ApprovalAsked | ToolStarted | ToolFinished:
        pending, end = step.pending_call, partial(_not_done, state, step.pending_call)
        if pending.approved is False:
            return end("refused", MoothallError("research.call_refused"))
        if state.attempt.seconds >= state.opened.most_seconds:
            return end("refused", MoothallError("research.cap_time", limit=state.opened.most_seconds / 60))
        offer = await self._offer(state, step, server)
        if isinstance(offer, MoothallError):
            return end("failed", offer)
        if offer.trust == "asks" and not pending.approved:
            if not self._access.can_ask:
                return end("refused", MoothallError("research.nobody_to_ask"))
            return ApprovalAsked(request=pending.request, index=pending.index)
        self._logged = (pending.request, pending.index)
        return ToolStarted(request=pending.request, index=pending.index, read_only=offer.trust == "read_only")

    async def run(self, state: TaskState, step: RunTool, server: str) -> ToolFinished:
        pending, end = step.pending_call, partial(_not_done, state, step.pending_call)
        offer = await self._offer(state, step, server)
        is_first_try, self._logged = self._logged == (pending.request, pending.index), None
        # The operator may have taken it off the list since.
        still_reads = isinstance(offer, MoothallError) or offer.trust == "read_only"
        if not is_first_try and not (pending.started and pending.started.read_only and still_reads):
            return end("unknown", MoothallError("research.interrupted"))
        if isinstance(offer, MoothallError):
            return end("failed", offer)
        window = self._deps.models.caller(step.job.worker.persona.model).info.context_tokens
        page = min(_LONGEST_RESULT, window * 3 // 4 if state.language == "en" else window // 4)
        try:
            if not offer.server:
                tools = OwnTools(self._deps, state, self._tools.folder(state.id), self._pages, page)
                return pending.result("done", *await tools.call(offer.name, pending.call.arguments))
            succeeded, text = await self._tools.servers.call(state.id, offer, pending.call.arguments)
        except StoreError:
            raise
        except MoothallError as error:
            return end("unknown" if offer.server and offer.trust != "read_only" else "failed", error)
        if len(text) > _LONGEST_RESULT:
            note = say(state.language, "research.result_cut", length=len(text), most=_LONGEST_RESULT)
            text = f"{note}\n{text[:_LONGEST_RESULT]}"
        return pending.result("done" if succeeded else "failed", text)

    async def _offer(self, state: TaskState, step: CheckCall | RunTool, server: str) -> Offer | MoothallError:
        offers, failures = await self._access.offers(state, server, step.job.worker)
        unknown = MoothallError("research.unknown_tool", tools=", ".join(offers))
        return offers.get(step.pending_call.call.tool) or next(iter(failures), unknown)


def _not_done(state: TaskState, call: PendingCall, outcome: ToolOutcome, why: MoothallError) -> ToolFinished:
    """Makes the result of a call that did not succeed. The worker is told why, as people would be."""
    return call.result(outcome, explain(state.language, why))
