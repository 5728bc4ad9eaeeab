"""95% confidence intervals for small samples: Student's for a mean, Welch's for a difference.

SciPy would add 170 MB to the install for one function. The tests hold these to its answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import atan, cos, exp, lgamma, pi, sqrt, tan
from statistics import fmean, variance

_LEVEL = 0.95
_SLICES = 200


@dataclass(frozen=True, slots=True)
class Interval:
    centre: float
    bounds: tuple[float, float] | None = None
    """None for a single run, and for runs that all agree: no width would claim a certainty."""


def mean_interval(values: Sequence[float]) -> Interval:
    if len(values) < 2:
        return Interval(fmean(values))
    return _around(fmean(values), variance(values) / len(values), len(values) - 1)


def difference_interval(values: Sequence[float], baseline: Sequence[float]) -> Interval:
    difference = fmean(values) - fmean(baseline)
    if min(len(values), len(baseline)) < 2:
        return Interval(difference)
    own, other = (variance(sample) / len(sample) for sample in (values, baseline))
    if not own + other:
        return Interval(difference)
    freedom = (own + other) ** 2 / (own**2 / (len(values) - 1) + other**2 / (len(baseline) - 1))
    return _around(difference, own + other, freedom)


def critical_t(freedom: float) -> float:
    """Student's t for 95%, by Newton's method: with t = √ν·tan θ, the density goes as cos θ^(ν − 1)."""
    scale = 2 * exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(pi)

    def density(angle: float) -> float:
        return float(scale * cos(angle) ** (freedom - 1))

    # From below, where a concave function keeps every step short of the answer.
    angle = atan(1.9 / sqrt(freedom))
    for _ in range(8):
        step = angle / _SLICES
        inner = sum((4 if n % 2 else 2) * density(n * step) for n in range(1, _SLICES))
        covered = (density(0) + inner + density(angle)) * step / 3
        angle += (_LEVEL - covered) / density(angle)
    return sqrt(freedom) * tan(angle)


def _around(centre: float, squared_error: float, freedom: float) -> Interval:
    margin = critical_t(freedom) * sqrt(squared_error)
    return Interval(centre, (centre - margin, centre + margin) if margin else None)
