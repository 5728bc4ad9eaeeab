"""The text of a PDF, page by page. A page that is only a picture of its text is recognised."""

import re
from collections import Counter
from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError, PdfPage

from bot.adapters.references.limits import Limits
from bot.adapters.references.notices import about_pages
from bot.adapters.references.pdf_glyphs import PageText
from bot.adapters.references.pdf_lines import PdfLine, read_lines
from bot.adapters.references.pdf_paragraphs import page_texts
from bot.core.errors import FetchError
from bot.core.sources import PAGE_BREAK, Document, OnProgress, Pages

if TYPE_CHECKING:
    from bot.adapters.references.ocr import Recogniser

# A scan often carries a little real text: a page number, or a library's stamp in the margin.
_SCAN_CHARS, _STAMP_CHARS, _MARGIN = 20, 400, 0.12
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
        lines = read_lines(text.glyphs())
        words = "".join(line.text for line in lines)
        # Old TeX fonts name no letters, but keep them in their usual places.
        if text.unmapped * 2 > len(words) and sum("a" <= letter <= "z" for letter in words) * 2 <= len(words):
            return self._recognise(page, number)
        if len(words) < _STAMP_CHARS and _is_scan(page, lines):
            return self._recognise(page, number) or lines
        if text.unmapped:
            self._doubtful.append(number)
        if text.is_invisible:
            self._recognised_before.append(number)
        return lines

    def _recognise(self, page: PdfPage, number: int) -> list[PdfLine]:
        from bot.adapters.references.ocr import LONGEST_SIDE, Recogniser

        self._recogniser = self._recogniser or Recogniser(self._limits)
        if not self._recogniser.admits(number):
            return []
        return self._recogniser.read(number, page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil())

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
        )
        title = title or _largest_heading(self._pages[0])
        return Document(title, text, pages=Pages(scanned=tuple(scanned)), warnings=warnings)


def _is_scan(page: PdfPage, lines: list[PdfLine]) -> bool:
    left, bottom, right, top = page.get_bbox()
    covered = shapes = 0
    for drawn in page.get_objects():
        shapes += drawn.type == pdfium.FPDF_PAGEOBJ_PATH
        if drawn.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            whole = drawn
            # The bounds of what is inside a form are in the form's own units.
            while whole.container is not None:
                whole = whole.container
            low_x, low_y, high_x, high_y = whole.get_bounds()
            covered += (high_x - low_x) * (high_y - low_y)
    share = covered / max(1, (right - left) * (top - bottom))
    if sum(len(line.text) for line in lines) < _SCAN_CHARS:
        return bool(share > 0.1 or shapes > _OUTLINES)
    margin = _MARGIN * (top - bottom)
    return share > 0.5 and not any(bottom + margin < -line.across < top - margin for line in lines)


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
