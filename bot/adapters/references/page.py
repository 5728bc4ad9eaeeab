"""The article in a web page, by rules that know no particular site."""

import re
from collections import defaultdict
from copy import deepcopy

import trafilatura
from bs4 import BeautifulSoup
from bs4.dammit import EncodingDetector
from lxml.html import HtmlElement
from trafilatura.metadata import extract_title
from trafilatura.utils import load_html

from bot.adapters.references.markup import (
    flatten_formulae,
    flatten_inline,
    flatten_tables,
    parse_html,
)
from bot.adapters.references.page_date import publication_date
from bot.adapters.references.page_kinds import judge, refuse_forwarding, take_abstract, thread_text
from bot.adapters.references.styling import apply_classes, number_lists
from bot.core.sources import Document

_HEAD_BYTES = 65_536
# Hidden text is not what members read.
_NOT_TEXT = (
    "//noscript[string-length(normalize-space()) < 300] | //template | //dialog"
    " | //body//*[@hidden and @hidden != 'until-found' and count(.//p) < 3]"
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_TEASER_CHARS = 30
# A list with a class is often a menu or a row of comments, whose numbers a linked style sheet hides.
_NUMBERED = "//ol[not(@class or @role or ancestor::nav)]"
_BULLET_AND_NUMBER = re.compile(r"^- (?=\w{1,4}\. )", re.M)
_FINDING = re.compile(
    r"^\W*(?:fig(?:ure)?|table|chart|graph|図表?|表|グラフ)\W*\d|\d ?(?:[%％割倍]|per ?cent)"
    r"|\b(?:rose|fell|grew|doubled|halved|increased|decreased|declined)\b|増加|減少|上昇|低下",
    re.I,
)


def meta_charset(content: bytes) -> str:
    declared = EncodingDetector.find_declared_encoding(
        content[:_HEAD_BYTES], is_html=True, search_entire_document=True
    )
    # A tag that could be read as ASCII is not in UTF-16, whatever it says.
    return "" if not declared or declared.startswith("utf-16") else declared


def read_page(markup: str) -> Document:
    tree = _parse(markup)
    date = publication_date(tree)
    refuse_forwarding(tree)
    flatten_formulae(tree)
    _drop_unseen(tree)
    apply_classes(tree, "".join(tree.xpath("//style/text()")))
    flatten_inline(tree)
    title = _title(tree, markup)
    abstract = take_abstract(tree)
    _open_figures(tree)
    number_lists(tree, _NUMBERED)
    flatten_tables(tree, guess_heads=False)
    text = _article(tree)
    if _join_split_body(tree, text):
        text = max(text, _article(tree), key=len)
    text = _without_furniture(thread_text(tree, text) or _with_lists(tree, text), tree, title)
    text = _BULLET_AND_NUMBER.sub("", text)
    if _squeeze(abstract)[-80:] not in _squeeze(text):
        text = f"{abstract}\n{text}"
    return Document(title, text, date=date, warnings=judge(text, tree))


def _parse(markup: str) -> HtmlElement:
    if "<html" not in markup[:_HEAD_BYTES].lower():
        markup = f"<html><body>{markup}"
    # trafilatura's parser repairs more, but stops in silence at a 10 MB script or at tags open 256 deep.
    repaired = load_html(markup)
    whole = parse_html(markup)
    return whole if repaired is None or whole.xpath("count(//*)") > repaired.xpath("count(//*)") else repaired


def _drop_unseen(tree: HtmlElement) -> None:
    # Scripts often reveal a whole article that starts out hidden, so only small blocks are dropped.
    styled = (
        e for e in tree.xpath("//body//*[@style][count(.//p) < 3]") if _HIDDEN_STYLE.search(e.get("style"))
    )
    for element in (*tree.xpath(_NOT_TEXT), *styled):
        if element.getparent() is not None:
            element.drop_tree()


def _title(tree: HtmlElement, markup: str) -> str:
    """The headline. A first heading that the page's own title does not hold is usually the site's logo."""
    head = BeautifulSoup(markup[:_HEAD_BYTES], "lxml")
    shared = head.find("meta", property="og:title")
    named = str(shared.get("content") or "") if shared else ""
    named = _squeeze(named or (head.title.get_text() if head.title else ""))
    heading = _squeeze(extract_title(tree) or "")
    return heading if not named or (heading in named and len(heading) * 2 > len(named)) else named


def _article(tree: HtmlElement) -> str:
    """The strict reading, unless it loses most of what the lenient one finds."""
    strict, lenient = (
        trafilatura.extract(deepcopy(tree), include_comments=False, favor_precision=is_strict) or ""
        for is_strict in (True, False)
    )
    return strict if len(strict) * 2 > len(lenient) else lenient


def _open_figures(tree: HtmlElement) -> None:
    """The extractor drops every figure. Keep tables, quotations, and captions that state a finding."""
    for figure in list(tree.iter("figure")):
        captions = [_squeeze(caption.text_content()) for caption in figure.findall("figcaption")]
        if figure.xpath(".//table | ./blockquote | .//pre"):
            figure.tag = "div"
            for caption in figure.findall("figcaption"):
                caption.tag = "p"
                caption.attrib.clear()
        elif any(map(_FINDING.search, captions)):
            figure.clear(keep_tail=True)
            figure.tag, figure.text = "p", " ".join(captions)


def _with_lists(tree: HtmlElement, found: str) -> str:
    """Where nothing marks the article, the extractor takes only paragraphs. Mark what holds them."""
    lines = set(map(_squeeze, found.splitlines()))
    paragraphs = [p for p in tree.iter("p") if len(text := _squeeze(p.text_content())) > 40 and text in lines]
    if not paragraphs:
        return found
    around_last = set(paragraphs[-1].iterancestors())
    holder = next(each for each in paragraphs[0].iterancestors() if each in around_last)
    whole = _squeeze(found)
    parts = (_squeeze(part.text_content()) for part in holder.xpath(".//h2 | .//h3 | .//h4 | .//li | .//dd"))
    if holder.xpath("ancestor-or-self::article | ancestor-or-self::main") or all(p in whole for p in parts):
        return found
    marked = parse_html("<article></article>")
    marked.find(".//article").extend(deepcopy(holder))
    again = _article(marked)
    kept = {_squeeze(line).removeprefix("- ") for line in again.splitlines()}
    lost = sum(len(line) for line in lines if line.removeprefix("- ") not in kept)
    return again if len(again) > len(found) and lost * 20 < len(found) else found


def _join_split_body(tree: HtmlElement, found: str) -> bool:
    """Advertisements cut some articles into like containers, of which only one was found. Merge them."""
    lines = set(map(_squeeze, found.splitlines()))
    parts: defaultdict[tuple[HtmlElement, str], list[HtmlElement]] = defaultdict(list)
    for container in tree.xpath("//article//*[@class][p]"):
        parts[next(container.iterancestors("article")), container.get("class")].append(container)

    def length(containers: list[HtmlElement], is_found: bool) -> int:
        paragraphs = (_squeeze(p.text_content()) for part in containers for p in part.findall("p"))
        return sum(len(paragraph) for paragraph in paragraphs if (paragraph in lines) == is_found)

    body = max(parts.values(), key=lambda containers: length(containers, True), default=[])
    if len(body) < 2 or length(body, True) * 2 < len(found) or length(body, False) * 5 < len(found):
        return False
    for container in body[1:]:
        body[0].extend(list(container))
    return True


def _without_furniture(text: str, tree: HtmlElement, title: str) -> str:
    """Leave out the headline, which the title carries, and lines that are just a link to another page."""
    lines = [_squeeze(line) for line in text.splitlines() if line.strip()]
    if len(lines) > 1 and len(lines[0]) * 2 > len(title) and lines[0] in title:
        del lines[0]
    links = {_squeeze(a.text_content()) for a in tree.xpath("//a[@href and not(contains(@href, '#'))]")}
    prose = [line for line in lines if len(line) < _TEASER_CHARS or line.removeprefix("- ") not in links]
    # On a reading list, the links are the text.
    is_mostly_prose = sum(map(len, prose)) * 2 > sum(map(len, lines))
    return "\n".join(prose if is_mostly_prose else lines)


def _squeeze(text: str) -> str:
    return " ".join(text.split())
