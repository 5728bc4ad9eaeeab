"""RTF files. striprtf gives the words, and marks put in beforehand say how each stretch was set."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice, pairwise

from striprtf.striprtf import remove_pict_groups, rtf_to_text

from bot.adapters.references.formulae import in_symbol_font, is_script, lowered, raised, under_furigana
from bot.adapters.references.markup import PAGE_MARK
from bot.adapters.references.notices import about_pictures
from bot.adapters.references.paging import BLANK_LINE, is_page_number, paged
from bot.adapters.references.tables import Continued, table_lines
from bot.adapters.references.tidy import join_surrogates
from bot.core.causes import Cause
from bot.core.sources import Document

_CONTROL = re.compile(r"(?:\\\*\s*(?=\\footnote|\\fldinst))?\\([a-z]+)(-?\d+)? ?|\\.|[{}]", re.S)
_SYMBOL_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+\d* ?|\{[^{}]*\}){1,12} ?Symbol(?:\{[^{}]*\})?;")
# A picture's data, of which striprtf would read a megabyte a second.
_HEXADECIMAL = re.compile(r"(?<=[\s}])[0-9a-fA-F][0-9a-fA-F\r\n]{500,}")
# Characters that Unicode keeps out of all text.
_PLAIN, _UNSEEN, _RAISED, _LOWERED, _UP, _DOWN, _SYMBOL, _FIELD = map(chr, range(0xFDD2, 0xFDDA))
_CELL, _ROW, _NOTE, _MARGIN, _END = map(chr, range(0xFDDA, 0xFDDF))
_STRETCH = re.compile(f"([{_PLAIN}-{_FIELD}])([^{_PLAIN}-{_FIELD}]*)")
_ASIDE = re.compile(f"([{_NOTE}{_MARGIN}])([^{_NOTE}{_MARGIN}{_END}]*){_END}")
# In order of precedence.
_SETTINGS = {
    **dict.fromkeys(("deleted", "strike", "striked", "v"), _UNSEEN),
    "fldinst": _FIELD,
    "super": _RAISED,
    "sub": _LOWERED,
    "up": _UP,
    "dn": _DOWN,
    "symbol": _SYMBOL,
}
_ASIDES = {"footnote": _NOTE} | {
    margin + pages: _MARGIN for margin in ("header", "footer") for pages in ("", "l", "r", "f")
}
_ENDS = {
    "plain": {*_SETTINGS} - {"fldinst"},
    "nosupersub": {"super", "sub"},
    "pard": {"intbl"},
    "row": {"intbl"},
}
_BREAKS = {"page": PAGE_MARK, "pagebb": PAGE_MARK, "cell": _CELL, "nestcell": " "}
# In twentieths of a point.
_SAME_EDGE = 30
_MOST_COLUMNS = 64


def read_rich_text(content: bytes) -> Document:
    source = content.decode("cp1252", errors="replace")
    # pandoc has written `\bin` with no length, before hexadecimal digits.
    marker = _Marker(_HEXADECIMAL.sub("", remove_pict_groups(source.replace("\\bin ", " "))))
    text = join_surrogates(rtf_to_text(marker.marked(), errors="replace"))
    pictures = len(re.findall(r"\\pict\b", source)) - source.count("\\nonshppict")
    warnings = about_pictures(pictures)
    # striprtf leaves out text boxes.
    if not marker.is_whole or "\\shptxt" in source:
        warnings += (Cause(key="references.parts_skipped"),)
    lines = _with_tables(_with_asides_placed(_as_set(text)))
    document = paged("\n".join(line or BLANK_LINE for line in lines), False, None if pictures else 1)
    return replace(document, warnings=warnings)


class _Marker:
    """Puts a mark in the source wherever the setting changes."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._groups: list[frozenset[str]] = [frozenset()]
        self._symbol_fonts = set(_SYMBOL_FONT.findall(source))
        self._layout = ""
        """The right edge of each cell of the row, after "v" or "h" if it is merged upwards or leftwards."""

    @property
    def is_whole(self) -> bool:
        return len(self._groups) == 1

    def marked(self) -> str:
        return _CONTROL.sub(self._mark, self._source)

    def _mark(self, control: re.Match[str]) -> str:
        before = self._groups[-1]
        written = self._written(control)
        if control[0] == "{":
            self._groups.append(before)
        elif control[0] == "}" and not self.is_whole:
            self._groups.pop()
            written += _END * ("aside" in before - self._groups[-1])
        elif control[1]:
            self._groups[-1] = self._changed(before, control[1], control[2])
        if self._groups[-1] == before and control[1] != "row":
            return written
        sign = next((sign for name, sign in _SETTINGS.items() if name in self._groups[-1]), _PLAIN)
        # The empty group ends a control word, and any skipping after an escaped character.
        return f"{written}{{}}{sign}"

    def _changed(self, settings: frozenset[str], word: str, number: str | None) -> frozenset[str]:
        if word == "f":
            return settings | {"symbol"} if number in self._symbol_fonts else settings - {"symbol"}
        if word in _SETTINGS or word == "intbl":
            return settings - {word} if number == "0" else settings | {word}
        return settings | {"aside"} if word in _ASIDES else settings.difference(_ENDS.get(word, ()))

    def _written(self, control: re.Match[str]) -> str:
        word = control[1]
        if word == "trowd":
            self._layout = ""
        elif word in ("clvmrg", "clmrg", "cellx") and self._layout.count(",") < _MOST_COLUMNS:
            self._layout += {"clvmrg": "v", "clmrg": "h"}.get(word) or f"{(control[2] or '0')[:9]},"
        elif word == "row":
            return f"{{}}{_PLAIN}{_ROW}{self._layout}\\par "
        elif word == "par" and "intbl" in self._groups[-1]:
            return "{} "
        elif word == "sect" and "\\sbknone" not in self._source[control.end() : control.end() + 200]:
            return f"{control[0]}{{}}{PAGE_MARK}"
        elif word in _BREAKS and control[2] != "0":
            return f"{{}}{_BREAKS[word]}"
        elif word in _ASIDES:
            return f"{{}}{_ASIDES[word]}"
        return "{}" if word in _SETTINGS else control[0]


def _as_set(text: str) -> str:
    """The text without what was struck out, and with what is raised written so."""
    parts = [""]
    stretches = (stretch for stretch in _STRETCH.findall(_PLAIN + text) if stretch[1])
    for setting, group in groupby(stretches, key=lambda stretch: stretch[0]):
        words = "".join(words for _, words in group)
        if setting in (_UP, _DOWN) and not is_script(words, parts[-1]):
            parts.append(words)
        elif setting in (_RAISED, _UP):
            parts.append(raised(words))
        elif setting in (_LOWERED, _DOWN):
            parts.append(lowered(words, parts[-1]))
        elif setting == _FIELD:
            parts.append(under_furigana(words))
        elif setting == _UNSEEN:
            parts.append(re.sub(f"[^\n{_CELL}-{_END}]", "", words))
        else:
            parts.append(in_symbol_font(words) if setting == _SYMBOL else words)
    return "".join(parts)


def _with_asides_placed(text: str) -> list[str]:
    """Its lines, with each note after its paragraph or table, and each header and footer once at the end."""
    notes: list[str] = []
    margins: list[str] = []

    def take(aside: re.Match[str]) -> str:
        words = re.sub(f"{_ROW}.*|[{_CELL}{PAGE_MARK}]", " ", aside[2]).strip()
        if aside[1] == _NOTE:
            notes.append(words)
            return _NOTE
        margins.extend(line.strip() for line in words.splitlines() if not is_page_number(line))
        return ""

    text = re.sub(f"{_NOTE}(?![^{_NOTE}{_MARGIN}{_END}]*{_END})", "", text)
    text = _ASIDE.sub(take, text)
    # A cell may hold several lines.
    if _ROW in text:
        text = re.sub(f"{_CELL}[^{_ROW}]*{_ROW}", lambda row: row[0].replace("\n", " "), text)
    lines: list[str] = []
    waiting = iter(notes)
    for _, group in groupby(
        enumerate(text.rstrip().split("\n")), key=lambda n: -1 if _CELL in n[1] else n[0]
    ):
        block = "\n".join(line for _, line in group)
        lines += block.replace(_NOTE, "").split("\n")
        lines += islice(waiting, block.count(_NOTE))
    return [*lines, *dict.fromkeys(margins)]


def _with_tables(lines: list[str]) -> Iterator[str]:
    for is_table, group in groupby(lines, key=lambda line: _CELL in line):
        block = list(group)
        yield from table_lines(_grid(block)) if is_table else (line.partition(_ROW)[0] for line in block)


def _grid(lines: list[str]) -> list[list[str]]:
    """A cell that is wider than those of other rows covers their columns."""
    rows = [
        (cells.strip().removesuffix(_CELL).split(_CELL), re.findall(r"([vh]*)(-?\d+),", layout))
        for cells, _, layout in (line.partition(_ROW) for line in lines)
    ]
    stated = sorted({int(edge) for _, layout in rows for _, edge in layout})
    edges = [edge for edge, after in pairwise([*stated, math.inf]) if after - edge > _SAME_EDGE]
    grid: list[list[str]] = []
    for cells, layout in rows:
        row: list[str] = []
        for cell, (merged, edge) in zip(cells, layout, strict=True) if len(layout) == len(cells) else ():
            if "h" in merged and row:
                row.append(Continued(row[-1]))
            elif "v" in merged and grid and len(grid[-1]) > len(row):
                row.append(grid[-1][len(row)])
            else:
                row.append(cell.strip())
            last = min(bisect_left(edges, int(edge)), _MOST_COLUMNS)
            row += [Continued(row[-1])] * (last + 1 - len(row))
        grid.append(row or [cell.strip() for cell in cells])
    return grid
