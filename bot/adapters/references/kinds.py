"""Tells pages, PDFs and text apart. The content counts for more than its label, which is often wrong."""

import re
from enum import StrEnum
from pathlib import PurePosixPath

from bot.core.errors import FetchError

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html|head|body)\b", re.I | re.S
)
_PDF_START = re.compile(rb"%PDF-\d\.\d[^\r\n]{0,20}[\r\n]")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_OTHER_TYPES = (
    "image/",
    "audio/",
    "video/",
    "font/",
    "application/vnd.",
    "application/zip",
    "application/msword",
)
# These are written in text, but what a person reads in them is not that text.
_OTHER_STARTS = (b"{\\rtf", b"%!PS", b"<svg")
_OTHER_SUFFIXES = (".svg", ".rtf", ".mht", ".mhtml")


class Kind(StrEnum):
    HTML = "html"
    PDF = "pdf"
    TEXT = "text"
    FEED = "feed"


def refuse_media_type(media_type: str) -> None:
    """Spares the download of what cannot be a reference."""
    if media_type.startswith(_OTHER_TYPES):
        raise FetchError("references.wrong_type")


def kind_of(content: bytes, name: str, media_type: str) -> Kind:
    head = content[:2048]
    suffix = PurePosixPath(name).suffix.lower()
    is_named_text = suffix in (".txt", ".md", ".markdown")
    if not content:
        raise FetchError("references.empty")
    if head.startswith(b"%PDF-") or (_PDF_START.search(head) and not is_named_text):
        return Kind.PDF
    # Tags are ASCII in any encoding, once a byte order mark and the zeros of UTF-16 are gone.
    start = head.replace(b"\x00", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("latin-1")
    if media_type in _HTML_TYPES or _HTML_START.match(start):
        return Kind.HTML
    if suffix in (".html", ".htm", ".xhtml") and media_type != "text/plain":
        return Kind.HTML
    if head.startswith(_OTHER_STARTS) or suffix in _OTHER_SUFFIXES:
        raise FetchError("references.wrong_type")
    if suffix == ".pdf" or media_type == "application/pdf":
        raise FetchError("references.damaged")
    return Kind.TEXT
