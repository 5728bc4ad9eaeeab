"""The series of an Office chart, from the copy of the data that the chart keeps."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

from lxml.etree import _Element as Element

# In a number format: quoted or escaped letters, spacing, and colours or locales.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General', re.I)
_PLAIN_NUMBER = re.compile(r"[$€£¥ ]*[#,0]*0(?:\.(0+))?[% ]*")


def series_lines(chart: Element) -> Iterator[str]:
    system = chart.find("{*}date1904")
    is_1904 = system is not None and system.get("val", "1") in ("1", "true")
    epoch = datetime(1904, 1, 1, tzinfo=UTC) if is_1904 else datetime(1899, 12, 30, tzinfo=UTC)
    for series in chart.iter("{*}ser"):
        levels = [
            _points(level, epoch)
            for axis in series.iterchildren("{*}cat", "{*}xVal")
            for level in axis.findall(".//{*}lvl") or [axis]
        ]
        labels = _labels(series)
        values = (_points(axis, epoch, labels) for axis in series.iterchildren("{*}val", "{*}yVal"))
        pairs = (
            ": ".join(filter(None, (_category(levels, place), value)))
            for place, value in sorted(next(values, {}).items())
        )
        name = " ".join(part.text or "" for part in series.iterfind("{*}tx//{*}v"))
        yield " | ".join(filter(None, (name, *pairs)))


def _category(levels: list[dict[int, str]], place: int) -> str:
    """An upper level names only the first point that it covers."""
    upper = (level.get(max((n for n in level if n <= place), default=0), "") for level in levels[:0:-1])
    return " ".join(filter(None, (*upper, levels[0].get(place) if levels else "")))


def _labels(series: Element) -> Element | None:
    """The settings of its labels, if they show its values."""
    labels = next(iter(series.findall("{*}dLbls") + series.findall("../{*}dLbls")), None)
    return None if labels is None or labels.find("{*}showVal[@val='1']") is None else labels


def _points(axis: Element, epoch: datetime, labels: Element | None = None) -> dict[int, str]:
    own = None if labels is None else labels.find("{*}numFmt[@sourceLinked='0']")
    form = None if own is None else own.get("formatCode")
    usual = axis.findtext(".//{*}formatCode")
    return {
        int(point.get("idx", "0")): _shown(
            point.findtext("{*}v") or "", form or point.get("formatCode", usual), epoch, labels is not None
        )
        for point in axis.iter("{*}pt")
    }


def _shown(value: str, form: str | None, epoch: datetime, is_label: bool) -> str:
    if form is None:
        return value
    codes = _LITERAL.sub("", form).partition(";")[0].lower()
    places = _PLAIN_NUMBER.fullmatch(codes) if is_label else None
    try:
        number = float(value)
        if "%" in codes:
            return f"{_rounded(number * 100, places)}%"
        if pattern := _date_pattern(codes):
            return (epoch + timedelta(seconds=round(number * 86_400))).strftime(pattern)
        return _rounded(number, places) + "%" * ("%" in form or "％" in form)
    except (ValueError, ArithmeticError):
        return value


def _rounded(number: float, places: re.Match[str] | None) -> str:
    """As its label shows it, since that is the figure that people quote."""
    exact = f"{number:.15g}"
    if not places:
        return exact
    step = Decimal(10) ** -len(places[1] or "")
    return f"{Decimal(exact).quantize(step, ROUND_HALF_UP):f}"


def _date_pattern(codes: str) -> str:
    if "h" in codes or "s" in codes:
        return "%Y-%m-%d " * ("d" in codes) + "%H:%M" + ":%S" * ("s" in codes)
    return "%Y-%m-%d" if "d" in codes else "%Y-%m" if "m" in codes else "%Y" if "y" in codes else ""
