"""Measures each run, and sums the runs up by condition. A debate gives one value of each measure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Literal

from bot.core.cast import Rubric
from bot.core.events import Passed
from bot.core.language import length_of
from bot.evidence.marks import without_marks
from bot.features.debate.state import DebateState
from bot.features.debate.statement.repetition import repetition
from bot.features.experiment.conditions import ConditionPlan
from bot.features.experiment.design import FEWEST_RUNS, Design
from bot.features.experiment.intervals import Interval, difference_interval, mean_interval
from bot.features.experiment.progress import Run
from bot.views.strings import say

MEASURES = (
    "repetition",
    "statement_length",
    "statements",
    "turns_lost",
    "citing",
    "quotes_found",
    "comments_answered",
    "with_reasons",
)
SHARES = ("repetition", "citing", "quotes_found", "comments_answered", "with_reasons")
"""These run from 0 to 1."""

Comparison = Literal["too_few", "no_spread", "unclear", "higher", "lower"]


def measure(state: DebateState, comments: int) -> dict[str, float]:
    """Counts the `MEASURES`, leaving out a share of nothing. Comments never heard count as unanswered."""
    statements = state.statements
    texts = [without_marks(statement.text) for statement in statements]
    quotes = [c for s in statements for c in s.citations if c.result in ("found", "not_found")]
    observations: dict[str, list[float]] = {
        "repetition": [repetition([], texts)] if texts else [],
        "statement_length": [length_of(text, state.language) for text in texts],
        "statements": [len(statements)],
        "turns_lost": [sum(isinstance(record.event, Passed) for record in state.records)],
        "citing": [
            bool(s.grounded_by) or any(c.source and c.result != "not_found" for c in s.citations)
            for s in statements
        ],
        "quotes_found": [quote.result == "found" for quote in quotes],
        "comments_answered": [sum(len(s.answers) for s in statements) / comments] if comments else [],
        "with_reasons": [bool(statement.reasons) for statement in statements],
    }
    return {name: fmean(values) for name, values in observations.items() if values}


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    values: list[float]
    mean: Interval | None
    difference: Interval | None
    """From the first condition."""
    comparison: Comparison | None


@dataclass(frozen=True, slots=True)
class Outcome:
    title: str
    meaning: str
    least: float
    most: float | None
    is_share: bool
    rows: list[Row]


@dataclass(frozen=True, slots=True)
class Findings:
    design: Design
    plans: Sequence[ConditionPlan]
    runs: Sequence[Run]

    @property
    def rubric(self) -> Rubric:
        assert self.plans[0].opened.preset.rubric
        return self.plans[0].opened.preset.rubric

    def runs_of(self, plan: ConditionPlan) -> list[Run]:
        return [run for run in self.runs if run.condition == plan.name]

    def planned(self, plan: ConditionPlan) -> int:
        return max([self.design.repeats, *(run.repeat for run in self.runs_of(plan))])

    def scores(self) -> list[Outcome]:
        """The total score and then each criterion's, or nothing if no run was scored."""
        if not any(run.scores for run in self.runs):
            return []
        text, criteria, best = (
            partial(say, self.design.language),
            self.rubric.criteria,
            self.rubric.best_total,
        )
        totals = self._rows(lambda run: sum(run.scores.values()) or None)
        meaning = text("experiment.total_meaning", least=len(criteria), most=best)
        return [Outcome(text("experiment.total"), meaning, len(criteria), best, False, totals)] + [
            Outcome(
                criterion.name,
                text("experiment.criterion_meaning", low=criterion.levels[0], high=criterion.levels[-1]),
                1,
                len(criterion.levels),
                False,
                self._rows(partial(_score, criterion.id)),
            )
            for criterion in criteria
        ]

    def measures(self) -> list[Outcome]:
        text = partial(say, self.design.language)
        outcomes = (
            Outcome(
                text(f"experiment.measure_{name}"),
                text(f"experiment.meaning_{name}"),
                0,
                1 if name in SHARES else None,
                name in SHARES,
                self._rows(partial(_measure, name)),
            )
            for name in MEASURES
        )
        return [outcome for outcome in outcomes if any(row.values for row in outcome.rows)]

    def _rows(self, value_of: Callable[[Run], float | None]) -> list[Row]:
        samples = [
            [value for run in self.runs_of(plan) if run.finished and (value := value_of(run)) is not None]
            for plan in self.plans
        ]
        rows, baseline = [], samples[0]
        for plan, values in zip(self.plans, samples, strict=True):
            is_compared = values is not baseline and values and baseline
            difference = difference_interval(values, baseline) if is_compared else None
            comparison = _compare(difference, min(len(values), len(baseline))) if difference else None
            rows.append(
                Row(plan.name, values, mean_interval(values) if values else None, difference, comparison)
            )
        return rows


def _compare(difference: Interval, runs: int) -> Comparison:
    if runs < FEWEST_RUNS:
        return "too_few"
    if difference.bounds is None:
        return "no_spread"
    low, high = difference.bounds
    return "higher" if low > 0 else "lower" if high < 0 else "unclear"


def _score(criterion: str, run: Run) -> float | None:
    return run.scores.get(criterion)


def _measure(name: str, run: Run) -> float | None:
    return run.measures.get(name)
