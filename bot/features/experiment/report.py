"""The HTML report, and the descriptions, cautions and conclusions that the terminal shows too."""

from collections.abc import Sequence
from functools import partial

from bot.core.language import shorten
from bot.features.experiment import plot
from bot.features.experiment.conditions import ConditionPlan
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
    """Compares conditions on the total alone, since some measure or other differs every time."""
    if not (scores := findings.scores()):
        return []
    text, total = partial(say, findings.design.language), scores[0]
    return [
        text(
            f"experiment.conclusion_{row.comparison}",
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


def factors(plan: ConditionPlan) -> dict[str, str]:
    """A condition's factors as they will really be run, by the file's name for each."""
    text, condition, opened = partial(say, plan.opened.language), plan.condition, plan.opened
    comments = " ".join(text("experiment.quoted", text=shorten(c, 120)) for c in condition.comments)
    when = "experiment.comments_after" if condition.comments_after else "experiment.comments_before"
    none = text("experiment.none")
    return {
        "topic": opened.topic,
        "reference": ", ".join(document.title for document in plan.references) or none,
        "comments": text(when, round=condition.comments_after, comments=comments) if comments else none,
        "thinking": text("experiment.revealed" if condition.thinking else "experiment.hidden"),
        "rounds": str(opened.rounds),
        "preset": opened.preset.name,
        "model": plan.models,
        "search": ", ".join((*opened.search, *["Google"] * opened.grounded)) or none,
    }


def differing(plans: Sequence[ConditionPlan]) -> list[str]:
    """The factors that are not the same in all of these."""
    fingerprints = [plan.fingerprint() for plan in plans]
    for each in fingerprints:
        each["comments"] += each["comments_after"]
    return [name for name in factors(plans[0]) if len({each[name] for each in fingerprints}) > 1]


def describe(plan: ConditionPlan, names: Sequence[str]) -> list[str]:
    text, values = partial(say, plan.opened.language), factors(plan)
    return [f"{text(f'experiment.factor_{name}')}: {values[name]}" for name in names]


def design_cautions(plans: Sequence[ConditionPlan]) -> list[str]:
    """Warnings about the design, which are known before anything is spent."""
    text, (first, *others) = partial(say, plans[0].opened.language), plans
    cautions = []
    for plan in others:
        names = [text(f"experiment.factor_{name}") for name in differing([first, plan])]
        if len(names) != 1:
            key = "experiment.confounded" if names else "experiment.identical"
            cautions.append(text(key, name=plan.name, baseline=first.name, factors=", ".join(names)))
    if "model" in differing(plans) and any(first.judge in plan.models.split(", ") for plan in plans):
        cautions.append(text("experiment.judges_itself", judge=first.judge))
    return cautions


def result_cautions(findings: Findings) -> list[str]:
    text, runs, plans = partial(say, findings.design.language), findings.runs, findings.plans
    finished = [run for run in runs if run.finished]
    cautions = []
    if any(run.verdict == "judge_unreliable" for run in runs):
        cautions.append(text("experiment.judge_failed", judge=plans[0].judge))
    scored = any(run.scores for run in runs)
    fewest = min(
        sum(bool(run.scores if scored else run.finished) for run in findings.runs_of(plan)) for plan in plans
    )
    if fewest < FEWEST_RUNS:
        cautions.append(text("experiment.too_few_runs", runs=fewest, fewest=FEWEST_RUNS))
    counts = {
        "experiment.runs_missing": sum(map(findings.planned, plans)) - len(finished),
        "experiment.runs_failed": sum(run.status == "failed" for run in runs),
        "experiment.runs_ended_early": sum(run.status == "ended_early" for run in runs),
        "experiment.runs_unscored": sum(run.verdict in ("", "not_scored") for run in finished),
        "experiment.runs_judged_in_part": sum(run.judged_in_part for run in finished),
    }
    return cautions + [text(key, runs=count) for key, count in counts.items() if count]
