"""One step of the supervisor or of a worker, each a single model call."""

import re

from bot.core.cast import Persona
from bot.core.errors import Fault, ModelError, MoothallError, SetupError
from bot.core.events import Cause
from bot.core.events.research import (
    Answered,
    Assigned,
    Bill,
    Call,
    MadeFile,
    Reported,
    Stumbled,
    ToolsRequested,
)
from bot.core.language import shorten
from bot.core.model import ModelInfo, ModelRequest, Reply, Usage
from bot.engine.caller import Account
from bot.engine.parts import Parts
from bot.engine.research.access import Access
from bot.engine.research.ports import Folders
from bot.formats.replies import json_object, text_field
from bot.formats.research.flow import Act
from bot.formats.research.prompts import FINISH, supervisor_request, worker_request
from bot.formats.research.state import TaskState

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
    def __init__(self, parts: Parts, access: Access, state: TaskState, account: Account) -> None:
        self._parts, self._access, self._state, self._account = parts, access, state, account
        self._folders = parts.workshop.folders

    async def decide(self, cap: Cause | None) -> Assigned | Answered | Stumbled:
        state, persona = self._state, self._state.opened.supervisor
        workers = await self._access.workers(state, self._account.server)
        files, window = await self._folders.names(state.id), await self._window(persona)
        seen = state.last_seq
        reply = await self._ask(persona, supervisor_request(state, workers, files, bool(cap), window))
        if isinstance(reply, Stumbled):
            return reply
        found, bill = json_object(reply.text), self._bill(persona, reply.usage)
        choice, text = text_field(found, "next"), text_field(found, "text")
        if text and choice == FINISH:
            return await self._answer(Answered(text=text, seen=seen, bill=bill, cut_short=cap))
        if not text or cap or choice not in (worker.persona.id for worker in workers):
            return self._stumble(persona, MoothallError("research.unreadable_decision"), reply.usage)
        failed = [
            (j.worker.persona.id, j.instruction) for j in state.stint.jobs if j.report and j.report.failed
        ]
        if (choice, text) in failed:
            return self._stumble(persona, MoothallError("research.same_way"), reply.usage)
        return Assigned(worker=choice, text=text, bill=bill)

    async def act(self, step: Act) -> ToolsRequested | Reported | Stumbled:
        state, job, persona = self._state, step.job, step.job.worker.persona
        tools = []
        if not step.must_report:
            offers, failures = await self._access.offers(state, self._account.server, job.worker)
            if not (tools := [offer.tool for offer in offers.values()]) and not job.turns:
                why = self._explain(next(iter(failures), MoothallError("research.no_tools")))
                return Reported(worker=persona.id, text=why, failed=True)
        files, window = await self._folders.names(state.id), await self._window(persona)
        reply = await self._ask(persona, worker_request(state, job, tools, files, window))
        if isinstance(reply, Stumbled):
            return reply
        bill = self._bill(persona, reply.usage)
        if not reply.calls:
            failed = bool(job.results) and all(result.outcome != "done" for _, result in job.results)
            return Reported(worker=persona.id, text=reply.text, bill=bill, failed=failed)
        calls = tuple(
            # A made-up name goes back to the provider too, which would refuse one of another form.
            Call(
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
        for job in self._state.stint.jobs:
            results = (shorten(result.text, 400) for _, result in job.results if result.outcome == "done")
            if text := job.report.text if job.report else "\n".join(results):
                found.append(f"{job.worker.persona.name}: {text}")
        text = "\n\n".join(found) or self._explain(MoothallError("research.nothing_yet"))
        return await self._answer(Answered(text=text, seen=self._state.last_seq, cut_short=cause))

    async def _answer(self, answer: Answered) -> Answered:
        return answer.model_copy(update={"files": await new_files(self._folders, self._state)})

    async def _window(self, persona: Persona) -> int:
        model = await self._parts.models.caller(persona.model).prepare()
        require_capable(model)
        return model.context_tokens

    async def _ask(self, persona: Persona, request: ModelRequest) -> Reply | Stumbled:
        try:
            return await self._parts.models.caller(persona.model).call(self._account, "research", request)
        except ModelError as error:
            if error.fault not in _WORTH_ANOTHER_TRY:
                raise
            return self._stumble(persona, error, error.usage or Usage())

    def _stumble(self, persona: Persona, why: MoothallError, usage: Usage) -> Stumbled:
        return Stumbled(speaker=persona.id, text=self._explain(why), bill=self._bill(persona, usage))

    def _bill(self, persona: Persona, usage: Usage) -> Bill:
        model = self._parts.models.caller(persona.model).info.name
        return Bill(
            model=model, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, cost=usage.cost
        )

    def _explain(self, error: MoothallError) -> str:
        return self._parts.workshop.explain(self._state.language, error)
