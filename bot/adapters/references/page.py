"""The article in a web page."""

import trafilatura
from bs4 import BeautifulSoup
from bs4.dammit import EncodingDetector

from bot.adapters.references.charsets import decode
from bot.core.document import Document


def read_page(content: bytes, charset: str) -> Document:
    declared = EncodingDetector.find_declared_encoding(
        content[:65_536], is_html=True, search_entire_document=True
    )
    markup = decode(content, [charset, declared or ""])
    soup = BeautifulSoup(markup[:65_536], "lxml")
    return Document(
        soup.title.get_text() if soup.title else "", trafilatura.extract(markup, include_comments=False) or ""
    )
