"""Draws a 16:9 slide. Text keeps its size and is never cut: a box that does not fit is left out."""

from collections.abc import Collection
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from bot.adapters.painter.drawing import FONT, INK, PAPER, png_of, tint, wrap
from bot.core.diagram import Box, Column, Slide

WIDTH, HEIGHT = 1920, 1080
_MARGIN, _GUTTER, _PADDING, _INDENT, _GAP = 56, 48, 18, 40, 16
_TITLE, _LONG_TITLE, _CLAIM, _ANSWER, _SMALL = 50, 36, 29, 26, 20
_LEADING, _MOST_LINES = 1.3, 8
_FULL = WIDTH - 2 * _MARGIN
_HALF = (_FULL - _GUTTER) // 2
_FOOTER = HEIGHT - 64


def draw(slide: Slide) -> bytes:
    return _Canvas().draw(slide)


class _Canvas:
    def __init__(self) -> None:
        self._image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
        self._pen = ImageDraw.Draw(self._image)
        sizes = (_TITLE, _LONG_TITLE, _CLAIM, _ANSWER, _SMALL)
        self._fonts = {size: ImageFont.truetype(FONT, size) for size in sizes}
        # Fitting measures each box many times.
        self._wrap = cache(wrap)

    def draw(self, slide: Slide) -> bytes:
        top = self._heading(slide)
        shown: set[Box] = set()

        def height(boxes: Collection[Box]) -> float:
            columns = max(self._column(column, boxes, _HALF) for column in slide.columns)
            return columns + self._column(slide.below, boxes, _FULL)

        for group in slide.priority:
            has_parent = group[0].parent in (None, *(box.id for box in shown))
            if has_parent and top + height({*shown, *group}) <= _FOOTER - _GAP:
                shown.update(group)
        for number, column in enumerate(slide.columns):
            self._column(column, shown, _HALF, (_MARGIN + number * (_HALF + _GUTTER), top))
        below = top + height(shown) - self._column(slide.below, shown, _FULL)
        self._column(slide.below, shown, _FULL, (_MARGIN, below))
        footer = wrap(slide.footer(shown), self._fonts[_SMALL], _FULL, 2)
        self._write(footer, _MARGIN, _FOOTER, _SMALL, slide.title.colour)
        return png_of(self._image)

    def _heading(self, slide: Slide) -> float:
        """Draws the title and the columns' headings, and gives where they end."""
        title = slide.title
        size = _TITLE if len(wrap(title.text, self._fonts[_TITLE], _FULL, 2)) < 2 else _LONG_TITLE
        top = self._write([title.caption], _MARGIN, 30, _SMALL, title.colour)
        top = self._write(wrap(title.text, self._fonts[size], _FULL, 3), _MARGIN, top, size, INK, 0.8) + _GAP
        headings = [column.heading for column in slide.columns if column.heading]
        font, room = self._fonts[_CLAIM], _HALF - 2 * _PADDING
        texts = [wrap(f"{box.caption}: {box.text}", font, room, 2) for box in headings]
        bottom = top + max((len(lines) * _CLAIM * _LEADING + _PADDING for lines in texts), default=0)
        for number, (box, lines) in enumerate(zip(headings, texts, strict=True)):
            left = _MARGIN + number * (_HALF + _GUTTER)
            self._pen.rounded_rectangle((left, top, left + _HALF, bottom), 8, box.colour)
            self._write(lines, left + _PADDING, top + _PADDING / 2, _CLAIM, PAPER, 0.4)
        return bottom

    def _column(
        self, column: Column, shown: Collection[Box], width: int, at: tuple[float, float] | None = None
    ) -> float:
        """Returns a column's height, and draws it too if `at` is given."""
        left, top = at or (0, 0)
        y, depths = top, dict[int | None, int]({None: -1})
        for box in (box for box in column.boxes if box in shown):
            depths[box.id] = depth = min(depths[box.parent] + 1, 3)
            size, x = _ANSWER if depth else _CLAIM, left + depth * _INDENT + _PADDING
            room = left + width - x - _PADDING
            lines = self._wrap(box.text, self._fonts[size], room, _MOST_LINES + 1)
            if len(lines) > _MOST_LINES:
                return HEIGHT
            start = y + (6 if depth else _GAP)
            y = start + (_SMALL + len(lines) * size) * _LEADING + (4 if depth else _PADDING)
            if not at:
                continue
            if depth:
                self._pen.line(
                    [(x - 36, start + 2), (x - 36, start + 17), (x - 10, start + 17)], box.colour, 3
                )
            else:
                self._pen.rounded_rectangle((left, start, left + width, y), 8, tint(box.colour))
            caption = wrap(box.caption, self._fonts[_SMALL], room, 1)
            start = self._write(caption, x, start + (4 if depth else 8), _SMALL, box.colour, 0.3)
            self._write(lines, x, start, size, INK)
        return y - top

    def _write(self, lines: list[str], x: float, y: float, size: int, colour: str, bold: float = 0) -> float:
        for line in lines:
            middle = y + size * _LEADING / 2
            self._pen.text((x, middle), line, colour, self._fonts[size], anchor="lm", stroke_width=bold)
            y += size * _LEADING
        return y
