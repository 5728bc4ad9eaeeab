"""Takes one run through the engine, from wherever it stood, and writes it down."""

import asyncio
import re
import sys
from collections.abc import Callable, Sequence

from bot.core.causes import Cause
from bot.core.discussion import Place, Receipt, new_id
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Record
from bot.core.state import State
from bot.core.steps import Signal
from bot.engine.caller import Account
from bot.engine.dependencies import Dependencies
from bot.engine.discussions import Actor
from bot.engine.service import Service
from bot.features.debate.events import Evaluated
from bot.features.debate.judging.scoring import scoring_request
from bot.features.debate.readings import Material
from bot.features.debate.rules import Evaluate
from bot.features.debate.service import Debates, as_debate
from bot.features.debate.state import DebateState
from bot.features.experiment.conditions import FRONT, ConditionPlan
from bot.features.experiment.estimate import reference_tokens
from bot.features.experiment.findings import measure
from bot.features.experiment.progress import TRANSCRIPTS, Run, SavedProgress
from bot.views.exports.files import export
from bot.views.exports.page import ExportContext, iso_time

_TRANSCRIPT_KINDS = ("md", "html", "json")


class RunOutput:
    """Runs the debates and is their output. No step starts before `show`, so no treatment is late."""

    streams = False
    burst_seconds = 0.0

    def __init__(self, deps: Dependencies) -> None:
        self.deps = deps
        self.service = Service(deps, lambda header: self)
        self.on_signal: Callable[[Signal], None] = lambda signal: None
        self.on_round: Callable[[int], None] = lambda done: None
        self._plans: dict[str, ConditionPlan] = {}

    async def reading_seconds(self, state: State, record: Record) -> float:
        return 0

    async def show(self, state: State, record: Record, doubtful: bool) -> Sequence[Receipt]:
        await self._treat(state.id)
        self.on_round(as_debate(state).rounds_done)
        return ()

    def signal(self, state: State, signal: Signal) -> None:
        self.on_signal(signal)

    async def close(self) -> None:
        pass

    async def check_judge(self, plan: ConditionPlan) -> bool:
        """Tests the judge ahead of the runs, so that its calls count towards none of them."""
        judge = self.service.of(Debates).judge
        return bool(await judge.is_reliable(plan.blank_state(), Account(signal=self.on_signal)))

    async def run(self, plan: ConditionPlan, repeat: int, saved: SavedProgress) -> Run:
        if (run := saved.find(plan.name, repeat)) is None:
            # Noted first, so that a kill cannot leave a debate that nobody comes back for.
            run = Run(condition=plan.name, repeat=repeat, discussion=new_id())
            await asyncio.to_thread(saved.record, run)
        await self._debate(plan, run.discussion)
        run = await self._outcome(plan, run)
        await self._write_transcripts(run, saved)
        await asyncio.to_thread(saved.record, run)
        return run

    async def _debate(self, plan: ConditionPlan, discussion: str) -> None:
        service = self.service
        self._plans[discussion] = plan
        if await service.header(discussion) is None:
            await service.discussions.start(plan.opened, Place(FRONT), discussion=discussion)
        else:
            async with service.held(discussion) as state:
                if state.status == "paused":
                    assert plan.opened.author
                    await service.discussions.resume(discussion, Actor(plan.opened.author))
        await service.until_quiet(discussion)

    async def _treat(self, discussion: str) -> None:
        plan = self._plans[discussion]
        while plan.next_treatment(as_debate(await self.service.state(discussion))):
            await self.service.discussions.submit(
                discussion, lambda state: plan.next_treatment(as_debate(state))
            )

    async def _outcome(self, plan: ConditionPlan, run: Run) -> Run:
        state = as_debate(await self.service.state(run.discussion))
        evaluation, halt = state.last_evaluation, state.ended or state.paused
        status = {"resting": "complete", "ended": "ended_early"}.get(state.status, "failed")
        cause = halt.cause if halt else None
        if status == "failed":
            cause = cause or Cause(key="errors.bug")
        elif evaluation is None and state.statements:
            try:
                evaluation = await self._score_as_it_stands(state)
            except StoreError:
                raise
            except MoothallError as error:
                status, cause = "failed", Cause.of(error)
        outcome = {
            "status": status,
            "cause": cause,
            "started_at": iso_time(state.records[0].at),
            "motion": state.framed.motion if state.framed else "",
            "rounds_done": state.rounds_done,
            "measures": {} if status == "failed" else measure(state, len(plan.condition.comments)),
            "spent": await self.deps.store.ledger.spent(state.id),
            "transcript": f"{TRANSCRIPTS}/{_file_stem(plan.name)}-{run.repeat:02}-{state.id}",
        }
        if evaluation:
            outcome |= evaluation.model_dump(include={"verdict", "scores", "problem"})
            outcome["judged_in_part"] = bool(evaluation.scores) and self._overflows_the_judge(state)
        return run.model_copy(update=outcome)

    async def _score_as_it_stands(self, state: DebateState) -> Evaluated:
        """Scores a debate that stalled, since leaving a poor one out would flatter its condition."""
        account = Account(state.id, signal=self.on_signal)
        scored = await self.service.of(Debates).judge.evaluate(
            state, Evaluate(1, state.rounds_begun), Material(), account
        )
        # In the log, so that the transcript has it and a restart does not pay for another.
        await self.service.discussions.submit(
            state.id, lambda now: None if as_debate(now).last_evaluation else scored
        )
        await self.service.until_quiet(state.id)
        return scored

    def _overflows_the_judge(self, state: DebateState) -> bool:
        assert state.preset.judge
        model = self.service.model_info(state.preset.judge, judges=True)
        window = model.context_tokens - reference_tokens(model, state)
        step = Evaluate(1, state.rounds_begun)
        return scoring_request(state, step, window) != scoring_request(state, step, sys.maxsize)

    async def _write_transcripts(self, run: Run, saved: SavedProgress) -> None:
        stored = await self.service.stored(run.discussion)
        for kind in _TRANSCRIPT_KINDS:
            file = await asyncio.to_thread(export, stored, kind, ExportContext({}, self.service.paint))
            await asyncio.to_thread(saved.write, f"{run.transcript}.{kind}", file.content)


def _file_stem(condition: str) -> str:
    """A condition's name for use in a path, which under a legacy locale holds only its characters."""
    encoding = sys.getfilesystemencoding()
    name = condition.lower().encode(encoding, "ignore").decode(encoding)
    return re.sub(r"\W+", "-", name).strip("-")[:30] or "run"
