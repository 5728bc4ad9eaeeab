"""RTF files. striprtf gives the words, and marks put in beforehand say how each stretch was set."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from striprtf.striprtf import remove_pict_groups, rtf_to_text

from bot.adapters.references.formulae import lowered, raised, under_furigana
from bot.adapters.references.markup import PAGE_MARK
from bot.adapters.references.notices import about_pictures
from bot.adapters.references.paging import paged
from bot.adapters.references.tables import table_lines
from bot.core.causes import Cause
from bot.core.sources import Document

_CONTROL = re.compile(r"(?:\\\*\s*(?=\\footnote|\\fldinst))?\\([a-z]+)(-?\d+)? ?|\\.|[{}]", re.S)
# Characters that Unicode keeps out of all text.
_PLAIN, _UNSEEN, _RAISED, _LOWERED, _FIELD, _NOTE, _CELL, _ROW = map(chr, range(0xFDD2, 0xFDDA))
_STRETCH = re.compile(f"([{_PLAIN}-{_NOTE}])([^{_PLAIN}-{_NOTE}]*)")
# In order of precedence.
_SETTINGS = {
    **dict.fromkeys(("deleted", "strike", "striked", "v"), _UNSEEN),
    "fldinst": _FIELD,
    "footnote": _NOTE,
    "super": _RAISED,
    "sub": _LOWERED,
}
_BREAKS = {"page": PAGE_MARK, "pagebb": PAGE_MARK, "cell": _CELL, "nestcell": " ", "row": f"{_ROW}\\par "}


def read_rich_text(content: bytes) -> Document:
    source = content.decode("cp1252", errors="replace")
    marked, is_whole = _marked(remove_pict_groups(source))
    text = rtf_to_text(marked, errors="replace")
    # Characters beyond 16 bits come as their two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    warnings = about_pictures(len(re.findall(r"\\pict\b", source)) - source.count("\\nonshppict"))
    warnings += () if is_whole else (Cause(key="references.parts_skipped"),)
    return replace(paged("\n".join(_with_tables(_as_set(text))), is_laid_out=False), warnings=warnings)


def _marked(source: str) -> tuple[str, bool]:
    """The source with a mark wherever the setting changes, and whether all its groups were closed."""
    groups: list[frozenset[str]] = [frozenset()]

    def mark(control: re.Match[str]) -> str:
        word, before, written = control[1], groups[-1], control[0]
        if written == "{":
            groups.append(before)
        elif written == "}" and len(groups) > 1:
            groups.pop()
        elif word in _SETTINGS:
            groups[-1] = before - {word} if control[2] == "0" else before | {word}
            written = ""
        elif word in ("plain", "nosupersub"):
            groups[-1] = before & {"footnote", "fldinst"} if word == "plain" else before - {"super", "sub"}
        elif word == "sect" and "\\sbknone" not in source[control.end() : control.end() + 200]:
            return f"{written}{{}}{PAGE_MARK}"
        elif word in _BREAKS and control[2] != "0":
            return f"{{}}{_BREAKS[word]}"
        if groups[-1] == before:
            return written or "{}"
        # The empty group ends a control word, and any skipping after an escaped character.
        return (
            f"{written}{{}}{next((sign for name, sign in _SETTINGS.items() if name in groups[-1]), _PLAIN)}"
        )

    return _CONTROL.sub(mark, source), len(groups) == 1


def _as_set(text: str) -> str:
    """The text without what was struck out, and with each note after its paragraph."""
    parts, notes = [""], ""
    for setting, stretches in groupby(_STRETCH.findall(_PLAIN + text), key=lambda stretch: stretch[0]):
        words = "".join(words for _, words in stretches)
        if setting == _NOTE:
            notes += words
        elif setting == _FIELD:
            parts.append(under_furigana(words))
        elif setting == _UNSEEN:
            parts.append(re.sub(f"[^\n{_CELL}{_ROW}]", "", words))
        elif setting != _PLAIN:
            parts.append(raised(words) if setting == _RAISED else lowered(words, parts[-1]))
        elif notes and "\n" in words:
            parts.append(words.replace("\n", f"\n{notes}\n", 1))
            notes = ""
        else:
            parts.append(words)
            notes += "\n" * bool(notes)
    return f"{''.join(parts)}\n{notes}"


def _with_tables(text: str) -> Iterator[str]:
    # A cell may hold several paragraphs.
    text = (
        re.sub(f"{_CELL}[^{_ROW}]*{_ROW}", lambda row: row[0].replace("\n", " "), text)
        if _ROW in text
        else text
    )
    for is_table, lines in groupby(text.split("\n"), key=lambda line: _CELL in line):
        rows = [
            [cell.strip() for cell in line.replace(_ROW, "").strip().removesuffix(_CELL).split(_CELL)]
            for line in lines
        ]
        yield from table_lines(rows) if is_table else (row[0] for row in rows)
