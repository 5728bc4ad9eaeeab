"""Gathers a PDF page's characters into lines.

The order in which a page is drawn is nearly always the order in which it is read, so it is kept. Positions
are measured along and across the direction of writing, which makes vertical text the same as any other.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from bot.adapters.references.formulae import RAISED, lowered, raised
from bot.adapters.references.tidy import is_unspaced

RIGHT, UP, LEFT, DOWN = range(4)

# Distances, as shares of the type size.
_WORD_GAP = 0.13
_COLUMN_GAP = 1.5
_SAME_LINE = 0.6
_NUMBER_GAP = 0.6
_OVERPRINT = 0.2
ASCENT = 0.88
"""From a Japanese character's baseline to its top."""

_PROSE_WIDTH = 10
_JAPANESE = re.compile("[\u2e80-\u9fff]")
_KANA_ONLY = re.compile(r"[ぁ-ヿ\s]+")
_RAISED_MARK = re.compile(r"\[[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹⁻, ]*\]")
_NOTE_MARKS = re.compile(r"(?:\(?[注※*]?\d{1,3}(?:[,、~〜–-]\d{1,3})*\)[,、~〜–-]?)+|[注※*]\d{1,3}")
# Bounds the work on a table that is full of one value.
_MOST_ALIKE = 20
_FEWEST_LINE_NUMBERS = 3


class Glyph(NamedTuple):
    """One or more characters that were drawn together."""

    text: str
    x: float
    y: float
    advance: float
    size: float
    direction: int


class Stroke(NamedTuple):
    """A thin upright line."""

    x: float
    bottom: float
    top: float


@dataclass(slots=True)
class PdfLine:
    text: str
    start: float
    end: float
    across: float
    """Grows from one line to the next."""
    size: float
    direction: int
    is_row: bool = False
    """Whether it is a table's row: short pieces, far apart."""

    @property
    def is_prose(self) -> bool:
        return self.end - self.start >= _PROSE_WIDTH * self.size

    def is_level_with(self, other: "PdfLine") -> bool:
        distance = abs(self.across - other.across)
        return self.direction == other.direction and distance <= _SAME_LINE * max(self.size, other.size)


def read_lines(glyphs: list[Glyph], strokes: Sequence[Stroke]) -> list[PdfLine]:
    if not glyphs:
        return []
    if _JAPANESE.search("".join(glyph.text for glyph in glyphs)):
        usual_size = median(glyph.size for glyph in glyphs for _ in glyph.text)
        # Small kana are readings (furigana), which would land in the middle of their words.
        glyphs = [g for g in glyphs if g.size > 0.6 * usual_size or not _KANA_ONLY.fullmatch(g.text)]
        glyphs = _without_struck(_turn_stacks(_with_numbers_whole(glyphs)), strokes)
    return join_pieces(_in_columns(_without_line_numbers(list(_once_each(_runs(glyphs))))))


def join_pieces(pieces: list[PdfLine]) -> list[PdfLine]:
    """Join each piece to the one before it, if it follows on the same level."""
    lines: list[PdfLine] = []
    for piece in pieces:
        if lines and piece.is_level_with(lines[-1]) and piece.start > lines[-1].end:
            is_apart = piece.start - lines[-1].end > 2 * _COLUMN_GAP * piece.size
            lines[-1].is_row |= is_apart and not piece.is_prose
            lines[-1].text += f" {piece.text}"
            if piece.end - piece.start > lines[-1].end - lines[-1].start:
                lines[-1].size, lines[-1].across = piece.size, piece.across
            lines[-1].end = piece.end
        else:
            lines.append(piece)
    return lines


def _once_each(runs: Iterator[PdfLine]) -> Iterator[PdfLine]:
    """Bold type and shadows are sometimes faked by drawing the text twice."""
    seen: defaultdict[str, list[PdfLine]] = defaultdict(list)
    for run in runs:
        run.text = " ".join(_RAISED_MARK.sub("", run.text).split())
        alike = seen[run.text]
        is_copy = alike and any(
            max(abs(run.start - other.start), abs(run.across - other.across)) < _OVERPRINT * run.size
            for other in alike[-_MOST_ALIKE:]
        )
        if run.text and not is_copy:
            alike.append(run)
            yield run


def _without_line_numbers(runs: list[PdfLine]) -> list[PdfLine]:
    """Drop a column of numbers that counts the lines of the running prose beside it."""
    columns: list[list[PdfLine]] = []
    for run in runs:
        if run.text.isdecimal() and len(run.text) <= 4:
            aligned = (c for c in columns if c[-1].start < run.end and run.start < c[-1].end)
            if column := next(aligned, None):
                column.append(run)
            else:
                columns.append([run])
    dropped = {id(run) for column in columns if _counts_lines(column, runs) for run in column}
    return [run for run in runs if id(run) not in dropped]


def _counts_lines(numbers: list[PdfLine], runs: list[PdfLine]) -> bool:
    numbers = sorted(numbers, key=lambda number: number.across)
    steps = [int(below.text) - int(above.text) for above, below in pairwise(numbers)]
    if len(numbers) < _FEWEST_LINE_NUMBERS or 1900 <= int(numbers[0].text) <= 2100:
        return False
    if max(map(steps.count, (1, 5, 10))) < 0.8 * len(steps):
        return False
    top, bottom = numbers[0].across - 1, numbers[-1].across + 1
    prose = [run for run in runs if run.is_prose and top <= run.across <= bottom]
    if len(prose) < len(numbers) / 2 or any(run.start < numbers[0].start < run.end for run in prose):
        return False
    # The rows of a numbered table or list each start afresh, and lines of prose do not.
    flowing = sum(
        below.text[0].islower() or (is_unspaced(above.text[-1]) and above.end - above.start > 25 * above.size)
        for above, below in pairwise(prose)
    )
    is_dense = (bottom - top) / median(steps) / len(steps) < 3 * prose[0].size
    return is_dense and flowing * 3 >= len(prose)


def _with_numbers_whole(glyphs: list[Glyph]) -> list[Glyph]:
    """A short number stands upright in a vertical line, with its digits side by side in one square."""
    joined: list[Glyph] = []
    for _, level in groupby(glyphs, key=lambda glyph: (glyph.y, glyph.size, glyph.direction)):
        row = list(level)
        first, text = row[0], "".join(glyph.text for glyph in row)
        width = row[-1].x + row[-1].advance - first.x
        is_square = first.direction == RIGHT and text.isascii() and 0 < width < 1.5 * first.size
        joined += [first._replace(text=text, advance=width)] if is_square else row
    return joined


def _turned(glyph: Glyph) -> Glyph:
    return glyph._replace(direction=DOWN, y=glyph.y + ASCENT * glyph.size, advance=glyph.size)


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
                if glyphs[place].direction == RIGHT and len(glyphs[place].text.strip()) <= 3:
                    turned[place] = _turned(glyphs[place])
    # A character that was drawn alone does not show its direction, and takes its neighbour's.
    places = range(len(turned))
    for known, place in (*pairwise(places), *pairwise(reversed(places))):
        glyph, other = turned[place], turned[known]
        is_alone = glyph.direction == RIGHT and (
            len(glyph.text.strip()) <= 2 or glyph.advance < 1.5 * glyph.size
        )
        if other.direction == DOWN and is_alone and abs(glyph.x - other.x) < 0.7 * other.size:
            turned[place] = _turned(glyph)
    return turned


def _without_struck(glyphs: list[Glyph], strokes: Sequence[Stroke]) -> list[Glyph]:
    """Take out the characters of a vertical line that a stroke runs down, if it begins and ends with them."""
    vertical = [(place, glyph) for place, glyph in enumerate(glyphs) if glyph.direction == DOWN]
    struck: defaultdict[int, set[int]] = defaultdict(set)
    for x, bottom, top in strokes:
        under = [
            (middle, place, index)
            for place, glyph in vertical
            if 0.2 < (x - glyph.x) / glyph.size < 0.7
            for index in range(len(glyph.text.strip()))
            if bottom < (middle := glyph.y - glyph.advance * (index + 0.5) / len(glyph.text.strip())) < top
        ]
        if under and max(top - max(under)[0], min(under)[0] - bottom) < glyphs[under[0][1]].size:
            for _, place, index in under:
                struck[place].add(index)
    kept = list(glyphs)
    for place, indexes in struck.items():
        letters = (letter for index, letter in enumerate(glyphs[place].text.strip()) if index not in indexes)
        # An empty glyph keeps its room, so that the line goes on.
        kept[place] = glyphs[place]._replace(text="".join(letters))
    return kept


def _runs(glyphs: list[Glyph]) -> Iterator[PdfLine]:
    """Stretches of text with no gap wider than that between words."""
    run = None
    # A superscript may come in several pieces, and what it means depends on the whole.
    above = ""
    last_text, last_start = "", 0.0
    for text, x, y, advance, size, direction in glyphs:
        start, across = ((x, -y), (y, x), (-x, y), (-y, -x))[direction]
        glyph = PdfLine(text, start, start + advance, across, size, direction)
        is_level = run is not None and glyph.is_level_with(run)
        if is_level and text == last_text and abs(start - last_start) < _OVERPRINT * min(advance, size):
            continue
        last_text, last_start = text, start
        follows = run and is_level and _follows(run, glyph)
        # An asterisk that serves as a bullet is set large and low.
        if run and follows and _is_raised(glyph, run) and run.text.strip() != "*":
            above += f" {text}" if _is_spaced(run, glyph) else text
            run.end = max(run.end, glyph.end)
            continue
        if run and above:
            run.text, above = run.text + _superscript(above, run.text), ""
        if run and follows:
            _extend(run, glyph)
        else:
            if run:
                yield run
            run = glyph
    if run:
        run.text += above and _superscript(above, run.text)
        yield run


def _is_raised(small: PdfLine, large: PdfLine) -> bool:
    return small.size < 0.85 * large.size and large.across - small.across > 0.2 * large.size


def _superscript(text: str, before: str) -> str:
    """Without this, a footnote mark after "in 2019" would make it "in 20191", and 2ⁿ would be 2n."""
    words = text.strip()
    plain = re.sub(r"(?<!\w) | (?!\w)", "", " ".join(unicodedata.normalize("NFKC", words).split()))
    if _NOTE_MARKS.fullmatch(plain):
        return text.replace(words, "")
    # What stands apart is no power, but the top of a fraction, say.
    is_attached = not (text.startswith(" ") or before.endswith(" "))
    is_power = is_attached and any(map(str.isalpha, plain))
    return text.replace(words, raised(plain) if is_power else plain.translate(RAISED))


def _follows(run: PdfLine, glyph: PdfLine) -> bool:
    gap = (glyph.start - run.end) / glyph.size
    # A number at either end is kept apart for now, since it may be the line's.
    if run.text.strip().isdecimal() and gap > _WORD_GAP:
        return False
    return -2 < gap < (_NUMBER_GAP if glyph.text.strip().isdecimal() else _COLUMN_GAP)


def _is_spaced(run: PdfLine, glyph: PdfLine) -> bool:
    is_apart = glyph.start - run.end > _WORD_GAP * glyph.size
    return is_apart and not (is_unspaced(run.text[-1:]) or is_unspaced(glyph.text))


def _extend(run: PdfLine, glyph: PdfLine) -> None:
    is_after_japanese, is_japanese = is_unspaced(run.text.rstrip(" ")[-1:]), is_unspaced(glyph.text)
    # PDFium sees a gap wherever a vertical line goes from sideways characters to upright ones.
    if is_japanese and (is_after_japanese or run.direction == DOWN):
        run.text = run.text.rstrip(" ")
    elif _is_spaced(run, glyph):
        run.text += " "
    if run.text.isdecimal() and _is_raised(run, glyph):
        run.text = run.text.translate(RAISED)
    is_lowered = glyph.size < 0.85 * run.size and glyph.across - run.across > 0.1 * run.size
    # A line may begin with a mark, which has another size than its words.
    if (glyph.size > run.size and len(run.text) < 4) or run.text.strip() == "*":
        run.size, run.across = glyph.size, glyph.across
    run.text += lowered(glyph.text, run.text) if is_lowered else glyph.text
    run.end = max(run.end, glyph.end)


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
