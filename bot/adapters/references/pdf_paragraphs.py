"""Joins a PDF's lines into paragraphs, without running heads or line-end hyphens."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from bot.adapters.references.pdf_lines import PdfLine
from bot.adapters.references.tidy import is_unspaced, join_lines
from bot.core.sentences import is_complete

_BULLET = re.compile(r"[•・●○■□▪◆※]|[-–*]\s|\d{1,2}(?:\.\d{1,2})*[.)]\s")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_BROKEN_WORD = re.compile(r"([^\W\d]+(?:-[^\W\d]+)*)[-‐]$")
_HYPHENS = ("-", "‐")
_PAGE_NUMBER = re.compile(r"(?:page |[-–] ?)?\d{1,4}(?: ?[-–]| ?(?:/|of) ?\d{1,4})?", re.I)
_MAX_HEAD_CHARS = 120
_MAX_FOOTNOTES = 10


def page_texts(pages: list[list[PdfLine]]) -> list[str]:
    pages = _without_running_heads(pages)
    # The halves of broken words must not count as words.
    whole: set[str] = set()
    for page in pages:
        is_continued = False
        for line in page:
            is_broken, tokens = line.text.endswith(_HYPHENS), line.text.lower().split()
            whole.update(tokens[is_continued : len(tokens) - is_broken])
            is_continued = is_broken
    words = set(_WORD.findall(" ".join(whole)))
    return ["\n".join(join_lines(_mend_words(lines, words)) for lines in _paragraphs(page)) for page in pages]


def _without_running_heads(pages: list[list[PdfLine]]) -> list[list[PdfLine]]:
    """Drop a page's top or bottom line if it recurs from page to page, apart from the page number."""
    edges = [_edges(page) for page in pages]
    counts = Counter(mark for page in edges for mark in set(page.values()))
    recurring = {mark for mark, count in counts.items() if count >= max(3, len(pages) * 0.4)}
    return [
        [line for index, line in enumerate(page) if marks.get(index) not in recurring]
        for page, marks in zip(pages, edges, strict=True)
    ]


def _edges(page: list[PdfLine]) -> dict[int, str]:
    if len(page) < 3:
        return {}
    order = sorted(range(len(page)), key=lambda index: page[index].across)
    marks = {}
    for index in (order[0], order[-1]):
        text = page[index].text
        if _PAGE_NUMBER.fullmatch(text):
            marks[index] = "0"
        elif len(text) <= _MAX_HEAD_CHARS and not is_complete(text):
            marks[index] = re.sub(r"^\d+|\d+$", "", text)
    return marks


def _paragraphs(page: list[PdfLine]) -> Iterator[list[str]]:
    if not page:
        return
    steps = [below.across - above.across for above, below in pairwise(page) if below.across > above.across]
    spacing = median_low(steps) if steps else 0
    paragraphs = [[page[0]]]
    for line in page[1:]:
        # A sentence may run on past the footnotes, to the top of the next column.
        recent = reversed(paragraphs[-_MAX_FOOTNOTES:])
        current = next(
            (each for each in recent if each[-1].size > 0.92 * line.size or _is_item(each[-1])), None
        )
        if current and _continues(current, line, spacing):
            is_interrupted = current is not paragraphs[-1]
            if not is_interrupted or line.across < current[-1].across:
                current.append(line)
                continue
        paragraphs.append([line])
    yield from ([line.text for line in lines] for lines in paragraphs)


def _is_item(line: PdfLine) -> bool:
    """Whether it begins with a bullet, which can lend the line its own smaller size."""
    return line.text[0] in "•●○■□▪◆"


def _continues(paragraph: list[PdfLine], line: PdfLine, spacing: float) -> bool:
    last = paragraph[-1]
    if _is_item(last) and line.text[0].islower() and not is_complete(last.text):
        return True
    if line.direction != last.direction or abs(line.size - last.size) > 0.08 * last.size:
        return False
    if _BULLET.match(line.text) or last.is_row or line.is_row:
        return False
    is_open = not is_complete(last.text)
    if is_open and line.text[0].islower():
        return True
    step = line.across - last.across
    if step < 0:
        # The top of the next column.
        return is_open and last.is_prose
    if step > max(1.35 * spacing, 1.5 * last.size) or (
        not is_open and line.start > last.start + last.size / 2
    ):
        return False
    # A line was wrapped if the next word would not have fitted on it.
    first_word = 2 if is_unspaced(line.text) else len(line.text.split()[0]) * 0.6 + 1
    margin = max(line.end, *(earlier.end for earlier in paragraph[-2:]))
    return last.is_prose and last.end + first_word * last.size >= margin


def _mend_words(lines: list[str], words: set[str]) -> Iterator[str]:
    """Rejoin "gener-" and "ates", but keep the hyphen of "well-" and "known"."""
    current = lines[0]
    for line in lines[1:]:
        broken = current.endswith(_HYPHENS) and _BROKEN_WORD.search(current[-40:])
        rest = broken and _WORD.match(line)
        if broken and rest and line[0].islower() and not _is_compound(broken[1].lower(), rest[0], words):
            current = current[:-1] + line
        else:
            yield current
            current = line
    yield current


def _is_compound(left: str, right: str, words: set[str]) -> bool:
    if left + right in words:
        return False
    if min(len(left), len(right)) >= 4 and left in words and right in words:
        return True
    return f"{left}-{right}" in words or "-" in left + right or left in ("self", "well", "non")
