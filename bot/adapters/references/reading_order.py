"""Puts the boxes of a slide in the order in which they are read, by cutting along the gaps between them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

# Boxes are drawn roughly, and often overlap at their edges.
_EDGE = 0.1
_MOST_BOXES = 300

Span = tuple[float, float]


class Box(NamedTuple):
    text: str
    place: tuple[Span, Span] | None
    """Where it starts and ends, across and then down."""


def box_at(
    text: str, left: float | None, top: float | None, width: float | None, height: float | None
) -> Box:
    if left is None or top is None or width is None or height is None:
        return Box(text, None)
    return Box(text, ((left, left + width), (top, top + height)))


def as_one(boxes: Iterable[Box]) -> Box:
    """The box around them all, with their text in order. Those that have no place come last."""
    filled = [box for box in boxes if box.text.strip()]
    placed = [box for box in filled if box.place]
    ordered = (
        *(_ordered(placed) if len(placed) <= _MOST_BOXES else placed),
        *(b for b in filled if not b.place),
    )
    return Box(
        "\n".join(box.text for box in ordered), (_span(placed, 0), _span(placed, 1)) if placed else None
    )


def _ordered(boxes: list[Box]) -> Iterator[Box]:
    columns, rows = _cut(boxes, 0), _cut(boxes, 1)
    if len(columns) > 1:
        parts = rows if _are_labelled_rows(columns, rows) else columns
    elif len(rows) > 1:
        # Columns may lie between a heading and a last line that both span them.
        parts = rows[:1]
        for row in rows[1:]:
            if len(_cut(parts[-1], 0)) > 1 and len(_cut(parts[-1] + row, 0)) > 1:
                parts[-1] = parts[-1] + row
            else:
                parts.append(row)
    else:
        yield from sorted(boxes, key=lambda box: (_span([box], 1)[0], _span([box], 0)[0]))
        return
    for part in parts:
        yield from _ordered(part)


def _are_labelled_rows(columns: list[list[Box]], rows: list[list[Box]]) -> bool:
    """A narrow column beside a wide one, box for box, is dates or labels with their text."""
    widths = [end - start for start, end in (_span(column, 0) for column in columns)]
    is_grid = len(rows) > 1 and all(len(column) == len(rows) for column in columns)
    return is_grid and max(widths) >= 2 * min(widths)


def _cut(boxes: list[Box], axis: int) -> list[list[Box]]:
    parts: list[list[Box]] = []
    reach = float("-inf")
    for box in sorted(boxes, key=lambda box: _span([box], axis)):
        start, end = _span([box], axis)
        edge = (end - start) * _EDGE
        if start + edge >= reach:
            parts.append([])
        parts[-1].append(box)
        reach = max(reach, end - edge)
    return parts


def _span(boxes: list[Box], axis: int) -> Span:
    spans = [box.place[axis] for box in boxes if box.place]
    return min(start for start, _ in spans), max(end for _, end in spans)
