"""Draws a diagram so that three columns can be read at a phone's width."""

from io import BytesIO

from PIL import Image, ImageColor, ImageDraw, ImageFont

from bot.adapters.fonts import FONT
from bot.adapters.painter.layout import Point, lay_out
from bot.adapters.painter.lettering import wrap
from bot.core.diagram import Box, Diagram

TEXT_SIZE, _CAPTION_SIZE = 42, 32
_LINE, _CAPTION_LINE, _PADDING, _MARGIN = 52, 42, 16, 24
_GAP = (52, 16)
_CURVE_STEPS = 32
# By the number of columns. The leaves get the most room, since there are the most of them.
_WIDTHS = {1: (900,), 2: (420, 720), 3: (300, 400, 540)}
_PAPER, _INK = "#FFFFFF", "#1B1F24"


def draw(diagram: Diagram) -> bytes:
    # A font may not be shared between threads.
    font, small = (ImageFont.truetype(FONT, size) for size in (TEXT_SIZE, _CAPTION_SIZE))
    columns: dict[int, int] = {}
    for box in diagram.boxes:
        columns[box.id] = 0 if box.parent is None else columns[box.parent] + 1
    widths = _WIDTHS[min(max(columns.values()) + 1, 3)]
    lines, sizes = {}, dict[int, Point]()
    for box in diagram.boxes:
        width = widths[min(columns[box.id], 2)]
        lines[box.id] = wrap(box.text, font, width - 2 * _PADDING, 8 if box.parent is None else 4)
        sizes[box.id] = width, _CAPTION_LINE + _LINE * len(lines[box.id]) + 2 * _PADDING
    layout = lay_out(diagram.boxes, sizes, _GAP)

    full, step = layout.size[0], _CAPTION_LINE + _LINE + 2 * _PADDING + _GAP[1]
    top, footer = _MARGIN + step * len(diagram.trail), wrap(diagram.footer, small, full, 3)
    bottom = top + layout.size[1] + _MARGIN
    image = Image.new("RGB", (round(full + 2 * _MARGIN), round(bottom + _LINE * len(footer))), _PAPER)
    pen = ImageDraw.Draw(image)

    def draw_box(box: Box, left: float, upper: float, size: Point, text: list[str]) -> None:
        right, outline = left + size[0], 8 if box.is_current else 3
        pen.rounded_rectangle(
            (left, upper, right, upper + size[1]), 18, _tint(box.colour), box.colour, outline
        )
        y, room = upper + _PADDING - 6, size[0] - 2 * _PADDING - small.getlength(box.badge)
        pen.text((left + _PADDING, y), "".join(wrap(box.caption, small, room, 1)), box.colour, small)
        pen.text((right - _PADDING, y), box.badge, _INK, small, anchor="ra", stroke_width=0.6)
        for number, line in enumerate(text):
            pen.text((left + _PADDING, y + _CAPTION_LINE + number * _LINE - 4), line, _INK, font)

    if diagram.trail:
        x, y = layout.centres[diagram.boxes[0].id]
        pen.line([(_MARGIN + x, _MARGIN), (_MARGIN + x, top + y)], diagram.boxes[0].colour, 4)
    for number, box in enumerate(diagram.trail):
        text = wrap(box.text, font, full - 2 * _PADDING, 1)
        draw_box(box, _MARGIN, _MARGIN + step * number, (full, step - _GAP[1]), text)
    for box in diagram.boxes[1:]:
        assert box.parent is not None
        (x0, y0), (x1, y1) = layout.centres[box.parent], layout.centres[box.id]
        curve = _curve((x0 + sizes[box.parent][0] / 2, y0), (x1 - sizes[box.id][0] / 2, y1))
        pen.line([(_MARGIN + x, top + y) for x, y in curve], box.colour, 4, "curve")
    for box in diagram.boxes:
        (x, y), size = layout.centres[box.id], sizes[box.id]
        draw_box(box, _MARGIN + x - size[0] / 2, top + y - size[1] / 2, size, lines[box.id])
    for number, line in enumerate(footer):
        pen.text((_MARGIN, bottom + _LINE * number - 8), line, _INK, small)
    image.save(png := BytesIO(), "PNG")
    return png.getvalue()


def _curve(start: Point, end: Point) -> list[Point]:
    """An S that leaves and arrives level."""
    (x, y), across, down = start, end[0] - start[0], end[1] - start[1]
    steps = (step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1))
    return [(x + across * (1.5 * t * (1 - t) + t**3), y + down * t * t * (3 - 2 * t)) for t in steps]


def _tint(colour: str) -> tuple[int, ...]:
    return tuple(round(255 - (255 - channel) * 0.12) for channel in ImageColor.getrgb(colour))
