"""Word files. mammoth makes HTML of them, once what it would drop has been rewritten as ordinary text."""

import io
import re
from dataclasses import replace
from zipfile import ZipFile

import mammoth
from lxml import etree
from lxml.etree import _Element as Element
from lxml.html import HtmlElement

from bot.adapters.references.archive import read_xml
from bot.adapters.references.formulae import formula_text, under_furigana
from bot.adapters.references.markup import PAGE_MARK, parse_html
from bot.adapters.references.notices import about_pictures
from bot.adapters.references.paging import paged_html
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
    with ZipFile(rewritten, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            if _TEXT_PART.fullmatch(name):
                root = read_xml(archive, name)
                # mammoth reads the fallback, which says the same.
                etree.strip_elements(root, "{*}Choice", with_tail=False)
                pictures += sum(1 for _ in root.iter("{*}pic", "{*}imagedata", "{*}chart", "{*}relIds"))
                _rewrite(root)
                is_laid_out |= "document" in name and _mark_pages(root)
                copy.writestr(name, etree.tostring(root, encoding="utf-8"))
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
    return replace(paged_html(tree, is_laid_out), title=title, warnings=warnings)


def _find(root: Element, path: str) -> list[Element]:
    return list(root.xpath(path, namespaces={"w": etree.QName(root).namespace}))


def _run(root: Element, text: str) -> Element:
    namespace = etree.QName(root).namespace
    run = etree.Element(f"{{{namespace}}}r")
    etree.SubElement(run, f"{{{namespace}}}t").text = text
    return run


def _rewrite(root: Element) -> None:
    for unseen in _find(root, f"//w:r[w:rPr/w:vanish{_ON} or w:rPr/w:dstrike{_ON}]/w:t"):
        unseen.text = ""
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
