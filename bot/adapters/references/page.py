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
    apply_classes,
    flatten_formulae,
    flatten_inline,
    flatten_tables,
    parse_html,
)
from bot.adapters.references.page_date import publication_date
from bot.adapters.references.page_kinds import judge, refuse_forwarding, take_abstract, thread_text
from bot.core.sources import Document

_HEAD_BYTES = 65_536
# Hidden text is not what members read.
_NOT_TEXT = (
    "//noscript[string-length(normalize-space()) < 300] | //template | //dialog"
    " | //body//*[@hidden and @hidden != 'until-found' and count(.//p) < 3]"
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_TEASER_CHARS = 30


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
    flatten_tables(tree, guess_heads=False)
    text = _article(tree)
    if _join_split_body(tree, text):
        text = max(text, _article(tree), key=len)
    text = _without_furniture(thread_text(tree, text) or text, tree, title)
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
