"""PowerPoint files, slide by slide, with their tables, charts and speaker notes."""

import io
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element
from pptx.chart.chart import Chart
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.package import Package

from bot.adapters.references.formulae import formula_text, lowered, raised
from bot.adapters.references.limits import Limits
from bot.adapters.references.notices import about_pages
from bot.adapters.references.tables import table_lines
from bot.core.sources import PAGE_BREAK, Document, Pages

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read_slides(content: bytes, limits: Limits) -> Document:
    # `pptx.Presentation` would refuse a slide show (.ppsx), which differs only in its label.
    part: Any = Package.open(io.BytesIO(content)).main_document_part
    slides = list(part.presentation.slides)
    limits.check_pages(len(slides))
    texts, pictured, title = [], [], ""
    for number, slide in enumerate(slides, 1):
        # Formulae are in the choice, of which the fallback is a picture.
        etree.strip_elements(slide.element, "{*}Fallback", with_tail=False)
        shapes = sorted(slide.element.iter("{*}sp", "{*}graphicFrame"), key=lambda s: _role(s) not in _TITLES)
        if number == 1 and shapes and _role(shapes[0]) in _TITLES:
            title = " ".join(_paragraphs(shapes[0]))
        if slide.has_notes_slide:
            shapes += slide.part.part_related_by(RELATIONSHIP_TYPE.NOTES_SLIDE).notes_slide.element.iter(
                "{*}sp"
            )
        texts.append("\n".join(line for shape in shapes for line in _lines(shape, slide.part)))
        if slide.element.find(".//{*}pic") is not None:
            pictured.append(number)
    warnings = about_pages("references.slide_pictures", pictured)
    return Document(title, PAGE_BREAK.join(texts), pages=Pages(unit="slide"), warnings=warnings)


def _role(shape: Element) -> str:
    placeholder = shape.find("./*/*/{*}ph")
    return "" if placeholder is None else str(placeholder.get("type", ""))


def _lines(shape: Element, part: Any) -> Iterator[str]:
    """python-pptx's own text leaves out formulae and diagrams, and flattens superscripts."""
    if (table := shape.find(".//{*}tbl")) is not None:
        yield from table_lines(_rows(table))
    elif (chart := shape.find(".//{*}chart")) is not None:
        yield from _chart(_related(part, chart, "id"))
    elif (diagram := shape.find(".//{*}relIds")) is not None:
        data = _related(part, diagram, "dm").blob
        yield from _paragraphs(etree.fromstring(data, etree.XMLParser(resolve_entities=False)))
    elif _role(shape) not in _FURNITURE:
        yield from _paragraphs(shape)


def _related(part: Any, element: Element, name: str) -> Any:
    return part.related_part(next(value for key, value in element.items() if key.endswith(f"}}{name}")))


def _paragraphs(shape: Element) -> Iterator[str]:
    for paragraph in shape.iter("{*}p"):
        text = ""
        for height, runs in groupby(paragraph, key=_height):
            words = "".join(map(_run_text, runs))
            text += raised(words) if height > 0 else lowered(words, text) if height < 0 else words
        yield text


def _height(run: Element) -> int:
    style = run.find("{*}rPr")
    shift = 0 if style is None else float(style.get("baseline", "0").rstrip("%"))
    return (shift > 0) - (shift < 0)


def _run_text(run: Element) -> str:
    name, style = etree.QName(run).localname, run.find("{*}rPr")
    if style is not None and style.get("strike", "noStrike") != "noStrike":
        return ""
    return " " if name == "br" else formula_text(run) if name == "m" else run.findtext("{*}t") or ""


def _rows(table: Element) -> list[list[str]]:
    rows: list[list[str]] = []
    for row in table.findall("{*}tr"):
        cells: list[str] = []
        for column, cell in enumerate(row.findall("{*}tc")):
            if cell.get("hMerge") in ("1", "true") and cells:
                cells.append(cells[-1])
            elif cell.get("vMerge") in ("1", "true") and rows:
                cells += rows[-1][column : column + 1]
            else:
                cells.append(" ".join(_paragraphs(cell)).strip())
        rows.append(cells)
    return rows


def _chart(part: Any) -> Iterator[str]:
    """Its titles, then a line for each series, from the copy of the data that the chart keeps."""
    if not isinstance(getattr(part, "chart", None), Chart):
        return
    root = part.chart._chartSpace
    yield from _paragraphs(root)
    for series in root.iter("{*}ser"):
        names, values = (
            {
                point.get("idx"): point.findtext("{*}v") or ""
                for axis in axes
                for point in reversed(series.findall(f"{{*}}{axis}//{{*}}pt"))
            }
            for axes in (("cat", "xVal"), ("val", "yVal"))
        )
        is_share = "%" in (series.findtext("{*}val//{*}formatCode") or "")
        pairs = (
            f"{names.get(key, '')}: {_number(value, is_share)}" for key, value in reversed(values.items())
        )
        yield " | ".join(filter(None, (series.findtext("{*}tx//{*}v"), *pairs)))


def _number(value: str, is_share: bool) -> str:
    try:
        return f"{float(value) * 100:.10g}%" if is_share else f"{float(value):.15g}"
    except ValueError:
        return value
