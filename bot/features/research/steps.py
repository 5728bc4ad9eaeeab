"""Carries out a task's steps. Each of the supervisor's and the workers' is one model call."""

import re
from collections.abc import Callable, Sequence

from bot.core.cast import Persona
from bot.core.errors import CapError, Fault, ModelError, MoothallError, SetupError
from bot.core.events import Cause, Event
from bot.core.language import shorten
from bot.core.model import ModelInfo, ModelRequest, Reply, Usage
from bot.core.replies import json_object, text_field
from bot.core.sources import MadeFile
from bot.core.steps import Step, Waiting
from bot.engine.caller import Account
from bot.engine.dependencies import Dependencies
from bot.features.research.events import (
    Answered,
    Assigned,
    Bill,
    ReplyRejected,
    Reported,
    RequestedCall,
    ToolsRequested,
)
from bot.features.research.ports import Folders, ResearchTools
from bot.features.research.requests import FINISH, supervisor_request, worker_request
from bot.features.research.rules import Act, Clear, Decide, GiveUp, RunTool
from bot.features.research.state import TaskState
from bot.features.research.tool_calls import Access, ToolCalls

# Any other fault needs a person, so it pauses the task.
_WORTH_ANOTHER_TRY = (Fault.EMPTY, Fault.BLOCKED, Fault.CUT, Fault.TOO_LONG, Fault.TIMEOUT)
_MOST_CALLS_AT_ONCE = 8


def require_capable(model: ModelInfo) -> None:
    if model.small:
        raise SetupError("research.small_model", model=model.name)


async def new_files(folders: Folders, state: TaskState) -> tuple[MadeFile, ...]:
    """Those that workers have made or changed since files were last handed over."""
    made = await folders.hand_over(state.id, {file.digest for file in state.files.values()})
    return tuple(file for file in made if state.handed.get(file.name) != file.digest)


class Agents:
    def __init__(self, deps: Dependencies, access: Access, state: TaskState, account: Account) -> None:
        self._tools = deps.resources.of(ResearchTools)
        self._deps, self._access, self._state, self._account = deps, access, state, account
        self._folders = self._tools.folders

    async def decide(self, cap: Cause | None) -> Assigned | Answered | ReplyRejected:
        state, persona = self._state, self._state.opened.supervisor
        workers = await self._access.workers(state, self._account.server)
        files, window = await self._folders.names(state.id), await self._window(persona)
        seen = state.last_seq
        reply = await self._ask(persona, supervisor_request(state, workers, files, bool(cap), window))
        if isinstance(reply, ReplyRejected):
            return reply
        found, bill = json_object(reply.text), self._bill(persona, reply.usage)
        choice, text = text_field(found, "next"), text_field(found, "text")
        if text and choice == FINISH:
            return await self._answer(Answered(text=text, seen=seen, bill=bill, cut_short=cap))
        if not text or cap or choice not in (worker.persona.id for worker in workers):
            return self._reject(persona, MoothallError("research.unreadable_decision"), reply.usage)
        failed = [
            (j.worker.persona.id, j.instruction) for j in state.attempt.jobs if j.report and j.report.failed
        ]
        if (choice, text) in failed:
            return self._reject(persona, MoothallError("research.same_way"), reply.usage)
        return Assigned(worker=choice, text=text, bill=bill)

    async def act(self, step: Act) -> ToolsRequested | Reported | ReplyRejected:
        state, job, persona = self._state, step.job, step.job.worker.persona
        tools = []
        if not step.must_report:
            offers, failures = await self._access.offers(state, self._account.server, job.worker)
            if not (tools := [offer.tool for offer in offers.values()]) and not job.turns:
                why = self._explain(next(iter(failures), MoothallError("research.no_tools")))
                return Reported(worker=persona.id, text=why, failed=True)
        files, window = await self._folders.names(state.id), await self._window(persona)
        reply = await self._ask(persona, worker_request(state, job, tools, files, window))
        if isinstance(reply, ReplyRejected):
            return reply
        bill = self._bill(persona, reply.usage)
        if not reply.calls:
            failed = bool(job.results) and all(result.outcome != "done" for _, result in job.results)
            return Reported(worker=persona.id, text=reply.text, bill=bill, failed=failed)
        calls = tuple(
            # A made-up name goes back to the provider too, which would refuse one of another form.
            RequestedCall(
                tool=re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "_",
                arguments=dict(call.arguments),
                id=call.id,
                signature=call.signature,
            )
            for call in reply.calls[:_MOST_CALLS_AT_ONCE]
        )
        return ToolsRequested(worker=persona.id, calls=calls, bill=bill)

    async def give_up(self, cause: Cause) -> Answered:
        """With the reports as they are, and the results that a worker had no time to report."""
        found = []
        for job in self._state.attempt.jobs:
            results = (shorten(result.text, 400) for _, result in job.results if result.outcome == "done")
            if text := job.report.text if job.report else "\n".join(results):
                found.append(f"{job.worker.persona.name}: {text}")
        text = "\n\n".join(found) or self._explain(MoothallError("research.nothing_yet"))
        return await self._answer(Answered(text=text, seen=self._state.last_seq, cut_short=cause))

    async def _answer(self, answer: Answered) -> Answered:
        return answer.model_copy(update={"files": await new_files(self._folders, self._state)})

    async def _window(self, persona: Persona) -> int:
        model = await self._deps.models.caller(persona.model).prepare()
        require_capable(model)
        return model.context_tokens

    async def _ask(self, persona: Persona, request: ModelRequest) -> Reply | ReplyRejected:
        try:
            return await self._deps.models.caller(persona.model).call(self._account, "research", request)
        except ModelError as error:
            if error.fault not in _WORTH_ANOTHER_TRY:
                raise
            return self._reject(persona, error, error.usage or Usage())

    def _reject(self, persona: Persona, why: MoothallError, usage: Usage) -> ReplyRejected:
        return ReplyRejected(speaker=persona.id, text=self._explain(why), bill=self._bill(persona, usage))

    def _bill(self, persona: Persona, usage: Usage) -> Bill:
        model = self._deps.models.caller(persona.model).info.name
        return Bill(
            model=model, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, cost=usage.cost
        )

    def _explain(self, error: MoothallError) -> str:
        return self._tools.explain(self._state.language, error)


class ResearchSteps:
    def __init__(self, deps: Dependencies, access: Access, can_ask: Callable[[], bool]) -> None:
        self._tools = deps.resources.of(ResearchTools)
        self._deps = deps
        self._access = access
        self._tool_calls = ToolCalls(deps, access, can_ask)

    async def perform(self, state: TaskState, step: Step, account: Account, streams: bool) -> Sequence[Event]:
        began, agents = self._deps.clock.now(), Agents(self._deps, self._access, state, account)
        if doing := _doing(state, step):
            account.signal(Waiting(doing, 0))
        event: Event
        try:
            match step:
                case Decide():
                    event = await agents.decide(step.cap)
                case Act():
                    event = await agents.act(step)
                case Clear():
                    event = await self._tool_calls.clear(state, step, account.server)
                case RunTool():
                    event = await self._tool_calls.run(state, step, account.server)
                case GiveUp():
                    event = await agents.give_up(step.cause)
                case _:
                    raise TypeError(step)
        except CapError as error:
            event = await agents.give_up(Cause.of(error))
        # Half an emoji cannot be sent to a model, and would be in every later request.
        event = event.reworded(lambda text: text.encode(errors="replace").decode())
        return (event.model_copy(update={"seconds": max(0.0, self._deps.clock.now() - began)}),)

    async def close(self, state: TaskState) -> None:
        # A click that waits for approval needs its page. The MCP client ends servers that stay idle.
        if not (state.awaited and state.status == "resting"):
            await self._tools.servers.release(state.id)


def _doing(state: TaskState, step: Step) -> Cause | None:
    """For the progress message. Erasure does not reach that, so it holds nobody's words."""
    number, most = state.attempt.steps + (not isinstance(step, RunTool)), state.opened.most_steps
    values: dict[str, str | int | float] = {"step": number, "most": most}
    match step:
        case Decide():
            return Cause(key="research.deciding", values=values | {"name": state.opened.supervisor.name})
        case Act():
            return Cause(key="research.working", values=values | {"name": step.job.worker.persona.name})
        case RunTool():
            using = {"name": step.job.worker.persona.name, "tool": step.pending_call.call.tool}
            return Cause(key="research.using", values=values | using)
    return None
