"""Carries out a task's steps. Each of the supervisor's and the workers' is one model call."""

import re
from collections.abc import Sequence

from bot.core.cast import Persona
from bot.core.causes import Cause
from bot.core.errors import CapError, Fault, ModelError, MoothallError, SetupError
from bot.core.events import Event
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
from bot.features.research.requests import FINISH, supervisor_request, worker_request
from bot.features.research.rules import Act, CheckCall, Decide, GiveUp, RunTool
from bot.features.research.state import TaskState
from bot.features.research.task_files import TaskFolder
from bot.features.research.tool_calls import ResearchTools, ToolAccess, ToolCalls
from bot.views.strings import explain, say

# Any other fault needs a person, so it pauses the task.
_WORTH_ANOTHER_TRY = (Fault.EMPTY, Fault.BLOCKED, Fault.CUT, Fault.TOO_LONG, Fault.TIMEOUT)
_MOST_CALLS_AT_ONCE = 8


def require_capable(model: ModelInfo) -> None:
    if model.small:
        raise SetupError("research.small_model", model=model.name)


async def new_files(folder: TaskFolder, state: TaskState) -> tuple[MadeFile, ...]:
    """The files that workers have made or changed since files were last handed over."""
    made = await folder.hand_over({file.digest for file in state.files.values()})
    return tuple(file for file in made if state.handed.get(file.name) != file.digest)


class Agents:
    """Asks the supervisor or a worker for one step, and turns the reply into an event."""

    def __init__(self, deps: Dependencies, access: ToolAccess, state: TaskState, account: Account) -> None:
        self._deps, self._access, self._state, self._account = deps, access, state, account
        self._folder = deps.resources.of(ResearchTools).folder(state.id)

    async def decide(self, cap: Cause | None) -> Assigned | Answered | ReplyRejected:
        state, persona = self._state, self._state.opened.supervisor
        workers = await self._access.workers(state, self._account.server)
        files, window = await self._folder.names(), await self._window(persona)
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
                why = explain(state.language, next(iter(failures), MoothallError("research.no_tools")))
                return Reported(worker=persona.id, text=why, failed=True)
        files, window = await self._folder.names(), await self._window(persona)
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
        """Answers without a model, from the reports and any results that a worker had no time to report."""
        found = []
        for job in self._state.attempt.jobs:
            results = (shorten(result.text, 400) for _, result in job.results if result.outcome == "done")
            if text := job.report.text if job.report else "\n".join(results):
                found.append(f"{job.worker.persona.name}: {text}")
        text = "\n\n".join(found) or say(self._state.language, "research.nothing_yet")
        return await self._answer(Answered(text=text, seen=self._state.last_seq, cut_short=cause))

    async def _answer(self, answer: Answered) -> Answered:
        return answer.model_copy(update={"files": await new_files(self._folder, self._state)})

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
        return ReplyRejected(
            speaker=persona.id, text=explain(self._state.language, why), bill=self._bill(persona, usage)
        )

    def _bill(self, persona: Persona, usage: Usage) -> Bill:
        model = self._deps.models.caller(persona.model).info.name
        return Bill(
            model=model, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, cost=usage.cost
        )


class ResearchSteps:
    def __init__(self, deps: Dependencies, access: ToolAccess) -> None:
        self._tools = deps.resources.of(ResearchTools)
        self._deps = deps
        self._access = access
        self._tool_calls = ToolCalls(deps, access)

    async def perform(self, state: TaskState, step: Step, account: Account, streams: bool) -> Sequence[Event]:
        began, agents = self._deps.clock.now(), Agents(self._deps, self._access, state, account)
        if progress := _progress(state, step):
            account.signal(Waiting(progress, 0))
        event: Event
        try:
            match step:
                case Decide():
                    event = await agents.decide(step.cap)
                case Act():
                    event = await agents.act(step)
                case CheckCall():
                    event = await self._tool_calls.check(state, step, account.server)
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


def _progress(state: TaskState, step: Step) -> Cause | None:
    """Describes a step for the progress message. Erasure does not reach that, so it quotes nobody."""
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
