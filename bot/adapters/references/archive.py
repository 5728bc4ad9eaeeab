"""Opens the zip file that holds a Word, PowerPoint, OpenDocument or EPUB file, within the limits."""

import io
from zipfile import ZipFile

from lxml import etree

from bot.adapters.references.limits import MEGABYTE, Limits
from bot.core.errors import FetchError

_DEEPEST = 200
_ENCRYPTED_FLAG = 1
_TEXT_PARTS = (".xml", ".rels", ".html", ".xhtml", ".htm", ".opf", ".ncx", ".css")


def open_archive(content: bytes, limits: Limits) -> ZipFile:
    """An archive inside it is never opened, and `zipfile` unpacks no more than an entry declares."""
    # Counted in the bytes, since listing a million entries would take seconds.
    if content.count(b"PK\x01\x02") > limits.max_entries:
        raise FetchError("references.too_many_entries", entries=f"{limits.max_entries:,}")
    archive = ZipFile(io.BytesIO(content))
    entries = archive.infolist()
    text = [entry for entry in entries if entry.filename.lower().endswith(_TEXT_PARTS)]
    for part, most in ((entries, limits.max_unpacked), (text, limits.max_unpacked_text)):
        if sum(entry.file_size for entry in part) > most:
            raise FetchError("references.unpacks_too_large", megabytes=f"{most / MEGABYTE:g}")
    if any(entry.flag_bits & _ENCRYPTED_FLAG for entry in entries):
        raise FetchError("references.encrypted")
    return archive


def read_xml(archive: ZipFile, name: str) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = etree.fromstring(archive.read(name).lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" not in str(error):
            raise
        raise FetchError("references.too_nested", levels=_DEEPEST) from None
    if root.xpath(f"boolean({'/*' * (_DEEPEST + 1)})"):
        raise FetchError("references.too_nested", levels=_DEEPEST)
    return root


def attribute_of(element: etree._Element, name: str) -> str:
    """An attribute, in whichever namespace."""
    return next((str(value) for key, value in element.items() if key.endswith(f"}}{name}")), "")
