"""OpenDocument text and slides. Their XML has the shape of HTML, and is read as that."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from bot.adapters.references.archive import attribute_of, read_xml
from bot.adapters.references.formulae import formula_text, in_symbol_font
from bot.adapters.references.limits import Limits
from bot.adapters.references.markup import PAGE_MARK, parse_html, whole_text
from bot.adapters.references.notices import about_pages, about_pictures
from bot.adapters.references.open_lists import write_numbers
from bot.adapters.references.paging import is_page_number, paged_html
from bot.adapters.references.reading_order import Box, as_one, box_at
from bot.core.errors import FetchError
from bot.core.sources import PAGE_BREAK, Document, Pages

_TAGS = {
    "p": "div",
    "h": "h2",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
    "table-header-rows": "thead",
}
_FIXED = {"s": " ", "tab": " ", "line-break": "<br>", "soft-page-break": PAGE_MARK}
_UNSEEN = (
    "tracked-changes",
    "annotation",
    "note-citation",
    "ruby-text",
    "desc",
    "title",
    "binary-data",
    "forms",
)
_FURNITURE = ("page-number", "date-time", "footer", "header")
_MOST_REPEATS = 50
_LENGTH = re.compile(r"(-?\d+(?:\.\d+)?)(cm|mm|in|pt)")
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72, "pt": 1}


def read_open_document(archive: ZipFile, limits: Limits) -> Document:
    names = archive.namelist()
    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise FetchError("references.encrypted")
    root = read_xml(archive, "content.xml")
    roots = [*([read_xml(archive, "styles.xml")] if "styles.xml" in names else []), root]
    write_numbers(root, roots)
    writer = _HtmlWriter(archive, roots)
    if (text := root.find("{*}body/{*}text")) is not None:
        is_laid_out = (
            text.find(".//{*}soft-page-break") is not None
            or attribute_of(text, "use-soft-page-breaks") == "true"
        )
        # A style that starts a page starts no new one at the very top.
        first = next(text.iter("{*}p", "{*}h", "{*}table"), None)
        html = writer.html(text).replace(PAGE_MARK, "", first is not None and writer.starts_page(first))
        html += "".join(dict.fromkeys(writer.margins(text, roots[0])))
        pictures = _pictures(text)
        document = paged_html(parse_html(html), is_laid_out, None if pictures else 1)
        return replace(document, warnings=about_pictures(pictures))
    slides = root.findall("{*}body/{*}presentation/{*}page")
    if not slides:
        raise FetchError("references.wrong_type")
    limits.check_pages(len(slides))
    etree.strip_elements(root, "{*}page-number", with_tail=False)
    texts = (_slide_text(slide, writer) for slide in slides)
    pictured = (number for number, slide in enumerate(slides, 1) if _pictures(slide))
    titles = (frame for frame in slides[0].iter("{*}frame") if attribute_of(frame, "class") == "title")
    return Document(
        next(map(writer.text, titles), ""),
        PAGE_BREAK.join(texts),
        pages=Pages(unit="slide"),
        warnings=about_pages("references.slide_pictures", pictured),
    )


def _slide_text(slide: Element, writer: "_HtmlWriter") -> str:
    titles = [shape for shape in slide.iterchildren("{*}frame") if attribute_of(shape, "class") == "title"]
    rest = as_one(_box(shape, writer) for shape in slide if shape not in titles)
    return "\n".join((*map(writer.text, titles), rest.text))


def _box(shape: Element, writer: "_HtmlWriter") -> Box:
    if shape.tag.endswith("}g"):
        return as_one(_box(part, writer) for part in shape)
    lengths = (_LENGTH.fullmatch(attribute_of(shape, name)) for name in ("x", "y", "width", "height"))
    return box_at(writer.text(shape), *(float(n[1]) * _POINTS[n[2]] if n else None for n in lengths))


def _pictures(element: Element) -> int:
    # A table on a slide comes with a picture of itself.
    frames = (frame for frame in element.iter("{*}frame") if frame.find("{*}table") is None)
    return sum(frame.find("{*}image") is not None for frame in frames)


class _HtmlWriter:
    def __init__(self, archive: ZipFile, roots: list[Element]) -> None:
        self._archive = archive
        self._notes: list[str] = []
        self._styles: dict[str, dict[str, str]] = {}
        for style in (style for root in roots for style in root.iterfind("*/{*}style")):
            stated = {etree.QName(key).localname: value for part in style for key, value in part.items()}
            stated = self._styles.get(attribute_of(style, "parent-style-name"), {}) | stated
            self._styles[attribute_of(style, "name")] = stated | {
                "master": attribute_of(style, "master-page-name")
            }

    def _style(self, element: Element) -> dict[str, str]:
        return self._styles.get(attribute_of(element, "style-name"), {})

    def starts_page(self, element: Element) -> bool:
        style = self._style(element)
        return style.get("break-before") == "page" or bool(style.get("master"))

    def margins(self, text: Element, styles: Element) -> Iterator[str]:
        """The paragraphs of the headers and footers of the page styles that are in use."""
        used = {"Standard", *(self._style(block).get("master") for block in text.iter("{*}p", "{*}h"))}
        masters = styles.findall("{*}master-styles/{*}master-page")
        used |= {
            attribute_of(master, "next-style-name")
            for master in masters
            if attribute_of(master, "name") in used
        }
        for margin in (
            margin for master in masters if attribute_of(master, "name") in used for margin in master
        ):
            etree.strip_elements(margin, "{*}page-number", "{*}page-count", with_tail=False)
            for block in margin if attribute_of(margin, "display") != "false" else ():
                if not is_page_number(self.text(block)):
                    yield self.html(block).replace(PAGE_MARK, "")

    def text(self, element: Element) -> str:
        return whole_text(parse_html(f"<p>{self.html(element)}")).replace(PAGE_MARK, "")

    def html(self, element: Element) -> str:
        name = etree.QName(element).localname if isinstance(element.tag, str) else "desc"
        if name in _UNSEEN or (name == "frame" and attribute_of(element, "class") in _FURNITURE):
            return ""
        if name in _FIXED:
            return _FIXED[name]
        if name == "object":
            return escape(self._formula(element))
        style = self._style(element) if name in ("p", "h", "span", "table") else {}
        is_struck = style.get("text-line-through-style", "none") != "none" or style.get("display") == "none"
        is_symbol = name == "span" and style.get("font-name", "").rstrip("0123456789") == "Symbol"
        words = element.text or ""
        inner = "" if is_struck else escape(in_symbol_font(words) if is_symbol else words)
        for child in element:
            is_own_style = "text-line-through-style" in self._style(child) or not is_struck
            inner += self.html(child) if is_own_style or child.tag.endswith("}soft-page-break") else ""
            inner += "" if is_struck else escape(child.tail or "")
        if name == "note":
            self._notes.append(inner)
            return ""
        if name == "span":
            height = style.get("text-position", "0").split()[0]
            tag = "sub" if height.startswith(("sub", "-")) else "span" if height.startswith("0") else "sup"
            return f"<{tag}>{inner}</{tag}>"
        return self._block(element, _TAGS[name], inner) if name in _TAGS else inner

    def _block(self, element: Element, tag: str, inner: str) -> str:
        if tag == "td":
            columns, rows = (
                escape(attribute_of(element, f"number-{way}-spanned")) for way in ("columns", "rows")
            )
            repeats = min(int(attribute_of(element, "number-columns-repeated") or 1), _MOST_REPEATS)
            return f'<td colspan="{columns}" rowspan="{rows}">{inner}</td>' * repeats
        if tag == "tr":
            # A break between two rows would stand outside the table's cells.
            previous = element.getprevious()
            if previous is not None and previous.tag.endswith("}soft-page-break"):
                inner = inner.replace(">", f">{PAGE_MARK}", 1)
        if tag == "table":
            inner = inner.replace(f"{PAGE_MARK}<tr>", "<tr>")
        notes = ""
        if element.getparent().tag.endswith(("}text", "}section", "}list-item")):
            notes, self._notes = "".join(self._notes), []
        before = PAGE_MARK * (self.starts_page(element) and not inner.startswith(PAGE_MARK))
        after = PAGE_MARK * (self._style(element).get("break-after") == "page")
        return f"{before}<{tag}>{inner}</{tag}>{notes}{after}"

    def _formula(self, element: Element) -> str:
        name = f"{attribute_of(element, 'href').removeprefix('./').rstrip('/')}/content.xml"
        root = read_xml(self._archive, name) if name in self._archive.NameToInfo else element
        return next(map(formula_text, root.iter("{*}math")), "")
