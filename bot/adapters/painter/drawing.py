"""What every picture is drawn with: the font, line breaking for English and Japanese, and colours."""

import re
from importlib.resources import files
from io import BytesIO

from PIL import Image, ImageColor
from PIL.ImageFont import FreeTypeFont

FONT = str(files(__package__) / "NotoSansJP-Regular.otf")
"""Latin, kana and kanji, but no emoji. It is shipped so that no picture depends on the system's fonts."""
PAPER, INK = "#FFFFFF", "#1B1F24"

# A Latin word or one other character, with the signs and the mark that may not end or begin a line.
_UNIT = re.compile(
    r"[「『（“‘]*(?:[!-,.-Z\\-ɏ’]+-?|\S)[”、。，？！」』）ーっゃゅょッャュョ]{0,3}"
    r"(?: ?\[\d{0,3} ?[✓×⇄?]?\][.,、。]?)? ?"
)
# The font has no emoji, and would draw a box for each.
_UNDRAWABLE = re.compile(
    "(?!✓)[\x00-\x08\x0e-\x1f\u200b-\u200f\u2600-\u27bf\ufe00-\ufe0f\U0001f000-\U0001faff]"
)


def drawable(text: str) -> str:
    """Drops what the font lacks. ✗ becomes ×, so that a quotation that was not found keeps its mark."""
    return _UNDRAWABLE.sub("", text.replace("✗", "×"))


def wrap(text: str, font: FreeTypeFont, width: float, most: int) -> list[str]:
    lines = [""]
    for unit in _UNIT.findall(" ".join(drawable(text[:600]).split())):
        for piece in [unit] if font.getlength(unit.rstrip()) <= width else unit:
            if lines[-1] and font.getlength((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    if len(lines) > most:
        last = (lines[most - 1] + lines[most]).rstrip()
        while last and font.getlength(f"{last}…") > width:
            last = last[:-1]
        lines[most - 1 :] = [f"{last.rstrip()}…"]
    return [line.strip() for line in lines if line.strip()]


def png_of(image: Image.Image) -> bytes:
    # Drops the metadata of a picture that was read from a file.
    image.info.clear()
    image.save(png := BytesIO(), "PNG")
    return png.getvalue()


def tint(colour: str) -> tuple[int, ...]:
    return tuple(round(255 - (255 - channel) * 0.12) for channel in ImageColor.getrgb(colour))
