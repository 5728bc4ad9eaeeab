"""Draws a tree so that three columns can be read at a phone's width."""

from PIL import Image, ImageDraw

from bot.adapters.painter.boxes import CAPTION_LINE, INK, LINE, MARGIN, PADDING, PAPER, Boxes, png_of
from bot.adapters.painter.layout import Point, lay_out
from bot.adapters.painter.lettering import wrap
from bot.core.diagram import Box, Diagram

_GAP = (52, 16)
_CURVE_STEPS = 32
# By the number of columns. The leaves get the most room, since there are the most of them.
_WIDTHS = {1: (900,), 2: (420, 720), 3: (300, 400, 540)}


def draw(diagram: Diagram) -> bytes:
    boxes = Boxes()
    small = boxes.small
    columns: dict[int, int] = {}
    for box in diagram.boxes:
        columns[box.id] = 0 if box.parent is None else columns[box.parent] + 1
    widths = _WIDTHS[min(max(columns.values()) + 1, 3)]
    lines, sizes = {}, dict[int, Point]()
    for box in diagram.boxes:
        width = widths[min(columns[box.id], 2)]
        lines[box.id] = boxes.lines(box, width, 8 if box.parent is None else 4)
        sizes[box.id] = width, boxes.height(box, lines[box.id])
    layout = lay_out(diagram.boxes, sizes, _GAP)

    full, step = layout.size[0], CAPTION_LINE + LINE + 2 * PADDING + _GAP[1]
    top, footer = MARGIN + step * len(diagram.trail), wrap(diagram.footer, small, full, 3)
    bottom = top + layout.size[1] + MARGIN
    image = Image.new("RGB", (round(full + 2 * MARGIN), round(bottom + LINE * len(footer))), PAPER)
    pen = ImageDraw.Draw(image)

    def draw_box(box: Box, left: float, upper: float, size: Point, text: list[str]) -> None:
        boxes.draw(pen, box, (left, upper, left + size[0], upper + size[1]), text)

    if diagram.trail:
        x, y = layout.centres[diagram.boxes[0].id]
        pen.line([(MARGIN + x, MARGIN), (MARGIN + x, top + y)], diagram.boxes[0].colour, 4)
    for number, box in enumerate(diagram.trail):
        text = boxes.lines(box, full, 1)
        draw_box(box, MARGIN, MARGIN + step * number, (full, step - _GAP[1]), text)
    for box in diagram.boxes[1:]:
        assert box.parent is not None
        (x0, y0), (x1, y1) = layout.centres[box.parent], layout.centres[box.id]
        curve = _curve((x0 + sizes[box.parent][0] / 2, y0), (x1 - sizes[box.id][0] / 2, y1))
        pen.line([(MARGIN + x, top + y) for x, y in curve], box.colour, 4, "curve")
    for box in diagram.boxes:
        (x, y), size = layout.centres[box.id], sizes[box.id]
        draw_box(box, MARGIN + x - size[0] / 2, top + y - size[1] / 2, size, lines[box.id])
    for number, line in enumerate(footer):
        pen.text((MARGIN, bottom + LINE * number - 8), line, INK, small)
    return png_of(image)


def _curve(start: Point, end: Point) -> list[Point]:
    """An S that leaves and arrives level."""
    (x, y), across, down = start, end[0] - start[0], end[1] - start[1]
    steps = (step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1))
    return [(x + across * (1.5 * t * (1 - t) + t**3), y + down * t * t * (3 - 2 * t)) for t in steps]
