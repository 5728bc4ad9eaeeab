"""The numbers and positions that `plot.html` shows for one outcome."""

from collections import Counter
from collections.abc import Callable, Iterator
from math import ceil, floor, log10

from bot.features.experiment.findings import Outcome, Row
from bot.features.experiment.intervals import Interval

Text = Callable[..., str]


def difference_text(outcome: Outcome, difference: Interval, text: Text, in_words: bool = False) -> str:
    centre = _number(outcome, difference.centre, "+")
    centre = text("experiment.points", number=centre) if outcome.is_share else centre
    if difference.bounds is None:
        return centre
    low, high = (_number(outcome, bound, "+") for bound in difference.bounds)
    if in_words:
        return text("experiment.with_interval", number=centre, low=low, high=high)
    return f"{centre} [{low}, {high}]"


def mean_text(outcome: Outcome, row: Row) -> str:
    if row.mean is None:
        return "—"
    centre = _number(outcome, row.mean.centre) + "%" * outcome.is_share
    if (bounds := bounds_of(outcome, row)) is None:
        return centre
    return "{} [{}, {}]".format(centre, *(_number(outcome, bound) for bound in bounds))


def bounds_of(outcome: Outcome, row: Row) -> tuple[float, float] | None:
    """A mean's interval, cut to the scale. No mean lies off the scale, so that loses nothing."""
    if row.mean is None or row.mean.bounds is None:
        return None
    low, high = row.mean.bounds
    return max(low, outcome.least), min(high, outcome.most or high)


def _number(outcome: Outcome, value: float, sign: str = "") -> str:
    return (f"{value * 100:{sign}z.1f}" if outcome.is_share else f"{value:{sign}z.2f}").replace("-", "−")


def ticks_of(outcome: Outcome) -> list[float]:
    """The axis ticks: the whole scale for a score, and round steps from zero for a count or share."""
    if outcome.most and not outcome.is_share:
        return [outcome.least + n * (outcome.most - outcome.least) / 4 for n in range(5)]
    reach = (value for row in outcome.rows for value in (*row.values, *(bounds_of(outcome, row) or ())))
    top = max(reach) or 1
    power = 10.0 ** floor(log10(top / 5))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple * 5 >= top)
    step = max(step, 0.01 if outcome.is_share else 1)
    return [n * step for n in range(max(ceil(top / step - 1e-9), 1) + 1)]


def x(value: float, ticks: list[float]) -> str:
    return f"{(value - ticks[0]) / (ticks[-1] - ticks[0]):.2%}"


def dots(row: Row, ticks: list[float]) -> Iterator[tuple[str, str]]:
    """Where each run is drawn. Equal values are piled up, so that each can be seen."""
    for across, count in Counter(x(value, ticks) for value in row.values).items():
        gap = min(5, 20 / count)
        yield from ((across, f"{23 - n * gap:.1f}") for n in range(count))
