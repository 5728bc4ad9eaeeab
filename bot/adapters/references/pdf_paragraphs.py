"""Joins a PDF's lines into paragraphs, without running heads or line-end hyphens."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, takewhile
from statistics import median_low
from typing import NamedTuple

from bot.adapters.references.pdf_lines import PdfLine
from bot.adapters.references.tidy import is_unspaced, join_lines
from bot.core.sentences import is_complete, sentence_spans

# The last three are Symbol's and Wingdings' own codes.
_ITEM_SIGNS = "•●○■□▪◆▶►\uf0b7\uf0a7\uf0d8"
_BULLET = re.compile(rf"[{_ITEM_SIGNS}・※]|[-–*]\s|\d{{1,2}}(?:\.\d{{1,2}})*[.)]\s")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_BROKEN_WORD = re.compile(r"([^\W\d]+(?:-[^\W\d]+)*)[-‐]$")
_HYPHENS = ("-", "‐")
_PAGE_NUMBER = re.compile(r"(?:page |[-–] ?)?(\d{1,5})(?: ?[-–]| ?(?:/|of) ?\d{1,4})?", re.I)
_NUMBER = re.compile(r"\d{1,6}")
_MAX_HEAD_CHARS = 120
_MAX_FOOTNOTES = 10
# Enough to show the spacing of the text next to a running head.
_EDGE_LINES = 8
# How far a wrapped line may fall short of the one before, in type sizes.
_RAGGED = 8


class _Paragraph(NamedTuple):
    text: str
    last_line: PdfLine
    margin: float
    """Where the longer of its last two lines ends."""


def page_texts(pages: list[list[PdfLine]]) -> list[str]:
    pages = _without_running_heads(_without_page_numbers(pages))
    # The halves of broken words must not count as words.
    whole: set[str] = set()
    for page in pages:
        is_continued = False
        for line in page:
            is_broken, tokens = line.text.endswith(_HYPHENS), line.text.lower().split()
            whole.update(tokens[is_continued : len(tokens) - is_broken])
            is_continued = is_broken
    words = set(_WORD.findall(" ".join(whole)))
    paragraphs = [
        [
            _Paragraph(
                join_lines(_mend_words([line.text for line in lines], words)),
                lines[-1],
                max(line.end for line in lines[-2:]),
            )
            for lines in _paragraphs(page)
        ]
        for page in pages
    ]
    usual_size = _usual_size(line for page in pages for line in page)
    return ["\n".join(texts) for texts in _with_notes_aside(paragraphs, usual_size)]


def _without_page_numbers(pages: list[list[PdfLine]]) -> list[list[PdfLine]]:
    """Drop a number at a page's top or bottom if it keeps step with the pages."""
    leads = [
        {
            id(line): int(number[1]) - place
            for line, _ in _edges(page)
            if (number := _PAGE_NUMBER.fullmatch(line.text))
        }
        for place, page in enumerate(pages, start=1)
    ]
    dropped = set()
    for place, own in enumerate(leads):
        nearby = leads[max(0, place - 2) : place] + leads[place + 1 : place + 3]
        # The first page often has no number, which leaves the second of two with none to compare.
        in_step = {lead for other in nearby for lead in other.values()} | ({0} if place else set())
        dropped |= {line for line, lead in own.items() if lead in in_step}
    return [[line for line in page if id(line) not in dropped] or page for page in pages]


def _without_running_heads(pages: list[list[PdfLine]]) -> list[list[PdfLine]]:
    """Drop a page's top or bottom line if it recurs from page to page, apart from the page number."""
    # A slide's title recurs too, but is larger than its text.
    largest = 1.15 * _usual_size(line for page in pages for line in page)
    heads = [
        (place, line)
        for place, page in enumerate(pages)
        for line, is_apart in _edges(page)
        if is_apart and line.size <= largest and len(line.text) <= _MAX_HEAD_CHARS
        if not (is_complete(line.text) or _is_item(line))
    ]
    forms = [_forms(line.text, place) for place, line in heads]
    counts = Counter(
        form
        for _, form in {(place, form) for (place, _), own in zip(heads, forms, strict=True) for form in own}
    )
    fewest = 2 if len(pages) == 2 else max(3, len(pages) * 0.4)
    dropped = {
        id(line)
        for (_, line), own in zip(heads, forms, strict=True)
        if any(counts[form] >= fewest for form in own)
    }
    kept = [[line for line in page if id(line) not in dropped] or page for page in pages]
    if len(pages) == 2:
        # Twice is weak evidence, so one copy stays, at the start, where it interrupts no sentence.
        kept[0] = sorted(pages[0], key=lambda line: id(line) not in dropped)
    return kept


def _forms(text: str, place: int) -> set[str]:
    """The text as it is, and with each number counted from the page."""
    numbers = _NUMBER.finditer(text)
    return {text, *(f"{text[: n.start()]}\n{int(n[0]) - place}\n{text[n.end() :]}" for n in numbers)}


def _usual_size(lines: Iterable[PdfLine]) -> float:
    letters: Counter[float] = Counter()
    for line in lines:
        letters[line.size] += len(line.text)
    half = letters.total() / 2
    return next((size for size in sorted(letters) if (half := half - letters[size]) <= 0), 0)


def _edges(page: list[PdfLine]) -> Iterator[tuple[PdfLine, bool]]:
    """The first and last lines in each direction of writing, and whether they stand apart from the rest."""
    in_order = sorted(page, key=lambda line: (line.direction, line.across))
    for _, same in groupby(in_order, key=lambda line: line.direction):
        lines = list(same)
        for inwards in (lines[:_EDGE_LINES], lines[::-1][:_EDGE_LINES]):
            gaps = [abs(a.across - b.across) for a, b in pairwise(inwards) if not a.is_level_with(b)]
            is_apart = not gaps or gaps[0] > max(1.5 * inwards[0].size, 1.2 * min(gaps[1:], default=0))
            yield from ((line, is_apart) for line in takewhile(inwards[0].is_level_with, inwards))


def _with_notes_aside(pages: list[list[_Paragraph]], usual_size: float) -> Iterator[list[str]]:
    """Put a page's footnotes before a paragraph that runs on to the next page, to keep its sentence whole."""
    runs_in = False
    for page, following in zip(pages, [*pages[1:], []], strict=True):
        texts = [paragraph.text for paragraph in page]
        # What is smaller than a heading is no footnote.
        is_text = following and following[0].last_line.size < 1.15 * usual_size
        place = _running_on(page, following[0]) if is_text else None
        if place is not None and (notes := texts[place + 1 :]):
            text = texts[place]
            # A paragraph that fills the page has a sentence to keep whole at each end.
            cut = sentence_spans(text)[-1][0] if runs_in and place == 0 else 0
            texts[place:] = filter(None, (text[:cut], *notes, text[cut:]))
        runs_in = place is not None
        yield texts


def _running_on(page: list[_Paragraph], following: _Paragraph) -> int | None:
    """Which paragraph the next page continues. Only smaller type comes after it."""
    size = following.last_line.size
    place = next((n for n in reversed(range(len(page))) if page[n].last_line.size > 0.92 * size), None)
    if place is None or _BULLET.match(following.text):
        return None
    text, line, margin = page[place]
    is_open = line.is_prose and not line.is_row and not is_complete(text.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹"))
    # A slide's title ends with no stop either, but is one line, and the next does not start in mid-sentence.
    is_full_japanese = is_unspaced(text[-1]) and line.end - line.start > 25 * line.size
    is_text = len(text) > len(line.text) or following.text[0].islower() or is_full_japanese
    is_full = text.endswith(_HYPHENS) or margin - line.end < _RAGGED * line.size
    return place if is_open and is_full and is_text and line.size < 1.08 * size else None


def _paragraphs(page: list[PdfLine]) -> list[list[PdfLine]]:
    if not page:
        return []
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
    return paragraphs


def _is_item(line: PdfLine) -> bool:
    """Whether it begins with a bullet, which can lend the line its own smaller size."""
    return line.text[0] in _ITEM_SIGNS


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
