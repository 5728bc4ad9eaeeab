"""PowerPoint files, slide by slide, with their tables, charts and speaker notes."""

import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element
from pptx.chart.chart import Chart
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.package import Package

from bot.adapters.references.archive import attribute_of
from bot.adapters.references.charts import series_lines
from bot.adapters.references.formulae import formula_text, in_symbol_font, lowered, raised
from bot.adapters.references.limits import Limits
from bot.adapters.references.notices import about_pages
from bot.adapters.references.numbering import Level, ListCounter, whole_number
from bot.adapters.references.paging import is_page_number
from bot.adapters.references.reading_order import Box, as_one, box_at
from bot.adapters.references.tables import Continued, table_lines
from bot.core.sources import PAGE_BREAK, Document, Pages

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
# By the start and the end of a scheme's name, such as "alphaLcParenR".
_FIRST_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "circle": "①", "ea1": "一"}
_PATTERNS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def read_slides(content: bytes, limits: Limits) -> Document:
    # `pptx.Presentation` would refuse a slide show (.ppsx), which differs only in its label.
    part: Any = Package.open(io.BytesIO(content)).main_document_part
    slides = list(part.presentation.slides)
    limits.check_pages(len(slides))
    texts, pictured, title = [], [], ""
    seen_footers: set[str] = set()
    for number, slide in enumerate(slides, 1):
        # Formulae are in the choice, of which the fallback is a picture.
        etree.strip_elements(slide.element, "{*}Fallback", with_tail=False)
        etree.strip_tags(slide.element, "{*}AlternateContent", "{*}Choice")
        titles, footers = _in_role(slide.element, _TITLES), _in_role(slide.element, ("ftr",))
        title = " ".join(titles) if number == 1 else title
        lines = [*titles, as_one(_boxes(slide.shapes, slide.part)).text]
        lines += (line for line in footers if line not in seen_footers and not is_page_number(line))
        seen_footers.update(footers)
        if slide.has_notes_slide:
            notes = slide.part.part_related_by(RELATIONSHIP_TYPE.NOTES_SLIDE).notes_slide.element
            lines += (line for shape in notes.iter("{*}sp") for line in _lines(shape, slide.part))
        texts.append("\n".join(lines))
        if slide.element.find(".//{*}pic") is not None:
            pictured.append(number)
    warnings = about_pages("references.slide_pictures", pictured)
    return Document(title, PAGE_BREAK.join(texts), pages=Pages(unit="slide"), warnings=warnings)


def _boxes(shapes: Any, part: Any) -> Iterator[Box]:
    for shape in shapes:
        if shape.element.tag.endswith("}grpSp"):
            text = as_one(_boxes(shape.shapes, part)).text
        else:
            text = "" if _role(shape.element) in _TITLES else "\n".join(_lines(shape.element, part))
        if text.strip():
            yield box_at(text, shape.left, shape.top, shape.width, shape.height)


def _role(shape: Element) -> str:
    placeholder = shape.find("./*/*/{*}ph")
    return "" if placeholder is None else str(placeholder.get("type", ""))


def _in_role(slide: Element, roles: tuple[str, ...]) -> list[str]:
    return [line for shape in slide.iter("{*}sp") if _role(shape) in roles for line in _paragraphs(shape)]


def _lines(shape: Element, part: Any) -> Iterator[str]:
    """python-pptx's own text leaves out formulae and diagrams, and flattens superscripts."""
    if (table := shape.find(".//{*}tbl")) is not None:
        yield from table_lines(_rows(table))
    elif (chart := shape.find(".//{*}chart")) is not None:
        yield from _chart(_related(part, chart, "id"))
    elif (diagram := shape.find(".//{*}relIds")) is not None:
        data = _related(part, diagram, "dm").blob
        for point in _in_outline_order(etree.fromstring(data, etree.XMLParser(resolve_entities=False))):
            yield from _paragraphs(point)
    elif _role(shape) not in _FURNITURE:
        yield from _paragraphs(shape)


def _in_outline_order(diagram: Element) -> Iterator[Element]:
    """SmartArt stores its points in the order in which they were typed, and links each to its parent."""
    points = {point.get("modelId"): point for point in diagram.iter("{*}pt")}
    children: defaultdict[str, list[str]] = defaultdict(list)
    for link in sorted(diagram.iter("{*}cxn"), key=lambda link: whole_number(link.get("srcOrd"), 0)):
        if link.get("type", "parOf") == "parOf":
            children[link.get("srcId")] += map(link.get, ("parTransId", "destId", "sibTransId"))
    waiting = sorted(points, key=lambda name: points[name].get("type") != "doc")[::-1]
    while waiting:
        if (name := waiting.pop()) in points:
            yield points.pop(name)
            waiting += children[name][::-1]


def _related(part: Any, element: Element, name: str) -> Any:
    return part.related_part(attribute_of(element, name))


def _paragraphs(shape: Element) -> Iterator[str]:
    counter = ListCounter()
    for paragraph in shape.iter("{*}p"):
        text = ""
        for height, runs in groupby(paragraph, key=_height):
            words = "".join(map(_run_text, runs))
            text += raised(words) if height > 0 else lowered(words, text) if height < 0 else words
        yield text and _label(paragraph, counter) + text


def _label(paragraph: Element, counter: ListCounter) -> str:
    style, scheme = paragraph.find("{*}pPr"), paragraph.find("{*}pPr/{*}buAutoNum")
    depth = 0 if style is None else whole_number(style.get("lvl"), 0)
    if scheme is None:
        counter.end(depth)
        return ""
    name = scheme.get("type", "")
    first = next((first for start, first in _FIRST_NUMERALS.items() if name.startswith(start)), "1")
    pattern = next((pattern for end, pattern in _PATTERNS.items() if name.endswith(end)), "{}.")
    level = Level(first, pattern.format(f"%{depth + 1}"), whole_number(scheme.get("startAt"), 1))
    return counter.label({depth: level}, depth)


def _height(run: Element) -> int:
    style = run.find("{*}rPr")
    shift = 0 if style is None else float(style.get("baseline", "0").rstrip("%"))
    return (shift > 0) - (shift < 0)


def _run_text(run: Element) -> str:
    name, style = etree.QName(run).localname, run.find("{*}rPr")
    if run.get("type") == "slidenum" or (style is not None and style.get("strike", "noStrike") != "noStrike"):
        return ""
    if style is not None and style.find("{*}latin[@typeface='Symbol']") is not None:
        return in_symbol_font(run.findtext("{*}t") or " ")
    return " " if name == "br" else formula_text(run) if name == "m" else run.findtext("{*}t") or ""


def _rows(table: Element) -> list[list[str]]:
    rows: list[list[str]] = []
    for row in table.findall("{*}tr"):
        cells: list[str] = []
        for column, cell in enumerate(row.findall("{*}tc")):
            if cell.get("hMerge") in ("1", "true") and cells:
                cells.append(Continued(cells[-1]))
            elif cell.get("vMerge") in ("1", "true") and rows:
                cells += rows[-1][column : column + 1]
            else:
                cells.append(" ".join(_paragraphs(cell)).strip())
        rows.append(cells)
    return rows


def _chart(part: Any) -> Iterator[str]:
    """Its titles, then a line for each series."""
    if not isinstance(getattr(part, "chart", None), Chart):
        return
    root = part.chart._chartSpace
    yield from _paragraphs(root)
    yield from series_lines(root)
