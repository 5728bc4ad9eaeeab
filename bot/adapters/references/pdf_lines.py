"""Gathers a PDF page's characters into lines.

The order in which a page is drawn is nearly always the order in which it is read, so it is kept. Positions
are measured along and across the direction of writing, which makes vertical text the same as any other.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from bot.adapters.references.tidy import is_unspaced

RIGHT, UP, LEFT, DOWN = range(4)

# Distances, as shares of the type size.
_WORD_GAP = 0.13
_COLUMN_GAP = 1.5
_SAME_LINE = 0.6

_PROSE_WIDTH = 10
_KANA_ONLY = re.compile(r"[ぁ-ヿ\s]+")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


class Glyph(NamedTuple):
    text: str
    x: float
    y: float
    advance: float
    size: float
    direction: int


@dataclass(slots=True)
class PdfLine:
    text: str
    start: float
    end: float
    across: float
    """Grows from one line to the next."""
    size: float
    direction: int

    @property
    def is_prose(self) -> bool:
        return self.end - self.start >= _PROSE_WIDTH * self.size

    def is_level_with(self, other: "PdfLine") -> bool:
        distance = abs(self.across - other.across)
        return self.direction == other.direction and distance <= _SAME_LINE * max(self.size, other.size)


def read_lines(glyphs: list[Glyph]) -> list[PdfLine]:
    if not glyphs:
        return []
    usual_size = median(glyph.size for glyph in glyphs)
    # Small kana are readings (furigana), which would land in the middle of their words.
    glyphs = [g for g in glyphs if g.size > 0.6 * usual_size or not _KANA_ONLY.fullmatch(g.text)]
    lines: list[PdfLine] = []
    for piece in _in_columns([run for run in _runs(_turn_stacks(glyphs)) if run.text.strip()]):
        piece.text = piece.text.strip()
        if lines and piece.is_level_with(lines[-1]) and piece.start > lines[-1].end:
            lines[-1].text += f" {piece.text}"
            lines[-1].end = piece.end
        else:
            lines.append(piece)
    return lines


def _turn_stacks(glyphs: list[Glyph]) -> list[Glyph]:
    """Some programs set vertical Japanese by placing upright characters one under another."""
    is_under = [
        abs(upper.x - lower.x) < 0.7 * upper.size
        and 0.3 * upper.size < upper.y - lower.y < 1.7 * upper.size
        and (is_unspaced(upper.text) or is_unspaced(lower.text))
        for upper, lower in pairwise(glyphs)
    ]
    turned = list(glyphs)
    for index, pair in enumerate(pairwise(is_under)):
        if all(pair):
            for place in range(index, index + 3):
                if glyphs[place].direction == RIGHT:
                    turned[place] = glyphs[place]._replace(direction=DOWN, advance=glyphs[place].size)
    return turned


def _runs(glyphs: list[Glyph]) -> Iterator[PdfLine]:
    """Stretches of text with no gap wider than that between words."""
    run = None
    last_text, last_start = "", 0.0
    for text, x, y, advance, size, direction in glyphs:
        start, across = ((x, -y), (y, x), (-x, y), (-y, -x))[direction]
        glyph = PdfLine(text, start, start + advance, across, size, direction)
        if run and glyph.is_level_with(run) and -2 * size < (gap := start - run.end) < _COLUMN_GAP * size:
            # Bold type is sometimes faked by printing each character twice.
            if text == last_text and abs(start - last_start) < 0.2 * advance:
                continue
            _extend(run, glyph, gap)
        else:
            if run:
                yield run
            run = glyph
        last_text, last_start = text, start
    if run:
        yield run


def _extend(run: PdfLine, glyph: PdfLine, gap: float) -> None:
    if gap > _WORD_GAP * glyph.size and not (is_unspaced(run.text[-1:]) or is_unspaced(glyph.text)):
        run.text += " "
    # Without this, a footnote mark after "in 2019" would make it "in 20191".
    is_raised = glyph.size < 0.85 * run.size and run.across - glyph.across > 0.2 * run.size
    run.text += glyph.text.translate(_SUPERSCRIPTS) if is_raised else glyph.text
    run.end = max(run.end, glyph.end)
    if glyph.size > run.size and len(run.text) < 5:
        run.size, run.across = glyph.size, glyph.across


def _in_columns(runs: list[PdfLine]) -> list[PdfLine]:
    """Put right the rare page whose columns of prose are drawn row by row."""
    starts = [
        right.start
        for left, right in pairwise(runs)
        if left.is_level_with(right) and left.is_prose and right.is_prose and right.start > left.end
    ]
    if len(starts) < max(2, len(runs) // 4):
        return runs
    gutter = min(starts) - 1
    rightmost = max(starts) - 1
    ordered = []
    # A heading or a caption that spans the gutter divides the page into bands.
    for _, band in groupby(runs, key=lambda run: run.start < gutter < run.end):
        ordered += sorted(
            band, key=lambda run: (run.start >= gutter) + (run.start >= rightmost > gutter + 5 * run.size)
        )
    return ordered
