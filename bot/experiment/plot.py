"""One outcome as a table in which each row holds its own strip of the plot, so labels wrap as text."""

from collections import Counter
from collections.abc import Callable
from math import ceil, floor, log10

from bot.experiment.findings import Outcome, Row
from bot.experiment.intervals import Interval
from bot.views.exports.text import html_link as escape

Text = Callable[..., str]
_HEIGHT = 44


def outcome_table(outcome: Outcome, text: Text) -> str:
    ticks = _ticks(outcome)
    heads = (
        text("experiment.condition"),
        text("experiment.runs"),
        "",
        text("experiment.mean"),
        text("experiment.difference"),
    )
    rows = "\n".join(
        f'<tr><th scope="row">{escape(row.name)}</th><td class="count">{len(row.values)}</td>'
        f'<td class="strip">{_strip(outcome, row, ticks, text)}</td>'
        f"<td>{escape(_mean(outcome, row))}</td><td>{_difference(outcome, row, text)}</td></tr>"
        for row in outcome.rows
    )
    labels = "".join(
        f'<text x="{_x(tick, ticks)}" y="13">{f"{tick:.0%}" if outcome.is_share else f"{tick:g}"}</text>'
        for tick in ticks
    )
    return (
        f"<section><h3>{escape(outcome.title)}</h3><p><small>{escape(outcome.meaning)}</small></p>"
        f'<table class="outcome"><thead><tr>{"".join(f"<th>{escape(head)}</th>" for head in heads)}</tr>'
        f'</thead>\n<tbody>{rows}</tbody><tfoot><tr><td colspan="2"></td><td class="strip">'
        f'<svg height="18" aria-hidden="true">{labels}</svg></td></tr></tfoot></table></section>'
    )


def difference_text(outcome: Outcome, difference: Interval, text: Text, in_words: bool = False) -> str:
    centre = _number(outcome, difference.centre, "+")
    centre = text("experiment.points", number=centre) if outcome.is_share else centre
    if difference.bounds is None:
        return centre
    low, high = (_number(outcome, bound, "+") for bound in difference.bounds)
    if in_words:
        return text("experiment.with_interval", number=centre, low=low, high=high)
    return f"{centre} [{low}, {high}]"


def _difference(outcome: Outcome, row: Row, text: Text) -> str:
    if row.difference is None:
        return escape(text("experiment.baseline")) if row is outcome.rows[0] else "—"
    tag = "strong" if row.reading in ("higher", "lower") else "small"
    reading = escape(text(f"experiment.reading_{row.reading}"))
    return f"{escape(difference_text(outcome, row.difference, text))}<br><{tag}>{reading}</{tag}>"


def _mean(outcome: Outcome, row: Row) -> str:
    if row.mean is None:
        return "—"
    centre = _number(outcome, row.mean.centre) + "%" * outcome.is_share
    if (bounds := _possible(outcome, row)) is None:
        return centre
    return "{} [{}, {}]".format(centre, *(_number(outcome, bound) for bound in bounds))


def _possible(outcome: Outcome, row: Row) -> tuple[float, float] | None:
    """No mean lies off the scale, so cutting its interval there loses nothing."""
    if row.mean is None or row.mean.bounds is None:
        return None
    low, high = row.mean.bounds
    return max(low, outcome.least), min(high, outcome.most or high)


def _number(outcome: Outcome, value: float, sign: str = "") -> str:
    return (f"{value * 100:{sign}z.1f}" if outcome.is_share else f"{value:{sign}z.2f}").replace("-", "−")


def _ticks(outcome: Outcome) -> list[float]:
    """A score gets its whole scale; a count or a share, round steps from zero."""
    if outcome.most and not outcome.is_share:
        return [outcome.least + n * (outcome.most - outcome.least) / 4 for n in range(5)]
    reach = (value for row in outcome.rows for value in (*row.values, *(_possible(outcome, row) or ())))
    top = max(reach) or 1
    power = 10.0 ** floor(log10(top / 5))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple * 5 >= top)
    step = max(step, 0.01 if outcome.is_share else 1)
    return [n * step for n in range(max(ceil(top / step - 1e-9), 1) + 1)]


def _x(value: float, ticks: list[float]) -> str:
    return f"{(value - ticks[0]) / (ticks[-1] - ticks[0]):.2%}"


def _strip(outcome: Outcome, row: Row, ticks: list[float], text: Text) -> str:
    marks = [
        f'<line class="grid" x1="{x}" x2="{x}" y2="{_HEIGHT}"/>' for x in (_x(tick, ticks) for tick in ticks)
    ]
    for x, count in Counter(_x(value, ticks) for value in row.values).items():
        # Equal values are piled up, so that each run can be seen.
        gap = min(5, 20 / count)
        marks += (f'<circle class="run" cx="{x}" cy="{23 - n * gap:.1f}" r="2.6"/>' for n in range(count))
    if bounds := _possible(outcome, row):
        low, high = (_x(bound, ticks) for bound in bounds)
        marks.append(f'<line class="interval" x1="{low}" x2="{high}" y1="34" y2="34"/>')
    if row.mean:
        marks.append(f'<circle class="mean" cx="{_x(row.mean.centre, ticks)}" cy="34" r="5"/>')
    label = escape(f"{text('experiment.mean')}: {_mean(outcome, row)}")
    return f'<svg height="{_HEIGHT}" role="img" aria-label="{label}">{"".join(marks)}</svg>'
