"""One row for each run, in a CSV that Excel opens and that holds no formula.

An empty cell is a value that does not exist, such as a share of no quotations. `judged_in_part` is 1 if the
debate's beginning did not fit the judge's window. The judge's own check is charged to no run.
"""

import csv
import io
import unicodedata

from bot.features.experiment.conditions import ConditionPlan
from bot.features.experiment.findings import MEASURES, Findings
from bot.features.experiment.progress import Run
from bot.views.exports.page import printable
from bot.views.posts import cause_text


def as_csv(findings: Findings) -> bytes:
    plans = {plan.name: plan for plan in findings.plans}
    columns = _row(findings, findings.plans[0], Run(condition="", repeat=0, discussion=""))
    sheet = io.StringIO()
    # Quoting every text keeps it in one cell where the separator is taken to be a semicolon.
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, columns))
    for run in findings.runs:
        writer.writerow(map(_cell, _row(findings, plans[run.condition], run).values()))
    # Without the byte-order mark, Excel reads Japanese in the system's legacy encoding.
    return sheet.getvalue().encode("utf-8-sig")


def _row(findings: Findings, plan: ConditionPlan, run: Run) -> dict[str, object]:
    spent = run.spent if run.status != "unfinished" else None
    return {
        "condition": run.condition,
        "repeat": run.repeat,
        "status": run.status,
        "topic": plan.opened.topic,
        "references": len(plan.references),
        "comments": len(plan.condition.comments),
        "thinking": int(plan.condition.thinking),
        "rounds": plan.opened.rounds,
        "preset": plan.opened.preset.name,
        "model": plan.models,
        "search": int(plan.condition.search),
        "judge": plan.judge,
        "verdict": run.verdict,
        "judged_in_part": int(run.judged_in_part),
        "total": sum(run.scores.values()) or None,
        **{f"score_{criterion.id}": run.scores.get(criterion.id) for criterion in findings.rubric.criteria},
        **{name: run.measures.get(name) for name in MEASURES},
        "rounds_done": spent and run.rounds_done,
        "calls": spent and spent.calls,
        "input_tokens": spent and spent.input_tokens,
        "output_tokens": spent and spent.output_tokens,
        "cost": spent.cost if spent and not spent.unpriced_calls else None,
        "motion": run.motion,
        "problem": run.problem,
        "cause": cause_text(findings.design.language, run.cause),
        "started_at": run.started_at,
        "discussion": run.discussion,
        "transcript": run.transcript and f"{run.transcript}.md",
    }


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 6)
    if not isinstance(value, str):
        return value
    text = " ".join(printable(value).split())
    # Japanese Excel takes the full-width signs for formulas too.
    return f"'{text}" if unicodedata.normalize("NFKC", text).startswith(("=", "+", "-", "@")) else text
