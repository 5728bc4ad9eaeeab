"""What the terminal and the report both say."""

from collections.abc import Sequence
from functools import partial

from bot.core.language import shorten
from bot.features.experiment.conditions import ConditionPlan
from bot.features.experiment.design import FEWEST_RUNS
from bot.features.experiment.findings import Findings
from bot.views.strings import say


def factors(plan: ConditionPlan) -> dict[str, str]:
    """By the file's name for each, as it will really be run."""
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
    facets = [plan.facets() for plan in plans]
    for each in facets:
        each["comments"] += each["comments_after"]
    return [name for name in factors(plans[0]) if len({each[name] for each in facets}) > 1]


def describe(plan: ConditionPlan, names: Sequence[str]) -> list[str]:
    text, values = partial(say, plan.opened.language), factors(plan)
    return [f"{text(f'experiment.factor_{name}')}: {values[name]}" for name in names]


def design_cautions(plans: Sequence[ConditionPlan]) -> list[str]:
    """Known before anything is spent."""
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
