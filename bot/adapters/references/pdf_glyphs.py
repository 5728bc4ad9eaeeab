"""Asks PDFium what is written where on a page.

A call for each character would take several times as long as PDFium's own work, so a stretch that was drawn
in one go is measured only at its ends.
"""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, repeat
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix, PdfPage

from bot.adapters.references.pdf_lines import ASCENT, DOWN, RIGHT, Glyph, Stroke
from bot.adapters.references.tidy import PRIVATE_USE, decode_symbols, is_unspaced, join_surrogates

# PDFium ends a line with CR LF, or with a character of its own in place of a hyphen.
_LINE = re.compile("[^\r\n\ufffe\x02]+[\ufffe\x02]?")
_LEADING_NUMBER = re.compile(r" *\d{1,4} +(?=\S)")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_JOINED = re.compile("[\ufb1d-\ufdcf\ufe70-\ufefc]")
_LAM_ALEF = re.compile("\u0644[\u0622\u0623\u0625\u0627]")
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
# Where a power or a note's mark may end.
_MAYBE_SCRIPT = re.compile(r"[0-9](?![0-9])|(?<=[0-9])[a-z]")
# Holds the place of a character that was taken out, so that positions stay PDFium's.
_GONE = "\x00"
_THICKEST_STROKE, _NO_WIDTH = 2.5, 0.02
_SAME = PdfMatrix()
# Returns a plain number, which is several times quicker than a pointer object.
_object_at = ctypes.cast(
    pdfium.FPDFText_GetTextObject, ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int)
)

Bounds = tuple[float, float, float, float]
"""Left, bottom, right and top."""


class Drawings:
    """What a page has besides text. Its text must be loaded afterwards, since some is mended on the way."""

    def __init__(self, page: PdfPage) -> None:
        self.level_strokes: defaultdict[int, list[tuple[float, float]]] = defaultdict(list)
        """The left and right ends of thin level lines, by their height."""
        self.upright_strokes: list[Stroke] = []
        self.shapes = 0
        self.pictures: list[Bounds] = []
        self._sides = [ctypes.c_float() for _ in range(4)]
        count = pdfium.FPDFPage_CountObjects(page)
        self._survey(map(pdfium.FPDFPage_GetObject, repeat(page.raw), range(count)), _SAME)

    def _survey(self, objects: Iterator[Any], to_page: PdfMatrix) -> None:
        left, _, right, _ = sides = self._sides
        for drawn in objects:
            kind = pdfium.FPDFPageObj_GetType(drawn)
            pdfium.FPDFPageObj_GetBounds(drawn, *sides)
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                if right.value - left.value < _NO_WIDTH:
                    _give_width(drawn)
            elif kind == pdfium.FPDF_PAGEOBJ_FORM:
                pdfium.FPDFPageObj_GetMatrix(drawn, matrix := pdfium.FS_MATRIX())
                places = range(pdfium.FPDFFormObj_CountObjects(drawn))
                inside = map(pdfium.FPDFFormObj_GetObject, repeat(drawn), places)
                self._survey(inside, PdfMatrix.from_raw(matrix).multiply(to_page))
            elif kind == pdfium.FPDF_PAGEOBJ_PATH:
                bounds = [side.value for side in sides]
                self._add_shape(*(bounds if to_page is _SAME else to_page.on_rect(*bounds)))
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(to_page.on_rect(*(side.value for side in sides)))

    def _add_shape(self, left: float, bottom: float, right: float, top: float) -> None:
        self.shapes += 1
        if top - bottom <= _THICKEST_STROKE < right - left:
            self.level_strokes[round((top + bottom) / 2)].append((left, right))
        elif right - left <= _THICKEST_STROKE < top - bottom:
            self.upright_strokes.append(Stroke((left + right) / 2, bottom, top))


def _give_width(text: Any) -> None:
    """PDFium skips text of no width, as a vertical line or a lone kanji is if no installed font has it."""
    pdfium.FPDFTextObj_GetFontSize(text, size := ctypes.c_float())
    if size.value and not pdfium.FPDFFont_GetIsEmbedded(pdfium.FPDFTextObj_GetFont(text)):
        # Outlined text counts the pen's width, and is measured again when it is moved.
        mode = pdfium.FPDFTextObj_GetTextRenderMode(text)
        pdfium.FPDFTextObj_SetTextRenderMode(text, pdfium.FPDF_TEXTRENDERMODE_STROKE)
        pdfium.FPDFPageObj_SetStrokeWidth(text, 1)
        pdfium.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)
        pdfium.FPDFTextObj_SetTextRenderMode(text, mode)


class PageText:
    def __init__(self, page: PdfPage) -> None:
        self.drawings = Drawings(page)
        self._page, self._text_page = page, page.get_textpage()
        self._handle = self._text_page.raw
        self._address = ctypes.cast(self._handle, ctypes.c_void_p).value
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._box, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._ink = [ctypes.c_double() for _ in range(4)]
        self._font_name = ctypes.create_string_buffer(64)
        self._shifts: dict[int, float] = {}
        """How far characters are raised within their own shapes, as a share of the type size."""
        self.unmapped = 0
        """About how many characters are in fonts that do not say which letters they show."""
        count = self._text_page.count_chars()
        self._text: str = self._text_page.get_text_range(errors="surrogatepass") if count > 0 else ""
        if len(self._text) != count:
            codes = (pdfium.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self._text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)

    @property
    def is_invisible(self) -> bool:
        """Whether the text lies unseen over a picture, as scanners put what they have recognised."""
        middle = re.compile(r"\w").search(self._text, len(self._text) // 2)
        drawn = middle and pdfium.FPDFText_GetTextObject(self._handle, middle.start())
        return bool(
            drawn and pdfium.FPDFTextObj_GetTextRenderMode(drawn) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        )

    def glyphs(self) -> list[Glyph]:
        self._place_accents()
        strokes = self.drawings.level_strokes
        placed: list[tuple[int, Glyph]] = []
        for line in _LINE.finditer(self._text):
            text, (start, end) = line[0], line.span()
            if strokes:
                text = self._without_struck(text, start, strokes)
            if _RIGHT_TO_LEFT.search(text):
                placed.append((start, self._right_to_left(text, start)))
                continue
            self._find_shifts(start, end)
            for first, last in self._stretches(start, end):
                if words := text[first - start : last - start].strip(" "):
                    index = self._text.index(self._text[first:last].lstrip(" ")[0], first)
                    placed.append(
                        (
                            index,
                            self._glyph(text[first - start : last - start], index, index + len(words) - 1),
                        )
                    )
                elif placed:
                    placed[-1] = placed[-1][0], placed[-1][1]._replace(text=f"{placed[-1][1].text} ")
        if any(glyph.direction == DOWN for _, glyph in placed):
            # PDFium sorts what starts at one height from left to right, which reverses vertical lines.
            drawn = (ctypes.cast(each.raw, ctypes.c_void_p).value for each in self._page.get_objects())
            order = {address: place for place, address in enumerate(drawn)}
            placed.sort(key=lambda pair: order.get(_object_at(self._address, pair[0]), 0))
        return [glyph for _, glyph in placed if glyph.text]

    def _stretches(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        if number := _LEADING_NUMBER.match(self._text, start, end):
            yield from self._stretches(start, number.end())
            start = number.end()
        last = max(start, end - 1 - (self._text[end - 1] == " "))
        if not self._shifts and _object_at(self._address, start) == _object_at(self._address, last):
            yield start, end
            return
        objects = map(_object_at, repeat(self._address), range(start, end))
        for _, same in groupby(zip(objects, map(self._shifts.get, range(start, end)), strict=True)):
            yield start, (start := start + len(list(same)))

    def _find_shifts(self, start: int, end: int) -> None:
        """Note a line's superscripts and subscripts that are a font's own, set like any other character."""
        self._shifts = {}
        for found in _MAYBE_SCRIPT.finditer(self._text, start, end):
            bottom, top = self._ink_heights(place := found.start())
            if 0 < 0.6 * (top - bottom) < bottom:
                self._shifts[place] = 0.35
                for side in (range(place - 1, start - 1, -1), range(place + 1, end)):
                    for index in side:
                        letter, (low, high) = self._text[index], self._ink_heights(index)
                        if not (letter.isalnum() or letter in "+-−()") or low < bottom / 2 or high < bottom:
                            break
                        self._shifts[index] = 0.35
            elif bottom < -0.2 * top < 0.2 * bottom:
                # Old-style numerals hang below the line too, but are taller.
                pdfium.FPDFText_GetLooseCharBox(self._handle, place, self._box)
                if top - bottom < 0.45 * (self._box.top - self._box.bottom):
                    self._shifts[place] = -0.15

    def _ink_heights(self, index: int) -> tuple[float, float]:
        """The bottom and top of a character's shape, from its baseline."""
        pdfium.FPDFText_GetCharBox(self._handle, index, *self._ink)
        pdfium.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._ink[2].value - self._y.value, self._ink[3].value - self._y.value

    def _glyph(self, text: str, first: int, last: int) -> Glyph:
        handle, box, matrix = self._handle, self._box, self._matrix
        pdfium.FPDFText_GetMatrix(handle, first, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(handle, first)) * math.hypot(matrix.c, matrix.d) or 1.0
        pdfium.FPDFText_GetCharOrigin(handle, first, self._x, self._y)
        pdfium.FPDFText_GetLooseCharBox(handle, last, box)
        x, y = self._x.value, self._y.value
        direction = round(math.atan2(matrix.b, matrix.a) / math.pi * 2) % 4
        advance = (box.right - x, box.top - y, x - box.left, y - box.bottom)[direction]
        if direction == RIGHT and box.top < y + size / 4 and box.left < x + size / 2 and last > first:
            y += ASCENT * size
            direction, advance = DOWN, y - box.bottom
        elif direction == RIGHT and first in self._shifts:
            y, size = y + self._shifts[first] * size, 0.6 * size
        if pdfium.FPDFText_HasUnicodeMapError(handle, first):
            self.unmapped += len(text)
        if not text.isascii() or not text.isprintable():
            text = text.replace("\ufffe", "-").replace("\x02", "-").replace(_GONE, "")
            text = join_surrogates(text)
        # Symbol's µ may call itself m, and stands alone between other fonts.
        if (last - first < 2 and text.strip().isalpha() and text.isascii()) or (
            not text.isascii() and PRIVATE_USE.search(text)
        ):
            self._font_name.value = b""
            pdfium.FPDFText_GetFontInfo(handle, first, self._font_name, len(self._font_name), None)
            text = decode_symbols(text, self._font_name.value.decode("latin-1"))
        return Glyph(text, x, y, advance, size, direction)

    def _sides(self, index: int) -> tuple[float, float]:
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, self._box)
        return self._box.left, self._box.right

    def _middle(self, index: int) -> float:
        return sum(self._sides(index)) / 2

    def _place_accents(self) -> None:
        """TeX draws an accent and its letter apart. One that is over no letter is an apostrophe or a sign."""
        accents = list(_ACCENT.finditer(self._text))
        letters = list(self._text) if accents else []
        for accent in accents:
            place, middle = accent.start(), self._middle(accent.start())
            for index in (place + 1, place - 1, place + 2, place - 2):
                if 0 <= index < len(letters) and letters[index].isalpha() and letters[index] not in _ACCENTS:
                    left, right = self._sides(index)
                    joined = unicodedata.normalize(
                        "NFC", letters[index].replace("ı", "i") + _ACCENTS[accent[0]]
                    )
                    if left < middle < right and len(joined) == 1:
                        between = (place + index) // 2
                        if abs(index - place) == 2 and pdfium.FPDFText_IsGenerated(self._handle, between):
                            letters[between] = _GONE
                        letters[index], letters[place] = joined, _GONE
                        break
        self._text = "".join(letters) or self._text

    def _without_struck(self, text: str, start: int, strokes: dict[int, list[tuple[float, float]]]) -> str:
        """Take out the whole words that a line runs through, if it begins and ends with them."""
        pdfium.FPDFText_GetCharOrigin(self._handle, start, self._x, self._y)
        pdfium.FPDFText_GetLooseCharBox(self._handle, start, self._box)
        base, height = self._y.value, min(self._box.top - self._box.bottom, 100)
        through = range(round(base + 0.15 * height), round(base + 0.36 * height) + 1)
        crossing = [stroke for level in through for stroke in strokes.get(level, ())]
        if not crossing:
            return text
        sides, letters = [self._sides(index) for index in range(start, start + len(text))], list(text)
        for left, right in crossing:
            under = [n for n, (low, high) in enumerate(sides) if left < (low + high) / 2 < right]
            # A rule or a chart's grid runs on beyond the words, and a fraction's bar has none on its level.
            is_word = len(under) > 1 or any(is_unspaced(text[index]) for index in under)
            if is_word and max(sides[under[0]][0] - left, right - sides[under[-1]][1]) < height / 2:
                pdfium.FPDFText_GetCharOrigin(self._handle, start + under[0], self._x, self._y)
                for index in under if abs(self._y.value - base) < 1 else ():
                    letters[index] = " " if text[index] == " " else _GONE
        return "".join(letters)

    def _right_to_left(self, text: str, start: int) -> Glyph:
        """A line with Arabic or Hebrew in it, ordered by where its characters stand."""
        shown = [index for index, letter in enumerate(text) if letter not in (_GONE, "\ufffe", "\x02")]
        places = {index: self._middle(start + index) for index in shown}
        # The letters of a ligature share one place.
        units = [
            _ligature("".join(text[index] for index in same))
            for _, same in groupby(sorted(shown, key=places.__getitem__), key=places.__getitem__)
        ]
        left, right = min(shown, key=places.__getitem__), max(shown, key=places.__getitem__)
        return self._glyph(_in_logical_order(units), start + left, start + right)._replace(direction=RIGHT)


def _ligature(letters: str) -> str:
    """PDFium reverses the letters of most Arabic ligatures, but not those of a ready-made lam and alef."""
    return letters[::-1] if _RIGHT_TO_LEFT.match(letters) and not _LAM_ALEF.match(letters) else letters


def _in_logical_order(units: list[str]) -> str:
    """Turn what stands from left to right into what is read. Numbers and Latin words keep their direction."""
    kinds = "".join(
        "R" if _RIGHT_TO_LEFT.search(unit) else "L" if unit[0].isalnum() else "%" if unit == "%" else " "
        for unit in units
    )
    is_mainly = kinds.count("R") >= kinds.count("L")
    ordered = list(units)
    for other in re.finditer("L(?:[L %]*L)?%?" if is_mainly else "R(?:[R ]*R)?", kinds):
        ordered[other.start() : other.end()] = reversed(ordered[other.start() : other.end()])
    # Fonts may give the joined shape of a letter in place of the letter.
    line = _JOINED.sub(
        lambda shape: unicodedata.normalize("NFKC", shape[0]),
        "".join(reversed(ordered) if is_mainly else ordered),
    )
    # Files differ in whether a bracket is stored as it looks or as it reads.
    is_mirrored = 0 <= line.find(")") < line.find("(")
    return line.translate(str.maketrans("()", ")(")) if is_mirrored else line
