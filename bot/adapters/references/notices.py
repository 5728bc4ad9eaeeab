"""Makes a reading's warnings."""

from collections.abc import Iterable
from itertools import groupby

from bot.core.causes import Cause

_MOST_RANGES = 20


def about_pages(key: str, numbers: Iterable[int]) -> tuple[Cause, ...]:
    """A warning that names pages, as in "2, 5–7"; none if there are no pages to name."""
    runs = groupby(enumerate(sorted(set(numbers))), key=lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    names = [f"{span[0]}–{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
    if len(names) > _MOST_RANGES:
        names[_MOST_RANGES - 1 : -1] = ["…"]
    return (Cause(key=key, values={"pages": ", ".join(names)}),) if names else ()


def about_pictures(count: int) -> tuple[Cause, ...]:
    return (Cause(key="references.pictures_skipped", values={"count": count}),) if count else ()
