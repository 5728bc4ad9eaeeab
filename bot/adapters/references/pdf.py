"""The text of a PDF, page by page."""

import io
import math
import re
from collections import Counter
from itertools import islice

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.utils import Matrix, decode_text

from bot.adapters.references.pdf_lines import Glyph, PdfLine, read_lines
from bot.adapters.references.pdf_paragraphs import page_texts
from bot.core.errors import FetchError
from bot.core.sources import PAGE_BREAK, Document

# A scan often carries a little real text: a page number, or a library's stamp.
_SCAN_CHARS_PER_PAGE = 20
_PLACEHOLDER_TITLE = re.compile(r"untitled|無題|^Microsoft \w+ - |\.(?:docx?|pdf|dvi|tex|indd|pptx?)$", re.I)


class _GlyphCollector(PDFTextDevice):
    """Notes where each character is drawn.

    pdfminer's own layout analysis takes quadratic time on tables and shuffles the lines of vertical text.
    """

    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.glyphs: list[Glyph] = []
        self.images = 0
        self.unmapped = 0

    def render_image(self, name: str, stream: PDFStream) -> None:
        self.images += 1

    def render_char(
        self,
        matrix: Matrix,
        font: PDFFont,
        fontsize: float,
        scaling: float,
        rise: float,
        cid: int,
        *_: object,
    ) -> float:
        advance = font.char_width(cid) * fontsize * scaling
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            self.unmapped += 1
            return advance
        a, b, c, d, x, y = matrix
        dx, dy = (c * advance, d * advance) if font.is_vertical() else (a * advance, b * advance)
        angle = math.atan2(dy, dx) if advance else math.atan2(b, a)
        size = abs(fontsize) * math.hypot(c, d)
        self.glyphs.append(
            Glyph(text, x + c * rise, y + d * rise, math.hypot(dx, dy), size, round(angle / math.pi * 2) % 4)
        )
        return advance


def read_pdf(content: bytes, max_pages: int) -> Document:
    try:
        document = PDFDocument(PDFParser(io.BytesIO(content)))
    except PDFEncryptionError:
        raise FetchError("references.encrypted") from None
    pages = list(islice(PDFPage.create_pages(document), max_pages + 1))
    if len(pages) > max_pages:
        raise FetchError("references.too_many_pages", pages=max_pages)
    if not pages:
        raise FetchError("references.damaged")
    resources = PDFResourceManager()
    collector = _GlyphCollector(resources)
    interpreter = PDFPageInterpreter(resources, collector)
    lines = []
    for page in pages:
        interpreter.process_page(page)
        lines.append(read_lines(collector.glyphs))
        collector.glyphs.clear()
    text = PAGE_BREAK.join(page_texts(lines))
    letters = sum(map(str.isalnum, text))
    if collector.unmapped > letters:
        raise FetchError("references.unmapped_fonts")
    if collector.images >= max(1, len(pages) // 2) and letters < _SCAN_CHARS_PER_PAGE * len(pages):
        raise FetchError("references.scanned")
    return Document(_stated_title(document) or _largest_heading(lines[0]), text)


def _stated_title(document: PDFDocument) -> str:
    for info in document.info:
        if isinstance(raw := resolve1(info.get("Title")), bytes):
            is_utf8 = raw.startswith(b"\xef\xbb\xbf")
            title = raw.decode("utf-8-sig", errors="replace") if is_utf8 else decode_text(raw)
            return "" if _PLACEHOLDER_TITLE.search(title) else title.strip()
    return ""


def _largest_heading(lines: list[PdfLine]) -> str:
    if not lines:
        return ""
    # Preprint servers stamp the margin in large sideways type.
    direction = Counter(line.direction for line in lines).most_common(1)[0][0]
    sizes = sorted(line.size for line in lines if line.direction == direction)
    if sizes[-1] < 1.2 * sizes[len(sizes) // 2]:
        return ""
    return " ".join(line.text for line in lines if line.direction == direction and line.size == sizes[-1])
