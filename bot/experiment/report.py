"""The report: one page, with what should make a reader cautious ahead of any number."""

import html
from collections.abc import Iterable, Sequence
from functools import partial
from importlib.resources import files
from urllib.parse import quote

from bot.experiment.design import FEWEST_RUNS
from bot.experiment.findings import Findings, Outcome
from bot.experiment.notebook import Run
from bot.experiment.plot import Text, difference_text, outcome_table
from bot.experiment.wording import describe, design_cautions, differing, factors, result_cautions
from bot.views.common import cause_text
from bot.views.exports.page import page
from bot.views.exports.text import html_link as escape
from bot.views.strings import say


def as_report(findings: Findings) -> bytes:
    design, arms, text = findings.design, findings.arms, partial(say, findings.design.language)
    scores, measures = findings.scores(), findings.measures()
    finished = sum(run.finished for run in findings.runs)
    planned = sum(map(findings.planned, arms))
    blocks = [
        _tag("h1", design.title),
        _tag("p", text("experiment.overview", finished=finished, planned=planned, judge=arms[0].judge)),
        _list([*result_cautions(findings), *design_cautions(arms)], "cautions"),
        *_section(text("experiment.in_short"), [_list(conclusions(findings))]),
        *_section(text("experiment.conditions"), _conditions(findings, text)),
        *_section(text("experiment.scores"), _outcomes(scores, text)),
        *_section(text("experiment.measures"), _outcomes(measures, text)),
        *_section(text("experiment.method"), [_list(_method([*scores, *measures], text))]),
        *_section(text("experiment.every_run"), [_runs(findings, text)]),
    ]
    style = (files(__package__) / "report.css").read_text(encoding="utf-8")
    return page(design.language, design.title, style, "\n".join(blocks))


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


def _conditions(findings: Findings, text: Text) -> list[str]:
    arms, varied = findings.arms, differing(findings.arms)
    heads = [text("experiment.condition"), text("experiment.what_differs")]
    heads += (text(f"experiment.status_{status}") for status in ("complete", "ended_early", "failed"))
    rows = []
    for arm in arms:
        statuses = [run.status for run in findings.runs_of(arm)]
        counts = (str(statuses.count(status)) for status in ("complete", "ended_early", "failed"))
        rows.append([escape(arm.name), "<br>".join(map(escape, describe(arm, varied))), *counts])
    shared = describe(arms[0], [name for name in factors(arms[0]) if name not in varied])
    return [
        _table(heads, rows, "conditions"),
        _tag("p", text("experiment.shared", factors=" · ".join(shared))),
    ]


def _outcomes(outcomes: Sequence[Outcome], text: Text) -> list[str]:
    tables = [outcome_table(outcome, text) for outcome in outcomes]
    return [_tag("p", text("experiment.legend")), *tables] if tables else []


def _method(outcomes: Sequence[Outcome], text: Text) -> list[str]:
    comparisons = sum(bool(row.difference and row.difference.bounds) for o in outcomes for row in o.rows)
    return [
        text("experiment.method_intervals", fewest=FEWEST_RUNS),
        *[text("experiment.method_chance", comparisons=comparisons)] * (comparisons > 1),
        text("experiment.method_judge"),
        text("experiment.method_scope"),
    ]


def _runs(findings: Findings, text: Text) -> str:
    def cells(run: Run) -> list[str]:
        address = html.escape(quote(f"{run.transcript}.html"))
        link = f'<a href="./{address}">{run.repeat}</a>' if run.transcript else str(run.repeat)
        note = cause_text(findings.design.language, run.cause) or run.problem
        status = text(f"experiment.status_{run.status}")
        return [
            escape(run.condition),
            link,
            escape(status),
            str(sum(run.scores.values()) or "—"),
            escape(note),
        ]

    heads = ("condition", "transcript", "status", "total", "note")
    runs = [run for arm in findings.arms for run in findings.runs_of(arm)]
    return _table([text(f"experiment.{head}") for head in heads], map(cells, runs), "runs") if runs else ""


def _section(title: str, blocks: Sequence[str]) -> list[str]:
    return [_tag("h2", title), *blocks] if any(blocks) else []


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _list(items: Sequence[str], kind: str = "") -> str:
    return f'<ul class="{kind}">{"".join(_tag("li", item) for item in items)}</ul>' if items else ""


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]], kind: str) -> str:
    """The cells are markup; the heads are text."""
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    head = "".join(_tag("th", head) for head in heads)
    table = f'<table class="{kind}"><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>'
    return f'<div class="wide">{table}</div>'
