"""What the terminal and the report both say."""

from collections.abc import Sequence
from functools import partial

from bot.core.language import shorten
from bot.experiment.arms import Arm
from bot.experiment.design import FEWEST_RUNS
from bot.experiment.findings import Findings
from bot.views.strings import say


def factors(arm: Arm) -> dict[str, str]:
    """By the file's name for each, as it will really be run."""
    text, condition, opened = partial(say, arm.opened.language), arm.condition, arm.opened
    comments = " ".join(text("experiment.quoted", text=shorten(c, 120)) for c in condition.comments)
    when = "experiment.comments_after" if condition.comments_after else "experiment.comments_before"
    none = text("experiment.none")
    return {
        "topic": opened.topic,
        "reference": ", ".join(document.title for document in arm.references) or none,
        "comments": text(when, round=condition.comments_after, comments=comments) if comments else none,
        "thinking": text("experiment.revealed" if condition.thinking else "experiment.hidden"),
        "rounds": str(opened.rounds),
        "preset": opened.preset.name,
        "model": arm.models,
        "search": ", ".join((*opened.search, *["Google"] * opened.grounded)) or none,
    }


def differing(arms: Sequence[Arm]) -> list[str]:
    """The factors that are not the same in all of these."""
    facets = [arm.facets() for arm in arms]
    for each in facets:
        each["comments"] += each["comments_after"]
    return [name for name in factors(arms[0]) if len({each[name] for each in facets}) > 1]


def describe(arm: Arm, names: Sequence[str]) -> list[str]:
    text, values = partial(say, arm.opened.language), factors(arm)
    return [f"{text(f'experiment.factor_{name}')}: {values[name]}" for name in names]


def design_cautions(arms: Sequence[Arm]) -> list[str]:
    """Known before anything is spent."""
    text, (first, *others) = partial(say, arms[0].opened.language), arms
    cautions = []
    for arm in others:
        names = [text(f"experiment.factor_{name}") for name in differing([first, arm])]
        if len(names) != 1:
            key = "experiment.confounded" if names else "experiment.identical"
            cautions.append(text(key, name=arm.name, baseline=first.name, factors=", ".join(names)))
    if "model" in differing(arms) and any(first.judge in arm.models.split(", ") for arm in arms):
        cautions.append(text("experiment.judges_itself", judge=first.judge))
    return cautions


def result_cautions(findings: Findings) -> list[str]:
    text, runs, arms = partial(say, findings.design.language), findings.runs, findings.arms
    finished = [run for run in runs if run.finished]
    cautions = []
    if any(run.verdict == "judge_unreliable" for run in runs):
        cautions.append(text("experiment.judge_failed", judge=arms[0].judge))
    scored = any(run.scores for run in runs)
    fewest = min(
        sum(bool(run.scores if scored else run.finished) for run in findings.runs_of(arm)) for arm in arms
    )
    if fewest < FEWEST_RUNS:
        cautions.append(text("experiment.too_few_runs", runs=fewest, fewest=FEWEST_RUNS))
    counts = {
        "experiment.runs_missing": sum(map(findings.planned, arms)) - len(finished),
        "experiment.runs_failed": sum(run.status == "failed" for run in runs),
        "experiment.runs_ended_early": sum(run.status == "ended_early" for run in runs),
        "experiment.runs_unscored": sum(run.verdict in ("", "not_scored") for run in finished),
        "experiment.runs_judged_in_part": sum(run.judged_in_part for run in finished),
    }
    return cautions + [text(key, runs=count) for key, count in counts.items() if count]
