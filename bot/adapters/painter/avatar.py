"""Avatars as square PNG files."""

import io
import unicodedata
from contextlib import suppress
from functools import lru_cache

from PIL import Image, ImageColor, ImageDraw, ImageFont, ImageOps

from bot.adapters.painter.drawing import FONT, png_of

_SIZE = 256
_MOST_PIXELS = 50_000_000
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
_DOT = "●"
_NOT_IN_ANY_FONT = "\uffff"


@lru_cache(maxsize=8)
def square(content: bytes) -> bytes:
    """The middle of a picture, without its metadata. Raises `ValueError` for anything else."""
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise ValueError("too many pixels")
            image.draft(None, (_SIZE, _SIZE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
            return png_of(ImageOps.fit(upright, (_SIZE, _SIZE), Image.Resampling.LANCZOS))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError("not a picture") from error


def draw_initial(name: str, colour: str) -> bytes:
    image = Image.new("RGB", (_SIZE, _SIZE), colour)
    red, green, blue = ImageColor.getrgb(colour)[:3]
    ink = "#202020" if 0.299 * red + 0.587 * green + 0.114 * blue > 160 else "#FFFFFF"
    font = ImageFont.truetype(FONT, _SIZE * 0.56)
    initial, draw = _initial(name, font), ImageDraw.Draw(image)
    # Centred on its ink, since Latin letters and kanji sit differently on the line.
    left, top, right, bottom = draw.textbbox((0, 0), initial, font)
    corner = ((_SIZE - left - right) / 2, (_SIZE - top - bottom) / 2)
    draw.text(corner, initial, ink, font, stroke_width=1, stroke_fill=ink)
    return png_of(image)


def _initial(name: str, font: ImageFont.FreeTypeFont) -> str:
    """The first letter or digit, without its accent if the font lacks that."""
    letter = next(filter(str.isalnum, unicodedata.normalize("NFKC", name).upper()), _DOT)
    candidates = [letter]
    with suppress(KeyError):
        candidates.append(unicodedata.lookup(unicodedata.name(letter, "").partition(" WITH ")[0]))
    missing = bytes(font.getmask(_NOT_IN_ANY_FONT))
    return next((each for each in candidates if bytes(font.getmask(each)) != missing), _DOT)
