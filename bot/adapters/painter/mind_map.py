"""Lays out and draws a tree so that three columns can be read at a phone's width."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

from bot.adapters.painter.drawing import FONT, INK, PAPER, drawable, png_of, tint, wrap
from bot.core.diagram import Box, Diagram

_GAP = (52, 16)
_CURVE_STEPS = 32
# By the number of columns. The leaves get the most room, since there are the most of them.
_WIDTHS = {1: (900,), 2: (420, 720), 3: (300, 400, 540)}
TEXT_SIZE, _CAPTION_SIZE = 42, 32
_LINE, _CAPTION_LINE, _PADDING, _MARGIN = 52, 42, 16, 24

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Layout:
    size: Point
    centres: dict[int, Point]


def draw(diagram: Diagram) -> bytes:
    boxes = _Boxes()
    small = boxes.small
    columns: dict[int, int] = {}
    for box in diagram.boxes:
        columns[box.id] = 0 if box.parent is None else columns[box.parent] + 1
    widths = _WIDTHS[min(max(columns.values()) + 1, 3)]
    lines, sizes = {}, dict[int, Point]()
    for box in diagram.boxes:
        width = widths[min(columns[box.id], 2)]
        lines[box.id] = boxes.lines(box, width, 8 if box.parent is None else 4)
        sizes[box.id] = width, _CAPTION_LINE + _LINE * len(lines[box.id]) + 2 * _PADDING
    layout = lay_out(diagram.boxes, sizes, _GAP)

    full, step = layout.size[0], _CAPTION_LINE + _LINE + 2 * _PADDING + _GAP[1]
    top, footer = _MARGIN + step * len(diagram.trail), wrap(diagram.footer, small, full, 3)
    bottom = top + layout.size[1] + _MARGIN
    image = Image.new("RGB", (round(full + 2 * _MARGIN), round(bottom + _LINE * len(footer))), PAPER)
    pen = ImageDraw.Draw(image)

    if diagram.trail:
        x, y = layout.centres[diagram.boxes[0].id]
        pen.line([(_MARGIN + x, _MARGIN), (_MARGIN + x, top + y)], diagram.boxes[0].colour, 4)
    for number, box in enumerate(diagram.trail):
        text = boxes.lines(box, full, 1)
        boxes.draw(pen, box, (_MARGIN, _MARGIN + step * number), (full, step - _GAP[1]), text)
    for box in diagram.boxes[1:]:
        assert box.parent is not None
        (x0, y0), (x1, y1) = layout.centres[box.parent], layout.centres[box.id]
        curve = _curve((x0 + sizes[box.parent][0] / 2, y0), (x1 - sizes[box.id][0] / 2, y1))
        pen.line([(_MARGIN + x, top + y) for x, y in curve], box.colour, 4, "curve")
    for box in diagram.boxes:
        (x, y), size = layout.centres[box.id], sizes[box.id]
        boxes.draw(pen, box, (_MARGIN + x - size[0] / 2, top + y - size[1] / 2), size, lines[box.id])
    for number, line in enumerate(footer):
        pen.text((_MARGIN, bottom + _LINE * number - 8), line, INK, small)
    return png_of(image)


def lay_out(boxes: Sequence[Box], sizes: Mapping[int, Point], gap: Point) -> Layout:
    """Places a tree from left to right, from the top left. A column's boxes must be equally wide."""

    def branch(root: int, left: float) -> dict[int, Point]:
        """The centres of a box and all below it, with the box midway between its first and last child."""
        children = sorted(box.id for box in boxes if box.parent == root)
        placed: dict[int, Point] = {}
        for child in children:
            new = branch(child, left + sizes[root][0] + gap[0])
            # Only boxes in the same column can collide, so a leaf can sit close to a large branch.
            overlaps = (
                above - below + (sizes[a][1] + sizes[b][1]) / 2 + gap[1]
                for a, (column, above) in placed.items()
                for b, (x, below) in new.items()
                if x == column
            )
            drop = max(overlaps, default=0)
            placed |= {n: (x, y + drop) for n, (x, y) in new.items()}
        middle = (placed[children[0]][1] + placed[children[-1]][1]) / 2 if children else 0
        return placed | {root: (left + sizes[root][0] / 2, middle)}

    centres = branch(boxes[0].id, 0)
    top = min(y - sizes[n][1] / 2 for n, (_, y) in centres.items())
    right, bottom = (max(centres[n][axis] + sizes[n][axis] / 2 for n in centres) for axis in (0, 1))
    return Layout((right, bottom - top), {n: (x, y - top) for n, (x, y) in centres.items()})


def _curve(start: Point, end: Point) -> list[Point]:
    """An S that leaves and arrives level."""
    (x, y), across, down = start, end[0] - start[0], end[1] - start[1]
    steps = (step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1))
    return [(x + across * (1.5 * t * (1 - t) + t**3), y + down * t * t * (3 - 2 * t)) for t in steps]


class _Boxes:
    """Measures and draws boxes. Each picture has its own, since threads may not share a font."""

    def __init__(self) -> None:
        self.font, self.small = (ImageFont.truetype(FONT, size) for size in (TEXT_SIZE, _CAPTION_SIZE))

    def lines(self, box: Box, width: float, most: int) -> list[str]:
        return wrap(box.text, self.font, width - 2 * _PADDING, most)

    def draw(self, pen: ImageDraw.ImageDraw, box: Box, corner: Point, size: Point, lines: list[str]) -> None:
        (left, top), small, badge = corner, self.small, drawable(box.badge)
        right = left + size[0]
        edges = left, top, right, top + size[1]
        pen.rounded_rectangle(edges, 18, tint(box.colour), box.colour, 8 if box.is_current else 3)
        x, y, room = left + _PADDING, top + _PADDING - 6, right - left - 2 * _PADDING
        pen.text(
            (x, y), "".join(wrap(box.caption, small, room - small.getlength(badge), 1)), box.colour, small
        )
        pen.text((right - _PADDING, y), badge, INK, small, anchor="ra", stroke_width=0.6)
        for number, line in enumerate(lines):
            pen.text((x, y + _CAPTION_LINE + number * _LINE - 4), line, INK, self.font)
