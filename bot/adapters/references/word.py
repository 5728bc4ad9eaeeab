"""Word files. mammoth makes HTML of them, once what it would drop has been rewritten as ordinary text."""

import io
import posixpath
import re
from dataclasses import replace
from zipfile import ZipFile

import mammoth
from lxml import etree
from lxml.etree import _Element as Element
from lxml.html import HtmlElement

from bot.adapters.references.archive import attribute_of, read_xml
from bot.adapters.references.formulae import formula_text, under_furigana
from bot.adapters.references.markup import PAGE_MARK, parse_html
from bot.adapters.references.notices import about_pictures
from bot.adapters.references.paging import BLANK_LINE, is_page_number, paged_html
from bot.adapters.references.word_styles import Styles, attribute, own_runs
from bot.core.causes import Cause
from bot.core.sources import Document

_TEXT_PART = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_STYLES = "p[style-name='Title'] => h1.title:fresh"
_ON = "[not(@w:val = '0' or @w:val = 'false' or @w:val = 'off')]"
_BY_HAND = (
    f"//w:br[@w:type = 'page'] | //w:pPr/w:pageBreakBefore{_ON}"
    " | //w:pPr/w:sectPr[not(following::w:sectPr[1]/w:type[@w:val = 'continuous' or @w:val = 'nextColumn'])]"
)


def read_word(archive: ZipFile) -> Document:
    rewritten, pictures, is_laid_out = io.BytesIO(), 0, False
    style_sheet = _completed(_part(archive, "word/styles.xml"))
    styles, spacing = Styles(style_sheet, _part(archive, "word/numbering.xml")), 1.0
    with ZipFile(rewritten, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            if _TEXT_PART.fullmatch(name):
                root = _part(archive, name)
                pictures += sum(1 for _ in root.iter("{*}pic", "{*}imagedata", "{*}chart", "{*}relIds"))
                _rewrite(root, styles)
                if "document" in name:
                    spacing = styles.line_spacing(root)
                    is_laid_out |= _mark_pages(root)
                    _add_margins(root, archive, name, styles)
                copy.writestr(name, etree.tostring(root, encoding="utf-8"))
            elif name == "word/styles.xml":
                copy.writestr(name, etree.tostring(style_sheet, encoding="utf-8"))
            elif name.endswith((".xml", ".rels")):
                copy.writestr(name, archive.read(name))
    result = mammoth.convert_to_html(
        rewritten, style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
    )
    tree = parse_html(result.value)
    _place_notes(tree)
    title = tree.xpath("string(//h1[@class = 'title'])").replace(PAGE_MARK, "")
    warnings = about_pictures(pictures)
    if any("ignored: w:altChunk" in message.message for message in result.messages):
        warnings += (Cause(key="references.parts_skipped"),)
    document = paged_html(tree, is_laid_out, None if pictures else spacing)
    return replace(document, title=title, warnings=warnings)


def _part(archive: ZipFile, name: str) -> Element:
    root = read_xml(archive, name) if name in archive.NameToInfo else etree.Element("missing")
    # mammoth reads the fallback, which says the same, unless LibreOffice left a text box out of it.
    for fallback in root.iterfind(".//{*}Fallback/{*}pict"):
        if fallback.find(".//{*}txbxContent") is None:
            fallback.extend(fallback.getparent().getparent().findall("{*}Choice//{*}txbxContent"))
    etree.strip_elements(root, "{*}Choice", with_tail=False)
    return root


def _completed(styles: Element) -> Element:
    """A style need not have a type or an id, but mammoth fails without them."""
    for style in styles.iterchildren("{*}style"):
        for name, usual in (("type", "paragraph"), ("styleId", "")):
            style.set(f"{{{etree.QName(style).namespace}}}{name}", attribute(style, name) or usual)
    return styles


def _find(root: Element, path: str) -> list[Element]:
    return list(root.xpath(path, namespaces={"w": etree.QName(root).namespace}))


def _run(root: Element, text: str) -> Element:
    namespace = etree.QName(root).namespace
    run = etree.Element(f"{{{namespace}}}r")
    etree.SubElement(run, f"{{{namespace}}}t").text = text
    return run


def _rewrite(root: Element, styles: Styles) -> None:
    for gap in root.iter("{*}ptab", "{*}cr"):
        gap.tag = gap.tag.replace("}ptab", "}tab").replace("}cr", "}br")
    for initial in _find(root, "//w:p[w:pPr/w:framePr[@w:dropCap = 'drop' or @w:dropCap = 'margin']]"):
        if (rest := next(initial.itersiblings("{*}p"), None)) is not None:
            place = int(rest.find("{*}pPr") is not None)
            rest[place:place] = own_runs(initial)
            initial.getparent().remove(initial)
    styles.apply(root)
    for box in _find(root, "//w:fldChar/w:ffData/w:checkBox"):
        is_ticked = _find(box, f"w:checked{_ON} | self::*[not(w:checked)]/w:default{_ON}")
        box.getparent().getparent().addprevious(_run(root, "☒" if is_ticked else "☐")[0])
    # mammoth would put an empty form field in place of a box and its tick.
    etree.strip_elements(root, "{*}ffData", "{*}checkbox", with_tail=False)
    for formula in list(root.iter("{*}oMath")):
        formula.getparent().replace(formula, _run(root, formula_text(formula)))
    instruction = ""
    for part in list(root.iter("{*}instrText", "{*}fldChar")):
        if part.tag.endswith("instrText"):
            instruction += part.text or ""
            continue
        if word := under_furigana(instruction):
            part.addnext(_run(root, word)[0])
        instruction = ""
    etree.strip_elements(root, "{*}rt", "{*}rubyPr", "{*}oMathParaPr", with_tail=False)
    etree.strip_tags(
        root, *(f"{{*}}{tag}" for tag in ("ruby", "rubyBase", "fldSimple", "oMathPara", "dir", "bdo"))
    )
    for paragraph, label in styles.list_labels(root):
        words = (part for run in own_runs(paragraph) for part in run.iterchildren("{*}t") if part.text)
        if (first := next(words, None)) is not None:
            first.getparent().addprevious(number := _run(root, label))
            # The number is on the page where the words begin.
            number[:0] = list(first.itersiblings("{*}lastRenderedPageBreak", "{*}br", preceding=True))[::-1]


def _add_margins(root: Element, archive: ZipFile, name: str, styles: Styles) -> None:
    """Put each header and footer into the text once, on a page that shows it: its section's first or last."""
    links = _part(archive, f"word/_rels/{posixpath.basename(name)}.rels")
    parts = {link.get("Id"): f"word/{posixpath.basename(link.get('Target', ''))}" for link in links}
    has_even = _part(archive, "word/settings.xml").find("{*}evenAndOddHeaders") is not None
    seen: set[str] = set()
    start = next(iter(_find(root, "w:body/*")), None)
    for section in _find(root, "w:body/w:sectPr | w:body/w:p/w:pPr/w:sectPr"):
        end = next(section.iterancestors("{*}p"), section)
        is_shown = {"first": bool(_find(section, f"w:titlePg{_ON}")), "even": has_even}
        for link in section.iterchildren("{*}headerReference", "{*}footerReference"):
            kind = attribute(link, "type")
            part = parts.pop(attribute_of(link, "id"), "")
            if part not in archive.NameToInfo or not is_shown.get(kind, True):
                continue
            for paragraph in _margin_paragraphs(_part(archive, part), styles):
                line = "".join(words.text or "" for words in paragraph.iter("{*}t")).strip()
                if line not in seen and not is_page_number(line):
                    seen.add(line)
                    _insert(paragraph, start if kind == "first" and start is not None else None, end)
        start = end.getnext()


def _insert(paragraph: Element, after: Element | None, before: Element) -> None:
    if after is None or after is before:
        before.addprevious(paragraph)
    else:
        after.addnext(paragraph)


def _margin_paragraphs(root: Element, styles: Styles) -> list[Element]:
    """Only their words, since links and pictures refer to a list that the main text does not share."""
    _rewrite(root, styles)
    paragraphs = []
    for original in list(root.iter("{*}p")):
        paragraphs.append(paragraph := etree.Element(original.tag))
        for run in own_runs(original):
            paragraph.append(copy := etree.Element(run.tag))
            copy.extend(
                list(run.iterchildren("{*}rPr", "{*}t", "{*}tab", "{*}br", "{*}sym", "{*}noBreakHyphen"))
            )
    return paragraphs


def _mark_pages(root: Element) -> bool:
    """Mark where pages begin, and say whether Word recorded that when it last laid the file out."""
    by_hand, is_laid_out = set(_find(root, _BY_HAND)), False
    starts, is_at_top = [], False
    for element in root.iter("{*}t", "{*}lastRenderedPageBreak", "{*}br", "{*}pageBreakBefore", "{*}p"):
        name = etree.QName(element).localname
        if name == "t":
            is_at_top = is_at_top and not (element.text or "").strip()
        elif name == "lastRenderedPageBreak":
            # Word usually records a break that was put in by hand a second time.
            starts += [] if is_at_top else [element]
            is_laid_out, is_at_top = True, False
        elif name == "p":
            previous = element.getprevious()
            if previous is not None and previous.find("{*}pPr/{*}sectPr") in by_hand and not is_at_top:
                starts.append(element)
                is_at_top = True
        elif element in by_hand and (name == "br" or not is_at_top):
            starts.append(element)
            is_at_top = True
    first = next(root.iter("{*}p"), None)
    for element in starts:
        name = etree.QName(element).localname
        if name == "p":
            element.insert(0, _run(root, PAGE_MARK))
        elif name != "pageBreakBefore":
            element.addprevious(_run(root, PAGE_MARK)[0])
        elif element.getparent().getparent() is not first:
            element.getparent().addnext(_run(root, PAGE_MARK))
    for empty in _find(
        root, "w:body/w:p[not(.//w:t[normalize-space()] or w:pPr/w:pStyle or w:pPr/w:rPr/w:del)]"
    ):
        empty.append(_run(root, BLANK_LINE))
    return is_laid_out


def _place_notes(tree: HtmlElement) -> None:
    """Move each note from the end to just after its paragraph, so that it is cited with that page."""
    notes = {f"#{note.get('id')}": note for note in tree.xpath("//li[contains(@id, 'note-')]")}
    for link in reversed(tree.xpath("//a[starts-with(@href, '#') and contains(@href, 'note-')]")):
        if (note := notes.pop(link.get("href"), None)) is not None:
            block = link.xpath("ancestor::*[parent::body]")[0]
            if block is not note.getparent():
                block.addnext(note)
        elif "note-ref-" in link.get("href"):
            link.drop_tree()
