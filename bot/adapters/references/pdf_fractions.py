"""Writes a PDF's stacked fractions on one line. Only the bar tells one from a power and an index."""

from collections.abc import Mapping, Sequence

from bot.adapters.references.formulae import grouped
from bot.adapters.references.pdf_lines import RIGHT, Glyph, read_lines

# Distances from the bar, as shares of the type size.
_HIGHEST, _OVERHANG, _FARTHEST = 1.3, 0.3, 1.2
_LOWEST_AXIS, _HIGHEST_AXIS = 0.12, 0.45


def with_fractions(glyphs: list[Glyph], strokes: Mapping[int, Sequence[tuple[float, float]]]) -> list[Glyph]:
    """`strokes` has the left and right ends of thin level lines, by their height."""
    glyphs, place = list(glyphs), 0
    while strokes and (place := place + 1) < len(glyphs):
        before, after = glyphs[place - 1], glyphs[place]
        low, high = sorted((before.y, after.y))
        if high - low > 2 * _HIGHEST * after.size:
            continue
        for level in range(int(low) + 1, int(high) + 1):
            for left, right in strokes.get(level, ()):
                if found := _fraction(glyphs, place, left, right, level):
                    start, end, fraction = found
                    glyphs[start:end], place = [fraction], start
                    break
            if place >= len(glyphs) or glyphs[place] is not after:
                break
    return glyphs


def _fraction(
    glyphs: list[Glyph], place: int, left: float, right: float, level: int
) -> tuple[int, int, Glyph] | None:
    """The glyphs around `place` that a bar divides, and what replaces them."""

    def is_inside(glyph: Glyph) -> bool:
        is_within = left - 1 < glyph.x and glyph.x + glyph.advance < right + 1
        return is_within and glyph.direction == RIGHT and abs(glyph.y - level) < 1.5 * _HIGHEST * glyph.size

    start = end = place
    while start and is_inside(glyphs[start - 1]):
        start -= 1
    while end < len(glyphs) and is_inside(glyphs[end]):
        end += 1
    if not start < place < end:
        return None
    # An underline or a table's rule has no words beside it on its own level.
    beside = [
        glyph
        for glyph in glyphs[max(0, start - 2) : start] + glyphs[end : end + 1]
        if _LOWEST_AXIS < (level - glyph.y) / glyph.size < _HIGHEST_AXIS
        and max(left - glyph.x - glyph.advance, glyph.x - right) < _FARTHEST * glyph.size
    ]
    if not beside:
        return None
    size = beside[0].size
    halves = [
        [glyph for glyph in glyphs[start:end] if (glyph.y > level) == is_top] for is_top in (True, False)
    ]
    margins = [
        (half[0].x - left, right - max(glyph.x + glyph.advance for glyph in half)) for half in halves if half
    ]
    is_centred = all(abs(one - other) < _OVERHANG * size for one, other in margins)
    if len(margins) < 2 or not is_centred or min(map(min, margins)) > _OVERHANG * size:
        return None
    text = "/".join(grouped(" ".join(line.text for line in read_lines(half, ()))) for half in halves)
    # Spaces keep 3 and 1/2 from being 31/2.
    lead = " " * any(glyph.text[-1].isalnum() for glyph in glyphs[max(0, start - 1) : start])
    trail = " " * any(glyph.text[0].isalnum() for glyph in glyphs[end : end + 1])
    return start, end, Glyph(lead + text + trail, left, beside[0].y, right - left, size, RIGHT)
