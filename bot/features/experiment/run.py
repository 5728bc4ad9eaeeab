"""A whole experiment at the terminal: estimate, consent, the runs, and the report however they end."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from rich.live import Live
from rich.text import Text

from bot.core.errors import Fault, FetchError, SetupError
from bot.core.sources import Document
from bot.core.spending import Spent
from bot.core.steps import Signal, Waiting
from bot.features.experiment.conditions import ConditionPlan, plan_conditions
from bot.features.experiment.debates import RunOutput
from bot.features.experiment.design import FEWEST_RUNS, Design
from bot.features.experiment.estimate import Estimate, estimate
from bot.features.experiment.findings import Findings
from bot.features.experiment.progress import REPORT, RESULTS, Run, SavedProgress
from bot.features.experiment.report import (
    as_report,
    conclusions,
    describe,
    design_cautions,
    differing,
    result_cautions,
)
from bot.features.experiment.spreadsheet import as_csv
from bot.terminal.screen import OutputClosed, Screen
from bot.views.exports.page import printable
from bot.views.posts import cause_text
from bot.views.strings import explain, say

# The next run may well escape these. A cap, a quota or a bad key would stop it too.
_FAULTS_OF_ONE_RUN = (
    "errors.not_framed",
    *(f"models.{fault}" for fault in (Fault.EMPTY, Fault.BLOCKED, Fault.TOO_LONG, Fault.CUT, Fault.TIMEOUT)),
)
_FAILURES_IN_A_ROW = 3


class Printer:
    """Prints to the terminal. Closed output is ignored, so that paid work goes on and is saved."""

    def __init__(self) -> None:
        self._out, self._err = Screen(), Screen(stderr=True)
        self._live = Live(
            console=self._err.console, transient=True, auto_refresh=False, redirect_stdout=False
        )

    @contextmanager
    def live(self) -> Iterator[None]:
        if self._err.console.is_terminal:
            self._live.start()
        try:
            yield
        finally:
            self._live.stop()

    def result(self, text: str) -> None:
        with suppress(OutputClosed):
            self._live.stop()
            self._out.say(text)

    def progress(self, text: str) -> None:
        with suppress(OutputClosed):
            self._err.say(text)

    def status(self, text: str) -> None:
        """Shows a line that the next one replaces."""
        if self._live.is_started:
            with suppress(OutputClosed):
                self._live.update(Text(printable(text), "dim"), refresh=True)


class Experiment:
    def __init__(self, design: Design, output: RunOutput, saved: SavedProgress, printer: Printer) -> None:
        self._design, self._output = design, output
        self._saved, self._printer = saved, printer
        self._plans: list[ConditionPlan] = []
        self._deps = output.deps
        self._say = partial(say, design.language)
        self._position = ""
        output.on_signal = self._on_signal

    async def plan(self) -> None:
        """Reads the references and plans each condition. It calls no model and writes nothing."""
        sources = dict.fromkeys(source for each in self._design.conditions for source in each.reference)
        documents = {source: await self._read_reference(source) for source in sources}
        self._plans = await plan_conditions(self._output.service, self._design, documents)
        has_older_runs = self._saved.has_older_runs
        self._saved.adopt(self._plans)
        if has_older_runs:
            self._printer.progress(self._say("experiment.older_runs"))

    def pending(self) -> list[tuple[ConditionPlan, int]]:
        """The runs still to do. One that was begun stays even if the repeats have been lowered."""
        plans, runs = {plan.name: plan for plan in self._plans}, self._saved.runs
        finished = {(run.condition, run.repeat) for run in runs if run.finished}
        failed = {
            (run.condition, run.repeat) for run in runs if run.status == "failed" and _is_own_fault(run)
        }
        order = dict.fromkeys((*self._design.order(), *((run.condition, run.repeat) for run in runs)))
        # Runs that keep failing must not stand in the way of those never tried.
        slots = sorted((slot for slot in order if slot not in finished), key=failed.__contains__)
        return [(plans[name], repeat) for name, repeat in slots]

    async def show_estimate(self) -> Estimate | None:
        """Prints the design, estimate and warnings. Returns None when nothing is left to run."""
        show, design, pending = self._printer.result, self._design, self.pending()
        show(design.title)
        for plan in self._plans:
            show(" · ".join((f"  {plan.name}", *describe(plan, differing(self._plans)))))
        finished = sum(run.finished for run in self._saved.runs)
        show(
            self._say("experiment.to_do", pending=len(pending), finished=finished, judge=self._plans[0].judge)
        )
        if not pending:
            return None
        needs = await estimate(self._deps.models, [plan for plan, _ in pending])
        cost = self._say("experiment.cost", cost=max(needs.cost, 0.01)) if needs.cost else ""
        if needs.unpriced:
            unknown = self._say("experiment.cost_unknown", models=", ".join(needs.unpriced))
            cost = " + ".join(filter(None, (cost, unknown)))
        cost = cost or self._say("experiment.free")
        show(self._say("experiment.estimate", calls=needs.calls, cost=cost, time=self._time(needs.seconds)))
        days = await self._deps.store.ledger.spent_by_day(None, self._deps.clock.now())
        caps = needs.exceeded_caps(await self._deps.policies.caps(""), days[0][1] if days else Spent())
        warnings = [
            self._say(
                f"experiment.cap_{cap.partition('_')[0]}", setting=f"MOOTHALL_CAP_{cap.upper()}", limit=n
            )
            for cap, n in caps.items()
        ]
        if design.repeats < FEWEST_RUNS:
            warnings.append(self._say("experiment.few_repeats", fewest=FEWEST_RUNS))
        for warning in (*warnings, *design_cautions(self._plans)):
            show(f"! {warning}")
        return needs

    async def prepare_models(self) -> None:
        for plan, _ in self.pending():
            for speaker in plan.opened.preset.speakers:
                await self._deps.models.caller(speaker.model).prepare()

    async def run(self) -> bool:
        """Runs what is pending and writes the report. Returns whether every run has finished."""
        await asyncio.to_thread(self._saved.begin)
        try:
            await self._run_pending()
        finally:
            await self._output.service.close()
            if self._saved.runs:
                await self._write_report()
        return not self.pending()

    async def _read_reference(self, source: str) -> Document:
        reader, pages = self._deps.reader, self._saved.pages
        try:
            if "://" not in source:
                path = Path(source) if source[0] == "~" else self._design.folder / source
                return await reader.read_file(path)
            if source not in pages:
                pages[source] = await reader.read_url(source)
            return pages[source]
        except FetchError as error:
            cause = explain(self._design.language, error)
            raise SetupError("experiment.bad_reference", source=source, cause=cause) from None

    async def _run_pending(self) -> None:
        if not (pending := self.pending()):
            return
        self._show(self._say("experiment.checking_judge"))
        if not await self._output.check_judge(self._plans[0]):
            self._printer.progress("! " + self._say("experiment.judge_failed", judge=self._plans[0].judge))
        before, failures = sum(run.finished for run in self._saved.runs), 0
        began = self._deps.clock.now()
        for done, (plan, repeat) in enumerate(pending, 1):
            label = f"[{before + done}/{before + len(pending)}] {plan.name} #{repeat}"
            self._output.on_round = partial(self._on_round, label, plan.opened.rounds)
            run = await self._output.run(plan, repeat, self._saved)
            failures = 0 if run.finished else failures + 1
            stops = not run.finished and (not _is_own_fault(run) or failures == _FAILURES_IN_A_ROW)
            left = 0 if stops else (self._deps.clock.now() - began) / done * (len(pending) - done)
            self._printer.progress(" · ".join((label, *self._summary(run, left))))
            if stops:
                return

    def _summary(self, run: Run, seconds_left: float) -> list[str]:
        rubric = self._plans[0].opened.preset.rubric
        parts = (
            self._say(f"experiment.status_{run.status}"),
            f"{sum(run.scores.values())}/{rubric.best_total}" if run.scores and rubric else "",
            cause_text(self._design.language, run.cause),
            self._say("experiment.time_left", time=self._time(seconds_left)) if seconds_left else "",
        )
        return list(filter(None, parts))

    async def _write_report(self) -> None:
        findings, saved = Findings(self._design, self._plans, self._saved.runs), self._saved
        await asyncio.to_thread(lambda: saved.write(REPORT, as_report(findings)))
        await asyncio.to_thread(lambda: saved.write(RESULTS, as_csv(findings)))
        for line in (*conclusions(findings), *(f"! {caution}" for caution in result_cautions(findings))):
            self._printer.result(line)
        self._printer.result(self._say("experiment.written", path=saved.folder / REPORT))

    def _on_round(self, label: str, rounds: int, done: int) -> None:
        self._show(f"{label} · {self._say('experiment.round', round=min(done + 1, rounds), rounds=rounds)}")

    def _on_signal(self, signal: Signal) -> None:
        if isinstance(signal, Waiting):
            why = cause_text(self._design.language, signal.cause)
            # The rate limit is met every minute, and was in the estimate.
            show = self._printer.status if signal.cause.key == "waits.rate" else self._printer.progress
            show(f"{self._position} · {why}")

    def _show(self, position: str) -> None:
        self._position = position
        self._printer.status(position)

    def _time(self, seconds: float) -> str:
        if seconds < 90 * 60:
            return self._say("experiment.minutes", minutes=math.ceil(seconds / 60))
        return self._say("experiment.hours", hours=seconds / 3600)


def _is_own_fault(run: Run) -> bool:
    return run.cause is not None and run.cause.key in _FAULTS_OF_ONE_RUN
