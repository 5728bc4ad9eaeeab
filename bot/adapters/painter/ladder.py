"""Draws rows of boxes down the page, with arrows back up it."""

from itertools import pairwise
from math import dist

from PIL import Image, ImageDraw

from bot.adapters.painter.boxes import CAPTION_LINE, INK, MARGIN, PAPER, Boxes, png_of
from bot.adapters.painter.lettering import wrap
from bot.adapters.painter.routes import Edges, Point, route
from bot.core.diagram import Ladder, Stroke

_WIDTH, _GAP, _MOST_LINES = 1400, 96, 7
# Each side's lane juts out beyond the middle one, so that an arrow can pass it.
_LANES = {"left": (110, 1070), "right": (330, 1290), "middle": (250, 1150), "wide": (110, 1290)}
_HALVES = {"left": (110, 685), "right": (715, 1290)}
_HEAD, _DISC, _SAMPLE = 28, 22, 150


def draw(ladder: Ladder) -> bytes:
    boxes, places, lines = Boxes(), dict[int, Edges](), dict[int, list[str]]()
    top: float = 2 * MARGIN + (72 if ladder.legend else 0)
    for row in ladder.rows:
        spans = {box: (_HALVES if len(row) > 1 else _LANES)[lane] for box, lane in row}
        for box, (left, right) in spans.items():
            lines[box.id] = boxes.lines(box, right - left, _MOST_LINES)
        height = max(boxes.height(box, lines[box.id]) for box in spans)
        places |= {box.id: Edges(left, top, right, top + height) for box, (left, right) in spans.items()}
        top += height + _GAP
    margin, top = _LANES["wide"][0], top - _GAP / 2
    footer = [line for note in ladder.notes for line in wrap(note, boxes.small, _WIDTH - 2 * margin, 5)]
    image = Image.new("RGB", (_WIDTH, round(top + CAPTION_LINE * len(footer) + 2 * MARGIN)), PAPER)
    pen = ImageDraw.Draw(image)

    for box, _ in (placed for row in ladder.rows for placed in row):
        boxes.draw(pen, box, places[box.id], lines[box.id])
    arrows = [(arrow.stroke, path) for arrow, path in route(ladder.arrows, places, _WIDTH).items()]
    for number, (stroke, meaning) in enumerate(ladder.legend):
        start, level = margin + 400 * number, 2 * MARGIN + 12
        arrows.append((stroke, [(start, level), (start + _SAMPLE, level)]))
        pen.text((start + _SAMPLE + 14, level), meaning, INK, boxes.font, anchor="lm")
    for stroke, path in arrows:
        _line(pen, stroke, path)
    for stroke, path in arrows:
        x, y = path[1] if len(path) > 2 else _along(path[0], path[1], (dist(*path) - _HEAD) / 2)
        pen.circle((x, y), _DISC, stroke.colour)
        pen.text((x, y - 2), stroke.sign, PAPER, boxes.small, anchor="mm", stroke_width=1)
    for number, line in enumerate(footer):
        pen.text((margin, top + CAPTION_LINE * number), line, INK, boxes.small)
    return png_of(image)


def _line(pen: ImageDraw.ImageDraw, stroke: Stroke, path: list[Point]) -> None:
    tip, neck = path[-1], _along(path[-1], path[-2], _HEAD)
    # From the tip, so that the dashes of arrows that share a line fall together.
    for start, end in pairwise([neck, *reversed(path[:-1])]):
        length = round(dist(start, end))
        on, off = stroke.dash or (length, 1)
        for offset in range(0, length, on + off):
            pen.line(
                [_along(start, end, offset), _along(start, end, min(offset + on, length))], stroke.colour, 6
            )
    across, down = (tip[1] - neck[1]) * 0.6, (neck[0] - tip[0]) * 0.6
    pen.polygon([tip, (neck[0] + across, neck[1] + down), (neck[0] - across, neck[1] - down)], stroke.colour)


def _along(start: Point, end: Point, length: float) -> Point:
    share = length / dist(start, end)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
