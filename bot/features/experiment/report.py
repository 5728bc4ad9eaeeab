"""The report: one page, with what should make a reader cautious ahead of any number."""

from collections.abc import Sequence
from functools import partial

from bot.features.experiment import plot
from bot.features.experiment.captions import describe, design_cautions, differing, factors, result_cautions
from bot.features.experiment.design import FEWEST_RUNS
from bot.features.experiment.findings import Findings, Outcome
from bot.features.experiment.plot import Text, difference_text
from bot.views.exports.page import render_page
from bot.views.posts import cause_text
from bot.views.strings import say


def as_report(findings: Findings) -> bytes:
    design, plans, text = findings.design, findings.plans, partial(say, findings.design.language)
    scores, measures = findings.scores(), findings.measures()
    finished = sum(run.finished for run in findings.runs)
    planned = sum(map(findings.planned, plans))
    varied = differing(plans)
    return render_page(
        __package__,
        "report.html",
        language=design.language,
        title=design.title,
        overview=text("experiment.overview", finished=finished, planned=planned, judge=plans[0].judge),
        cautions=[*result_cautions(findings), *design_cautions(plans)],
        conclusions=conclusions(findings),
        conditions=[
            (plan.name, describe(plan, varied), [run.status for run in findings.runs_of(plan)])
            for plan in plans
        ],
        shared=describe(plans[0], [name for name in factors(plans[0]) if name not in varied]),
        outcomes={"scores": scores, "measures": measures},
        method=_method([*scores, *measures], text),
        runs=[run for plan in plans for run in findings.runs_of(plan)],
        text=text,
        cause_text=cause_text,
        plot=plot,
    )


def conclusions(findings: Findings) -> list[str]:
    """On the total alone: picking whichever measure happened to differ would find something every time."""
    if not (scores := findings.scores()):
        return []
    text, total = partial(say, findings.design.language), scores[0]
    return [
        text(
            f"experiment.conclusion_{row.reading}",
            name=row.name,
            baseline=total.rows[0].name,
            difference=difference_text(total, row.difference, text, in_words=True),
        )
        for row in total.rows
        if row.difference
    ]


def _method(outcomes: Sequence[Outcome], text: Text) -> list[str]:
    comparisons = sum(bool(row.difference and row.difference.bounds) for o in outcomes for row in o.rows)
    return [
        text("experiment.method_intervals", fewest=FEWEST_RUNS),
        *[text("experiment.method_chance", comparisons=comparisons)] * (comparisons > 1),
        text("experiment.method_judge"),
        text("experiment.method_scope"),
    ]
