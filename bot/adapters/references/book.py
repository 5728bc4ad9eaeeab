"""EPUB books, divided into the chapters that their table of contents names."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from lxml.etree import _Element as Element
from lxml.html import HtmlElement

from bot.adapters.references.archive import read_xml
from bot.adapters.references.markup import HEADING_MARK, parse_html, whole_text
from bot.adapters.references.notices import about_pictures
from bot.adapters.references.styling import apply_classes, number_lists
from bot.core.causes import Cause
from bot.core.errors import FetchError
from bot.core.sources import PAGE_BREAK, Document, Pages
from bot.core.text_files import decode_text

_CHAPTER = re.compile(rf"{HEADING_MARK}(\d+){HEADING_MARK}")
# To an HTML parser, `<title/>` and `<a id="x"/>` never end.
_EMPTY_TAG = re.compile(r"<(?!br\b)([\w:]+)((?:\s[^<>]*)?)/>")
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")


def read_book(archive: ZipFile) -> Document:
    path = read_xml(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = read_xml(archive, path)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    spine = (
        items[entry.get("idref")]
        for entry in package.iterfind("{*}spine/{*}itemref")
        if entry.get("idref") in items
    )
    files = list(
        dict.fromkeys(
            _resolve(path, item.get("href")) for item in spine if "html" in item.get("media-type", "")
        )
    )
    _refuse_protected(archive, files)
    contents: dict[str, dict[str, str]] = {}
    for target, label in _contents(archive, path, list(items.values())):
        name, _, anchor = target.partition("#")
        contents.setdefault(name, {}).setdefault(anchor, label)
    sheets = (name for name in archive.namelist() if name.endswith(".css"))
    style_sheet = b"".join(map(archive.read, sheets)).decode(errors="replace")
    labels, texts, pictures, rank = [""], [], 0, "h3"
    for name in filter(archive.NameToInfo.__contains__, files):
        tree = _read_html(archive, name)
        if (body := tree.find("body")) is None:
            continue
        pictures += sum(1 for _ in body.iter("img", "image"))
        places = {e.get("id") or e.get("name"): e for e in body.xpath(".//*[@id or @name]")}
        apply_classes(tree, style_sheet + "".join(tree.xpath("//style/text()")))
        number_lists(tree)
        heading = next(body.iter("h1", "h2", "h3"), None)
        starts = contents.get(name, {}) if contents else {"": "" if heading is None else _words(heading)}
        if heading is not None and starts:
            rank = heading.tag
        elif heading is not None and heading.tag <= rank and _words(body).startswith(_words(heading)):
            # The contents often leave out an afterword. A file under a lesser heading only continues.
            starts = {"": _words(heading)}
        for anchor, label in starts.items():
            _mark(places.get(anchor, body), len(labels))
            labels.append(label)
        texts.append(whole_text(tree))
    pieces = ["0", *_CHAPTER.split("\n".join(texts))]
    chapters = [
        (labels[int(n)], text) for n, text in zip(pieces[::2], pieces[1::2], strict=True) if text.strip()
    ]
    missing = (Cause(key="references.parts_skipped"),) if len(texts) < len(files) else ()
    return Document(
        package.findtext("{*}metadata//{*}title") or "",
        PAGE_BREAK.join(text for _, text in chapters),
        pages=Pages(
            unit="chapter", labels=tuple(label or text.strip().partition("\n")[0] for label, text in chapters)
        ),
        warnings=about_pictures(pictures) + missing,
    )


def _resolve(base: str, href: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(href)))


def _words(element: HtmlElement) -> str:
    return " ".join("".join(element.xpath(".//text()[not(ancestor::rt or ancestor::rp)]")).split())


def _read_html(archive: ZipFile, name: str) -> HtmlElement:
    content = archive.read(name)
    declared = (label.decode() for label in _DECLARED.findall(content[:200]))
    return parse_html(_EMPTY_TAG.sub(r"<\1\2></\1>", decode_text(content, *declared)))


def _refuse_protected(archive: ZipFile, files: list[str]) -> None:
    """Free books list their fonts as encrypted too, so only the text counts."""
    if "META-INF/encryption.xml" in archive.NameToInfo:
        locked = read_xml(archive, "META-INF/encryption.xml").iter("{*}CipherReference")
        if {unquote(entry.get("URI", "")) for entry in locked}.intersection(files):
            raise FetchError("references.copy_protected")


def _contents(archive: ZipFile, base: str, items: list[Element]) -> Iterator[tuple[str, str]]:
    """Each entry's file and anchor, with its title: from EPUB 3's list, or else EPUB 2's."""
    for item in sorted(items, key=lambda item: "nav" not in item.get("properties", "").split()):
        name = _resolve(base, item.get("href", ""))
        if name not in archive.NameToInfo:
            continue
        if "nav" in item.get("properties", "").split():
            tree = _read_html(archive, name)
            lists = sorted(tree.iter("nav"), key=lambda nav: "toc" not in nav.get("epub:type", ""))
            for link in lists[0].xpath(".//a[@href]") if lists else ():
                yield _resolve(name, link.get("href")), _words(link)
            return
        if item.get("media-type") == "application/x-dtbncx+xml":
            for entry in read_xml(archive, name).iterfind(".//{*}navPoint/{*}content[@src]"):
                yield (
                    _resolve(name, entry.get("src")),
                    entry.getparent().findtext("{*}navLabel/{*}text") or "",
                )
            return


def _mark(place: HtmlElement, number: int) -> None:
    # A chapter whose anchor is inside its heading, or in a table, begins before the whole of that.
    outer = place.xpath("ancestor-or-self::*[self::h1 or self::h2 or self::h3 or self::table][last()]")
    mark = place.makeelement("span")
    mark.text = f"{HEADING_MARK}{number}{HEADING_MARK}"
    if place.tag == "body":
        mark.tail, place.text = place.text, None
        place.insert(0, mark)
    else:
        (outer[0] if outer else place).addprevious(mark)
