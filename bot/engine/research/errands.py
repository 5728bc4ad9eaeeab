"""Takes a tool call from the worker's request, through approval, to its result."""

from collections.abc import Callable
from functools import partial

from bot.core.document import Document
from bot.core.errors import MoothallError, StoreError
from bot.core.events.research import ApprovalAsked, Outcome, ToolFinished, ToolStarted
from bot.core.sources import Source
from bot.engine.parts import Parts
from bot.engine.research.access import Access
from bot.engine.research.own_tools import OwnTools
from bot.engine.research.ports import Offer
from bot.formats.research.flow import Clear, Run
from bot.formats.research.state import Errand, TaskState

_LONGEST_RESULT = 12_000


class Errands:
    def __init__(self, parts: Parts, access: Access, can_ask: Callable[[], bool]) -> None:
        self._parts, self._access, self._can_ask = parts, access, can_ask
        self._pages: dict[str, Document] = {}
        self._cleared: tuple[int, int] | None = None
        """The call that we have logged and not yet begun. Any other that is logged may have run."""

    async def clear(
        self, state: TaskState, step: Clear, server: str
    ) -> ApprovalAsked | ToolStarted | ToolFinished:
        errand, end = step.errand, partial(self._ended, state, step.errand)
        if errand.approved is False:
            return end("refused", MoothallError("research.call_refused"))
        if state.stint.seconds >= state.opened.most_seconds:
            return end("refused", MoothallError("research.cap_time", limit=state.opened.most_seconds / 60))
        offer = await self._offer(state, step, server)
        if isinstance(offer, MoothallError):
            return end("failed", offer)
        if offer.trust == "asks" and not errand.approved:
            if not self._can_ask():
                return end("refused", MoothallError("research.nobody_to_ask"))
            return ApprovalAsked(request=errand.request, index=errand.index)
        self._cleared = (errand.request, errand.index)
        return ToolStarted(request=errand.request, index=errand.index, read_only=offer.trust == "read_only")

    async def run(self, state: TaskState, step: Run, server: str) -> ToolFinished:
        errand, end = step.errand, partial(self._ended, state, step.errand)
        offer = await self._offer(state, step, server)
        is_first_try, self._cleared = self._cleared == (errand.request, errand.index), None
        # The operator may have taken it off the list since.
        still_reads = isinstance(offer, MoothallError) or offer.trust == "read_only"
        if not is_first_try and not (errand.started and errand.started.read_only and still_reads):
            return end("unknown", MoothallError("research.interrupted"))
        if isinstance(offer, MoothallError):
            return end("failed", offer)
        window = self._parts.models.caller(step.job.worker.persona.model).info.context_tokens
        page = min(_LONGEST_RESULT, window * 3 // 4 if state.language == "en" else window // 4)
        try:
            if not offer.server:
                tools = OwnTools(self._parts, state, self._pages, page)
                return _finished(errand, "done", *await tools.call(offer.name, errand.call.arguments))
            succeeded, text = await self._parts.workshop.toolbox.call(state.id, offer, errand.call.arguments)
        except StoreError:
            raise
        except MoothallError as error:
            return end("unknown" if offer.server and offer.trust != "read_only" else "failed", error)
        if len(text) > _LONGEST_RESULT:
            note = MoothallError("research.result_cut", length=len(text), most=_LONGEST_RESULT)
            text = f"{self._parts.workshop.explain(state.language, note)}\n{text[:_LONGEST_RESULT]}"
        return _finished(errand, "done" if succeeded else "failed", text)

    async def _offer(self, state: TaskState, step: Clear | Run, server: str) -> Offer | MoothallError:
        offers, failures = await self._access.offers(state, server, step.job.worker)
        unknown = MoothallError("research.unknown_tool", tools=", ".join(offers))
        return offers.get(step.errand.call.tool) or next(iter(failures), unknown)

    def _ended(self, state: TaskState, errand: Errand, outcome: Outcome, why: MoothallError) -> ToolFinished:
        return _finished(errand, outcome, self._parts.workshop.explain(state.language, why))


def _finished(errand: Errand, outcome: Outcome, text: str, sources: tuple[Source, ...] = ()) -> ToolFinished:
    return ToolFinished(
        request=errand.request, index=errand.index, outcome=outcome, text=text or "-", sources=sources
    )
