"""Finds each arrow a way up to its box, with at most two bends, that passes under no other box."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from bot.core.diagram import Arrow

Point = tuple[float, float]
_CLEARANCE = 24
_STEP = 10
# Arrows of different kinds leave and reach a box's side at different heights.
_SPREAD = 48


class Edges(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def route(arrows: Sequence[Arrow], places: Mapping[int, Edges], width: int) -> dict[Arrow, list[Point]]:
    """The kind listed first chooses first, and an arrow with no clear way is left out."""
    routes: dict[Arrow, list[Point]] = {}
    strokes = list(dict.fromkeys(arrow.stroke for arrow in arrows))
    for arrow in sorted(arrows, key=lambda a: (strokes.index(a.stroke), a.source - a.target)):
        # Like arrows to one box may share a line.
        taken = [
            segment
            for other, path in routes.items()
            if (other.target, other.stroke) != (arrow.target, arrow.stroke)
            for segment in pairwise(path)
        ]
        boxes = [edges for number, edges in places.items() if number not in (arrow.source, arrow.target)]
        shift = _SPREAD * (0, -1, 1)[strokes.index(arrow.stroke) % 3]
        for path in _paths(places[arrow.source], places[arrow.target], width, shift):
            if all(_is_clear(start, end, boxes, taken) for start, end in pairwise(path)):
                routes[arrow] = path
                break
    return routes


def _paths(source: Edges, target: Edges, width: int, shift: float) -> Iterator[list[Point]]:
    """Straight ones first, then those nearest the middle of the page; the margins come last."""

    def ends(box: Edges, x: float, y: float) -> list[Point] | None:
        if box.left + 2 * _CLEARANCE <= x <= box.right - 2 * _CLEARANCE:
            return [(x, y)]
        level = (box.top + box.bottom) / 2 + shift
        side = box.left if x < box.left else box.right
        return None if box.left - 60 < x < box.right + 60 else [(side, level), (x, level)]

    middle = (max(source.left, target.left) + min(source.right, target.right)) / 2
    paths = [
        (len(start) + len(end), abs(x - middle), [*start, *reversed(end)])
        for x in range(40, width - 39, _STEP)
        if (start := ends(source, x, source.top)) and (end := ends(target, x, target.bottom))
    ]
    return (path for _, _, path in sorted(paths))


def _is_clear(start: Point, end: Point, boxes: Sequence[Edges], taken: Sequence[tuple[Point, Point]]) -> bool:
    """Lines may cross, but not run together."""
    line, is_upright = _around(start, end, _CLEARANCE), start[0] == end[0]
    parallel = (_around(a, b, _CLEARANCE) for a, b in taken if (a[0] == b[0]) == is_upright)
    return not any(
        line.left < o.right and o.left < line.right and line.top < o.bottom and o.top < line.bottom
        for o in (*boxes, *parallel)
    )


def _around(start: Point, end: Point, room: float) -> Edges:
    (left, right), (top, bottom) = sorted((start[0], end[0])), sorted((start[1], end[1]))
    if left == right:
        return Edges(left - room, top, right + room, bottom)
    return Edges(left, top - room / 2, right, bottom + room / 2)
