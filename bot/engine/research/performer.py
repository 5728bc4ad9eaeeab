"""Carries out one task's steps."""

from collections.abc import Callable, Sequence

from bot.core.errors import CapError
from bot.core.events import Cause, Event
from bot.core.events.research import ResearchEvent
from bot.core.signals import Waiting
from bot.core.steps import Step
from bot.engine.caller import Account
from bot.engine.parts import Parts
from bot.engine.research.access import Access
from bot.engine.research.agents import Agents
from bot.engine.research.errands import Errands
from bot.formats.research.flow import Act, Clear, Decide, GiveUp, Run
from bot.formats.research.state import TaskState


class ResearchPerformer:
    def __init__(self, parts: Parts, access: Access, can_ask: Callable[[], bool]) -> None:
        self._parts = parts
        self._access = access
        self._errands = Errands(parts, access, can_ask)

    async def perform(self, state: TaskState, step: Step, account: Account, streams: bool) -> Sequence[Event]:
        began, agents = self._parts.clock.now(), Agents(self._parts, self._access, state, account)
        if doing := _doing(state, step):
            account.signal(Waiting(doing, 0))
        event: ResearchEvent
        try:
            match step:
                case Decide():
                    event = await agents.decide(step.cap)
                case Act():
                    event = await agents.act(step)
                case Clear():
                    event = await self._errands.clear(state, step, account.server)
                case Run():
                    event = await self._errands.run(state, step, account.server)
                case GiveUp():
                    event = await agents.give_up(step.cause)
                case _:
                    raise TypeError(step)
        except CapError as error:
            event = await agents.give_up(Cause.of(error))
        # Half an emoji cannot be sent to a model, and would be in every later request.
        event = event.reworded(lambda text: text.encode(errors="replace").decode())
        return (event.model_copy(update={"seconds": max(0.0, self._parts.clock.now() - began)}),)

    async def close(self, state: TaskState) -> None:
        # A click that waits for approval needs its page. The toolbox ends servers that stay idle.
        if not (state.awaited and state.status == "resting"):
            await self._parts.workshop.toolbox.release(state.id)


def _doing(state: TaskState, step: Step) -> Cause | None:
    """For the progress message. Erasure does not reach that, so it holds nobody's words."""
    number, most = state.stint.steps + (not isinstance(step, Run)), state.opened.most_steps
    values: dict[str, str | int | float] = {"step": number, "most": most}
    match step:
        case Decide():
            return Cause(key="research.deciding", values=values | {"name": state.opened.supervisor.name})
        case Act():
            return Cause(key="research.working", values=values | {"name": step.job.worker.persona.name})
        case Run():
            using = {"name": step.job.worker.persona.name, "tool": step.errand.call.tool}
            return Cause(key="research.using", values=values | using)
    return None
