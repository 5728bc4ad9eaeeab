"""What every picture is made of: boxes of text, on paper, large enough to read at a phone's width."""

from io import BytesIO

from PIL import Image, ImageColor, ImageDraw, ImageFont

from bot.adapters.fonts import FONT
from bot.adapters.painter.lettering import drawable, wrap
from bot.core.diagram import Box

TEXT_SIZE, _CAPTION_SIZE = 42, 32
LINE, CAPTION_LINE, PADDING, MARGIN = 52, 42, 16, 24
PAPER, INK = "#FFFFFF", "#1B1F24"


class Boxes:
    """One for each picture, since a font may not be shared between threads."""

    def __init__(self) -> None:
        self.font, self.small = (ImageFont.truetype(FONT, size) for size in (TEXT_SIZE, _CAPTION_SIZE))

    def lines(self, box: Box, width: float, most: int) -> list[str]:
        return wrap(box.text, self.font, width - 2 * PADDING, most)

    def height(self, box: Box, lines: list[str]) -> float:
        return CAPTION_LINE + LINE * len(lines) + 2 * PADDING

    def draw(
        self, pen: ImageDraw.ImageDraw, box: Box, edges: tuple[float, float, float, float], lines: list[str]
    ) -> None:
        (left, top, right, _), small, badge = edges, self.small, drawable(box.badge)
        pen.rounded_rectangle(edges, 18, tint(box.colour), box.colour, 8 if box.is_current else 3)
        x, y, room = left + PADDING, top + PADDING - 6, right - left - 2 * PADDING
        pen.text(
            (x, y), "".join(wrap(box.caption, small, room - small.getlength(badge), 1)), box.colour, small
        )
        pen.text((right - PADDING, y), badge, INK, small, anchor="ra", stroke_width=0.6)
        for number, line in enumerate(lines):
            pen.text((x, y + CAPTION_LINE + number * LINE - 4), line, INK, self.font)


def png_of(image: Image.Image) -> bytes:
    image.save(png := BytesIO(), "PNG")
    return png.getvalue()


def tint(colour: str) -> tuple[int, ...]:
    return tuple(round(255 - (255 - channel) * 0.12) for channel in ImageColor.getrgb(colour))
