"""The text of a PDF, page by page."""

import io

from pdfminer.high_level import extract_text
from pdfminer.layout import LAParams

from bot.core.document import Document


def read_pdf(content: bytes, max_pages: int) -> Document:
    return Document(
        "", extract_text(io.BytesIO(content), maxpages=max_pages, laparams=LAParams(detect_vertical=True))
    )
