"""Tells the kinds of file apart. The content counts for more than its label, which is often wrong."""

import re
from enum import StrEnum
from pathlib import PurePosixPath

from bot.core.errors import FetchError

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html|head|body)\b", re.I | re.S
)
_PDF_START = re.compile(rb"%PDF-\d\.\d[^\r\n]{0,20}[\r\n]")
_PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|BM....\x00{4}|....ftyp(?:hei|m[is]f1|avif)",
    re.S,
)
# The container of Office files before 2007, and of later ones that have a password.
_COMPOUND_START = b"\xd0\xcf\x11\xe0"
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_OTHER_TYPES = ("audio/", "video/", "font/")
# These are written in text, but what a person reads in them is not that text.
_OTHER_STARTS = (b"%!PS", b"<svg")
_OTHER_SUFFIXES = (".svg", ".mht", ".mhtml", ".fodt", ".fodp")
_OTHER_ARCHIVES = (".zip", ".xlsx", ".ods", ".pages", ".key", ".numbers")
_NEVER_TEXT = (".pdf", ".docx", ".pptx", ".odt", ".odp", ".epub", ".jpg", ".jpeg", ".png", ".webp", ".heic")


class Kind(StrEnum):
    HTML = "html"
    PDF = "pdf"
    TEXT = "text"
    """Plain text, Markdown or subtitles."""
    ARCHIVE = "archive"
    """A zip file: Word, PowerPoint, OpenDocument or EPUB."""
    RTF = "rtf"
    PICTURE = "picture"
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
    if head.startswith(b"PK\x03\x04"):
        if suffix in _OTHER_ARCHIVES:
            raise FetchError("references.wrong_type")
        return Kind.ARCHIVE
    if head.startswith(_COMPOUND_START):
        is_locked = "EncryptedPackage".encode("utf-16-le") in content
        raise FetchError("references.encrypted" if is_locked else "references.old_office")
    if _PICTURE_START.match(head):
        return Kind.PICTURE
    if head.startswith(b"%PDF-") or (_PDF_START.search(head) and not is_named_text):
        return Kind.PDF
    # Tags are ASCII in any encoding, once a byte order mark and the zeros of UTF-16 are gone.
    start = head.replace(b"\x00", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("latin-1")
    if start.lstrip().startswith("{\\rtf"):
        return Kind.RTF
    if media_type in _HTML_TYPES or _HTML_START.match(start):
        return Kind.HTML
    if suffix in (".html", ".htm", ".xhtml") and media_type != "text/plain":
        return Kind.HTML
    if head.startswith(_OTHER_STARTS) or suffix in _OTHER_SUFFIXES or media_type == "image/svg+xml":
        raise FetchError("references.wrong_type")
    if suffix in (*_NEVER_TEXT, ".rtf") or media_type == "application/pdf":
        raise FetchError("references.damaged")
    return Kind.TEXT
