"""The text of a PDF, page by page. A page that is only a picture of its text is recognised."""

import re
from collections import Counter
from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError, PdfPage

from bot.adapters.references.limits import Limits
from bot.adapters.references.notices import about_pages
from bot.adapters.references.pdf_fractions import with_fractions
from bot.adapters.references.pdf_glyphs import Bounds, Drawings, PageText
from bot.adapters.references.pdf_lines import Glyph, PdfLine, read_lines
from bot.adapters.references.pdf_paragraphs import page_texts
from bot.core.errors import FetchError
from bot.core.sources import PAGE_BREAK, Document, OnProgress, Pages

if TYPE_CHECKING:
    from bot.adapters.references.ocr import Recogniser

# A scan often carries a little real text: a page number, or a library's stamp in the margin.
_SCAN_CHARS, _STAMP_CHARS, _MARGIN = 20, 400, 0.12
# The share of a page at which a picture is worth naming, and at which it may be a scanned extract.
_LARGE, _EXTRACT = 0.15, 0.5
# Text that was turned into outlines is at least this many shapes.
_OUTLINES = 100
_PLACEHOLDER_TITLE = re.compile(
    r"untitled|無題|^Microsoft \w+ - |^PowerPoint (?:Presentation|プレゼンテーション)"
    r"|^(?:Slide|スライド|Document) ?\d*$|^[\W\d_]*$"
    # A file's name or path, or a printer's code.
    r"|\.(?:docx?|pdf|dvi|tex|indd|pptx?|qxd|rtf|xlsx?)$|^\S+\.[a-z]\w{1,3}$|^[a-z]:\\|^[!-~]*[_\d]{4}[!-~]*$",
    re.I,
)


def read_pdf(content: bytes, limits: Limits, on_progress: OnProgress) -> Document:
    try:
        document = PdfDocument(content)
    except PdfiumError as error:
        is_locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise FetchError("references.encrypted" if is_locked else "references.damaged") from None
    with closing(document):
        limits.check_pages(len(document))
        reading = _Reading(limits)
        for index in range(len(document)):
            on_progress(index, len(document))
            reading.add(document, index)
        on_progress(len(document), len(document))
        title = document.get_metadata_value("Title").strip()
    return reading.document("" if _PLACEHOLDER_TITLE.search(title) else title)


class _Reading:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._recogniser: Recogniser | None = None
        self._pages: list[list[PdfLine]] = []
        self._damaged: list[int] = []
        self._doubtful: list[int] = []
        self._with_pictures: list[int] = []
        self._recognised_before: list[int] = []

    def add(self, document: PdfDocument, index: int) -> None:
        try:
            with closing(document[index]) as page:
                self._pages.append(self._lines(page, index + 1))
        except PdfiumError:
            self._pages.append([])
            self._damaged.append(index + 1)

    def _lines(self, page: PdfPage, number: int) -> list[PdfLine]:
        text = PageText(page)
        glyphs, drawings = text.glyphs(), text.drawings
        lines = read_lines(with_fractions(glyphs, drawings.level_strokes), drawings.upright_strokes)
        words = "".join(line.text for line in lines)
        # Old TeX fonts name no letters, but keep them in their usual places.
        if text.unmapped * 2 > len(words) and sum("a" <= letter <= "z" for letter in words) * 2 <= len(words):
            return self._recognise(page, number)
        if len(words) < _STAMP_CHARS and _is_scan(page, drawings, lines):
            return self._recognise(page, number) or lines
        if _share(page, drawings.pictures) > _LARGE and not text.is_invisible:
            lines = self._with_extract(page, number, lines, drawings.pictures, glyphs)
        if text.unmapped:
            self._doubtful.append(number)
        if text.is_invisible:
            self._recognised_before.append(number)
        return lines

    def _with_extract(
        self, page: PdfPage, number: int, typed: list[PdfLine], pictures: list[Bounds], glyphs: list[Glyph]
    ) -> list[PdfLine]:
        """Read a scan that is pasted under a typed heading. Any other large picture is named."""
        bare = [picture for picture in pictures if not _has_text(picture, glyphs)]
        # Slides are wide, and recognising all their photos would take minutes.
        may_be_scan = (
            sum(len(line.text) for line in typed) < _STAMP_CHARS and page.get_height() > page.get_width()
        )
        if may_be_scan and _share(page, bare) > _EXTRACT:
            # What is typed is known exactly, so the recogniser is not shown it.
            for text in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]):
                pdfium.FPDFPageObj_SetIsActive(text, False)
            if recognised := self._recognise(page, number, may_be_photo=True):
                middle = max((bottom + top) / 2 for _, bottom, _, top in bare)
                above = [line for line in typed if -line.across > middle]
                return above + recognised + [line for line in typed if -line.across <= middle]
        is_named = self._recogniser and number in self._recogniser.skipped
        if not is_named and (
            _share(page, bare) > _LARGE or (may_be_scan and _share(page, pictures) > _EXTRACT)
        ):
            self._with_pictures.append(number)
        return typed

    def _recognise(self, page: PdfPage, number: int, may_be_photo: bool = False) -> list[PdfLine]:
        from bot.adapters.references.ocr import LONGEST_SIDE, Recogniser

        self._recogniser = self._recogniser or Recogniser(self._limits)
        if not self._recogniser.admits(number):
            return []
        scale = LONGEST_SIDE / max(page.get_size())
        lines = self._recogniser.read(number, page.render(scale=scale).to_pil(), may_be_photo)
        # Measured as typed lines are, so that the two compare.
        for line in lines:
            line.start, line.end = line.start / scale, line.end / scale
            line.across, line.size = line.across / scale - page.get_height(), line.size / scale
        return lines

    def document(self, title: str) -> Document:
        recogniser = self._recogniser
        if len(self._damaged) == len(self._pages):
            raise FetchError("references.damaged")
        text = PAGE_BREAK.join(page_texts(self._pages))
        if recogniser and not recogniser.scanned and len(text.strip()) < _SCAN_CHARS * len(self._pages):
            raise FetchError(
                "references.nothing_recognised" if recogniser.is_installed else "references.needs_ocr"
            )
        if recogniser:
            recogniser.scanned += self._recognised_before
        scanned = sorted(recogniser.scanned if recogniser else self._recognised_before)
        warnings = (
            *(recogniser.warnings if recogniser else about_pages("references.recognised", scanned)),
            *about_pages("references.damaged_pages", self._damaged),
            *about_pages("references.unmapped_fonts", self._doubtful),
            *about_pages("references.page_pictures", self._with_pictures),
        )
        title = title or _largest_heading(self._pages[0])
        return Document(title, text, pages=Pages(scanned=tuple(scanned)), warnings=warnings)


def _share(page: PdfPage, pictures: list[Bounds]) -> float:
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return covered / max(1.0, float(page.get_width() * page.get_height()))


def _has_text(picture: Bounds, glyphs: list[Glyph]) -> bool:
    """Whether it is a background, with more than a label on it."""
    left, bottom, right, top = picture
    return sum(len(g.text) for g in glyphs if left <= g.x < right and bottom < g.y < top) >= _SCAN_CHARS


def _is_scan(page: PdfPage, drawings: Drawings, lines: list[PdfLine]) -> bool:
    _, bottom, _, top = page.get_bbox()
    share = _share(page, drawings.pictures)
    if sum(len(line.text) for line in lines) < _SCAN_CHARS:
        return share > 0.1 or drawings.shapes > _OUTLINES
    margin = _MARGIN * (top - bottom)
    return share > _EXTRACT and not any(bottom + margin < -line.across < top - margin for line in lines)


def _largest_heading(lines: list[PdfLine]) -> str:
    if not lines:
        return ""
    # Preprint servers stamp the margin in large sideways type.
    direction = Counter(line.direction for line in lines).most_common(1)[0][0]
    worded = [line for line in lines if line.direction == direction and sum(map(str.isalpha, line.text)) > 1]
    sizes = sorted(line.size for line in worded)
    if not sizes or sizes[-1] < 1.2 * sizes[len(sizes) // 2]:
        return ""
    return " ".join(line.text for line in worded if line.size > 0.98 * sizes[-1])
