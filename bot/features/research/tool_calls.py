"""Takes a tool call from the worker's request, through approval, to its result."""

from collections.abc import Callable
from functools import partial

from bot.core.errors import MoothallError, StoreError
from bot.core.sources import Document, Source
from bot.engine.dependencies import Dependencies
from bot.features.research.events import ApprovalAsked, ToolFinished, ToolOutcome, ToolStarted, Worker
from bot.features.research.own_tools import OWN_TOOLS, OwnTools
from bot.features.research.ports import Offer, ResearchTools
from bot.features.research.rules import Clear, RunTool
from bot.features.research.state import PendingCall, TaskState

_LONGEST_RESULT = 12_000


class Access:
    def __init__(self, deps: Dependencies) -> None:
        self._tools = deps.resources.of(ResearchTools)
        self._deps = deps

    async def role(self, server: str) -> str:
        """Whose tasks have MCP tools in that server; empty for nobody's."""
        return await self._deps.store.memory.recall(f"tool_role:{server}") or ""

    async def allow(self, server: str, role: str) -> None:
        await self._deps.store.memory.remember(f"tool_role:{server}", role)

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
        """Taking the role's right away reaches tasks that are already running."""
        role = state.opened.tool_role
        return not server or (bool(role) and role == await self.role(server))


class ToolCalls:
    def __init__(self, deps: Dependencies, access: Access, can_ask: Callable[[], bool]) -> None:
        self._tools = deps.resources.of(ResearchTools)
        self._deps, self._access, self._can_ask = deps, access, can_ask
        self._pages: dict[str, Document] = {}
        self._cleared: tuple[int, int] | None = None
        """The call that we have logged and not yet begun. Any other that is logged may have run."""

    async def clear(
        self, state: TaskState, step: Clear, server: str
    ) -> ApprovalAsked | ToolStarted | ToolFinished:
        pending_call, end = step.pending_call, partial(self._ended, state, step.pending_call)
        if pending_call.approved is False:
            return end("refused", MoothallError("research.call_refused"))
        if state.attempt.seconds >= state.opened.most_seconds:
            return end("refused", MoothallError("research.cap_time", limit=state.opened.most_seconds / 60))
        offer = await self._offer(state, step, server)
        if isinstance(offer, MoothallError):
            return end("failed", offer)
        if offer.trust == "asks" and not pending_call.approved:
            if not self._can_ask():
                return end("refused", MoothallError("research.nobody_to_ask"))
            return ApprovalAsked(request=pending_call.request, index=pending_call.index)
        self._cleared = (pending_call.request, pending_call.index)
        return ToolStarted(
            request=pending_call.request, index=pending_call.index, read_only=offer.trust == "read_only"
        )

    async def run(self, state: TaskState, step: RunTool, server: str) -> ToolFinished:
        pending_call, end = step.pending_call, partial(self._ended, state, step.pending_call)
        offer = await self._offer(state, step, server)
        is_first_try, self._cleared = self._cleared == (pending_call.request, pending_call.index), None
        # The operator may have taken it off the list since.
        still_reads = isinstance(offer, MoothallError) or offer.trust == "read_only"
        if not is_first_try and not (pending_call.started and pending_call.started.read_only and still_reads):
            return end("unknown", MoothallError("research.interrupted"))
        if isinstance(offer, MoothallError):
            return end("failed", offer)
        window = self._deps.models.caller(step.job.worker.persona.model).info.context_tokens
        page = min(_LONGEST_RESULT, window * 3 // 4 if state.language == "en" else window // 4)
        try:
            if not offer.server:
                tools = OwnTools(self._deps, state, self._pages, page)
                return _finished(
                    pending_call, "done", *await tools.call(offer.name, pending_call.call.arguments)
                )
            succeeded, text = await self._tools.servers.call(state.id, offer, pending_call.call.arguments)
        except StoreError:
            raise
        except MoothallError as error:
            return end("unknown" if offer.server and offer.trust != "read_only" else "failed", error)
        if len(text) > _LONGEST_RESULT:
            note = MoothallError("research.result_cut", length=len(text), most=_LONGEST_RESULT)
            text = f"{self._tools.explain(state.language, note)}\n{text[:_LONGEST_RESULT]}"
        return _finished(pending_call, "done" if succeeded else "failed", text)

    async def _offer(self, state: TaskState, step: Clear | RunTool, server: str) -> Offer | MoothallError:
        offers, failures = await self._access.offers(state, server, step.job.worker)
        unknown = MoothallError("research.unknown_tool", tools=", ".join(offers))
        return offers.get(step.pending_call.call.tool) or next(iter(failures), unknown)

    def _ended(
        self, state: TaskState, pending_call: PendingCall, outcome: ToolOutcome, why: MoothallError
    ) -> ToolFinished:
        return _finished(pending_call, outcome, self._tools.explain(state.language, why))


def _finished(
    pending_call: PendingCall, outcome: ToolOutcome, text: str, sources: tuple[Source, ...] = ()
) -> ToolFinished:
    return ToolFinished(
        request=pending_call.request,
        index=pending_call.index,
        outcome=outcome,
        text=text or "-",
        sources=sources,
    )
