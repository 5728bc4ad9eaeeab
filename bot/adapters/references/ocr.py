"""Recognises the text in a photo or a scanned page, and puts its lines in reading order."""

import io
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

from PIL import Image, ImageOps

from bot.adapters.references.limits import Limits
from bot.adapters.references.notices import about_pages
from bot.adapters.references.pdf_lines import RIGHT, PdfLine, join_pieces
from bot.adapters.references.pdf_paragraphs import page_texts
from bot.core.causes import Cause
from bot.core.errors import FetchError
from bot.core.sources import PAGE_BREAK, Document, OnProgress, Pages

LONGEST_SIDE = 2000
"""In pixels. The recogniser shrinks anything larger."""
THREADS = 2
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
# The recogniser's confidence: in a page that is the right way up, and in a line that is worth keeping.
_UPRIGHT, _LEGIBLE = 0.85, 0.6
# A sign or a label, which does not make it a page of text.
_CHARS_IN_A_PHOTO = 20
# The rest of the time is for the page in hand.
_SHARE_OF_DEADLINE = 0.8


class _Box(NamedTuple):
    text: str
    confidence: float
    corners: list[complex]
    """Clockwise from the top left."""


class Recogniser:
    """Reads one document's scanned pages while the limits allow, and keeps account of them."""

    def __init__(self, limits: Limits) -> None:
        self.is_installed = all(map(find_spec, ("rapidocr", "onnxruntime")))
        self.scanned: list[int] = []
        self._left = limits.max_scanned_pages
        self._deadline = time.monotonic() + _SHARE_OF_DEADLINE * limits.pdf_seconds
        self.skipped: list[int] = []
        self._illegible: list[int] = []

    def admits(self, number: int) -> bool:
        """Whether this page can still be read. If not, it is named in the warnings."""
        self._left -= 1
        if not (self.is_installed and self._left >= 0 and time.monotonic() < self._deadline):
            self.skipped.append(number)
        return number not in self.skipped[-1:]

    def read(self, number: int, picture: Image.Image, may_be_photo: bool = False) -> list[PdfLine]:
        boxes = self._boxes(picture)
        if boxes and _confidence(boxes) < _UPRIGHT:
            turned = self._boxes(upside_down := picture.rotate(180))
            if _confidence(turned) > _confidence(boxes):
                boxes, picture = turned, upside_down
        # The recogniser turns a long line that lies on its side, but not a short figure.
        if _is_sideways(boxes):
            boxes = self._boxes(picture.rotate(90, expand=True))
        legible = [box for box in boxes if box.confidence >= _LEGIBLE]
        if may_be_photo and sum(len(box.text) for box in legible) < _CHARS_IN_A_PHOTO:
            return []
        if not legible or any(box.confidence < _LEGIBLE and len(box.text) > 3 for box in boxes):
            self._illegible.append(number)
        if not legible:
            return []
        self.scanned.append(number)
        lines = sorted(_straightened(legible), key=lambda line: line.across)
        # A page's number would otherwise come between its columns.
        foot = [lines.pop()] if lines and lines[-1].text.isdecimal() and len(lines) > 10 else []
        return join_pieces(_in_reading_order(lines) + foot)

    @property
    def warnings(self) -> tuple[Cause, ...]:
        skipped = "references.scans_over_limit" if self.is_installed else "references.scans_need_ocr"
        return (
            *about_pages("references.recognised", self.scanned),
            *about_pages("references.illegible", self._illegible),
            *about_pages(skipped, self.skipped),
        )

    @cached_property
    def _engine(self) -> Any:
        from rapidocr import RapidOCR

        # Its test for lines that are upside down turns good ones too, so whole pages are turned instead.
        settings = {"Global.use_cls": False, "Global.text_score": 0.0, "Rec.rec_batch_num": 1}
        return RapidOCR(params=settings | {"EngineConfig.onnxruntime.intra_op_num_threads": THREADS})

    def _boxes(self, picture: Image.Image) -> list[_Box]:
        # The recogniser enlarges the shorter side, which would make a narrow strip enormous.
        side = max(picture.size) // 2
        sheet = Image.new("RGB", (max(picture.width, side), max(picture.height, side)), "white")
        sheet.paste(picture)
        found = self._engine(sheet)
        if not getattr(found, "txts", None):
            return []
        boxes = zip(found.txts, found.scores, found.boxes.tolist(), strict=True)
        return [_Box(text, score, [complex(*corner) for corner in box]) for text, score, box in boxes]


def read_picture(content: bytes, limits: Limits, on_progress: OnProgress) -> Document:
    recogniser = Recogniser(limits)
    if not recogniser.is_installed:
        raise FetchError("references.needs_ocr")
    with suppress(ImportError):
        from pi_heif import register_heif_opener

        register_heif_opener()
    # The limit is checked below, with a message of its own.
    Image.MAX_IMAGE_PIXELS = None
    Image.init()
    file = Image.open(io.BytesIO(content), formats=[name for name in _FORMATS if name in Image.OPEN])
    # Only a scanner's TIFF has pages. Other frames are an animation, or a photo's preview.
    count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
    limits.check_pages(count)
    pages = []
    for number in range(1, count + 1):
        on_progress(number - 1, count)
        if count > 1:
            file.seek(number - 1)
        if file.width * file.height > limits.max_pixels:
            raise FetchError("references.too_many_pixels", megapixels=f"{limits.max_pixels / 1e6:g}")
        pages.append(recogniser.read(number, _on_white(file)) if recogniser.admits(number) else [])
    if not recogniser.scanned:
        raise FetchError("references.nothing_recognised")
    on_progress(count, count)
    scanned = Pages(scanned=tuple(recogniser.scanned))
    return Document("", PAGE_BREAK.join(page_texts(pages)), pages=scanned, warnings=recogniser.warnings)


def _on_white(file: Image.Image) -> Image.Image:
    file.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
    picture = ImageOps.exif_transpose(file)
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda value: value / 256)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert(
        "RGB"
    )


def _confidence(boxes: Sequence[_Box]) -> float:
    return sum(box.confidence for box in boxes) / max(1, len(boxes))


def _is_sideways(boxes: Sequence[_Box]) -> bool:
    """Whether Latin text runs down the picture. Japanese may be meant to."""
    tall = [
        box
        for box in boxes
        if abs(box.corners[3] - box.corners[0]) > 2 * abs(box.corners[1] - box.corners[0])
    ]
    letters = "".join(box.text for box in tall)
    return 2 * sum(map(str.isascii, letters)) > sum(len(box.text) for box in boxes) and len(letters) > 3


def _straightened(boxes: list[_Box]) -> list[PdfLine]:
    """Measure along and across the writing, so that a tilted or a vertical page is like any other."""
    sides = [max(box.corners[1] - box.corners[0], box.corners[3] - box.corners[0], key=abs) for box in boxes]
    along = sum(side * abs(side) for side in sides) or 1
    turn = abs(along) / along
    lines = []
    for box in boxes:
        corners = [corner * turn for corner in box.corners]
        size = min(abs(corners[1] - corners[0]), abs(corners[3] - corners[0]))
        starts = sorted(corner.real for corner in corners)
        # A box is drawn with a margin, which would close the gutter between columns.
        start, end = starts[1] + size / 4, starts[2] - size / 4
        lines.append(PdfLine(box.text, start, end, sum(corners).imag / 4, size * 0.7, RIGHT))
    # Heights vary with the letters in a line, so only a clear difference counts.
    usual = median(line.size for line in lines)
    is_vertical = abs(along.imag) > abs(along.real)
    for line in lines:
        if is_vertical and line.size < 0.65 * usual and all("ぁ" <= letter <= "ヿ" for letter in line.text):
            line.text = ""
        line.size = usual if line.size < 1.5 * usual else line.size
    return [line for line in lines if line.text.strip()]


def _in_reading_order(lines: list[PdfLine]) -> list[PdfLine]:
    """Column by column, between the lines that span the columns; else row by row."""
    lines = sorted(lines, key=lambda line: line.across)
    prose = [line for line in lines if line.is_prose]

    def balance(gutter: float) -> int:
        return min(sum(line.end <= gutter for line in prose), sum(line.start >= gutter for line in prose))

    gutter = max((line.start - line.size / 2 for line in prose), key=balance, default=0.0)
    if balance(gutter) < 2:
        return _by_rows(lines)
    lines, table = _without_last_table(lines, gutter)
    ordered = []
    for spans, group in groupby(lines, key=lambda line: line.start < gutter < line.end):
        band = list(group)
        if spans:
            ordered += _by_rows(band)
        else:
            ordered += _in_reading_order([line for line in band if line.start < gutter])
            ordered += _in_reading_order([line for line in band if line.start >= gutter])
    return ordered + _by_rows(table)


def _without_last_table(lines: list[PdfLine], gutter: float) -> tuple[list[PdfLine], list[PdfLine]]:
    """The columns, and what follows them from a table on. A narrow one would pass for part of the first."""
    bottom = max(line.across for line in lines if line.is_prose and line.start >= gutter)
    rows = _rows(lines)
    for above, row in pairwise(rows):
        is_below = row[0].across > max(bottom, above[0].across + 2 * row[0].size)
        if is_below and _is_table_row(row, gutter) and not _is_table_row(above, gutter):
            place = lines.index(row[0])
            return lines[:place], lines[place:]
    return lines, []


def _is_table_row(row: list[PdfLine], gutter: float) -> bool:
    return len(row) > len({line.start < gutter for line in row})


def _rows(lines: list[PdfLine]) -> list[list[PdfLine]]:
    rows: list[list[PdfLine]] = []
    for line in lines:
        if rows and math.isclose(line.across, rows[-1][0].across, abs_tol=line.size / 2):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _by_rows(lines: list[PdfLine]) -> list[PdfLine]:
    return [line for row in _rows(lines) for line in sorted(row, key=lambda line: line.start)]
