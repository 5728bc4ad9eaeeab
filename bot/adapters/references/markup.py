"""Turns HTML into the text that a reader sees. Web pages, books and word processors' files all pass here."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from bot.adapters.references.formulae import formula_text, lowered, raised
from bot.adapters.references.styling import styles_to_tags, text_before
from bot.adapters.references.tables import Continued, table_lines

PAGE_MARK, HEADING_MARK = "\ufdd0", "\ufdd1"
"""Where a page or a heading begins. XML cannot hold a form feed, and no text holds these."""

_BLOCKS = frozenset(
    [
        "p",
        "div",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "li",
        "dt",
        "dd",
        "tr",
        "td",
        "th",
        "br",
        "hr",
        "pre",
        "blockquote",
        "section",
        "article",
        "aside",
        "header",
        "footer",
        "caption",
        "figcaption",
        "figure",
        "table",
        "ul",
        "ol",
        "address",
    ]
)
_PRINTED_PAGE_NUMBERS = (
    "//*[@role = 'doc-pagebreak' or @*[name() = 'epub:type'] = 'pagebreak'"
    " or self::span[contains(@class, 'pagenum')]][string-length(normalize-space()) < 15]"
)
_NOTE_LINK = re.compile(r"\W{0,2}(?:\d{1,3}|[*†‡])\W{0,2}")
_SPACES = re.compile(r"[ \t\r\n]+")
_LONGEST_CELL = 400
_WIDEST_SPAN = 50


def parse_html(markup: str) -> HtmlElement:
    parser = HTMLParser(huge_tree=True, encoding="utf-8", remove_comments=True, remove_pis=True)
    return document_fromstring(f"{markup or '<p></p>'}".encode(errors="replace"), parser)


def flatten_formulae(tree: HtmlElement) -> None:
    """Call this before hidden text is dropped: a formula is often hidden behind a picture of itself."""
    for script in tree.xpath("//script[starts-with(@type, 'math/tex')]"):
        _replace(script, script.text or "")
    for math in list(tree.iter("math", "m:math", "mml:math")):
        text, whole = formula_text(math) or math.get("alttext", ""), math
        # Its wrapper holds nothing else but other renderings of it.
        while (parent := whole.getparent()) is not None and _wraps_formula(parent, whole):
            whole = parent
        _replace(whole, text)


def _wraps_formula(parent: HtmlElement, formula: HtmlElement) -> bool:
    if parent.tag not in ("span", "div", "mjx-container", "mjx-assistive-mml") or (parent.text or "").strip():
        return False
    return all(
        (child is formula or child.tag == "img" or child.get("aria-hidden") == "true")
        and not (child.tail or "").strip()
        for child in parent
    )


def flatten_inline(tree: HtmlElement) -> None:
    """Drop struck-out words, footnote marks and furigana, and write raised text so that it stays raised."""
    styles_to_tags(tree)
    for number in tree.xpath(_PRINTED_PAGE_NUMBERS):
        if HEADING_MARK not in number.text_content():
            _replace(number, "")
    for element in list(tree.iter("del", "s", "strike")):
        _replace(element, PAGE_MARK * element.text_content().count(PAGE_MARK))
    etree.strip_elements(tree, "rt", "rp", with_tail=False)
    for link in tree.xpath("//a[contains(@href, '#')]"):
        if _is_note_link(link):
            _replace(link, "")
    for element in reversed(list(tree.iter("sup", "sub"))):
        text = element.text_content()
        if element.tag == "sub":
            element.text = lowered(text, text_before(element))
        else:
            # What is left between marks that were links, as in "1,2".
            element.text = "" if re.fullmatch(r"[\s,–\[\]()]+", text) and text.strip() else raised(text)
        del element[:]
    etree.strip_tags(tree, "sup", "sub", "time", "nobr", "ins", "ruby", "rb", "data")


def _is_note_link(link: HtmlElement) -> bool:
    text = link.text_content().strip()
    if re.search("noteref|backlink", f"{link.get('role')} {link.get('epub:type')}") or text.startswith("↩"):
        return True
    is_raised = link.getparent().tag == "sup" or link.find("sup") is not None
    return bool(_NOTE_LINK.fullmatch(text) and text.startswith("[")) or (is_raised and len(text) <= 4)


def flatten_tables(tree: HtmlElement, guess_heads: bool = True) -> None:
    """Replace each table of data with a paragraph for each row. One of prose or of links is left alone."""
    for table in reversed(list(tree.iter("table"))):
        rows = [row.xpath("./td | ./th") for row in table.xpath("./tr | ./*/tr")]
        texts = [[" ".join(text_of(cell).replace(HEADING_MARK, "").split()) for cell in row] for row in rows]
        is_marked = any(cell.tag == "th" for row in rows for cell in row)
        is_prose = any(len(text) > _LONGEST_CELL for row in texts for text in row)
        linked = sum(len("".join(link.text_content().split())) for link in table.iter("a"))
        is_menu = linked > 0.9 * len("".join(table.text_content().split()))
        if max(map(len, rows), default=0) < 2 or is_menu or (is_prose and not is_marked):
            continue
        heads = next((n for n, row in enumerate(rows) if not _is_head(row)), 0)
        if guess_heads and not heads and _is_bold(rows[0]) and not any(map(_is_bold, rows[1:2] or rows)):
            heads = 1
        is_keyed = any([cell.tag for cell in row] == ["th", "td"] for row in rows)
        lines = table_lines(
            _grid(rows, texts), heads or (None if guess_heads and not is_keyed else 0), is_keyed
        )
        captions = [text_of(caption) for caption in table.findall("caption")]
        # A row that runs on to a new page says so in each of its cells.
        breaks = (PAGE_MARK * max((text.count(PAGE_MARK) for text in row), default=0) for row in texts)
        del table[:]
        table.tag, table.text = "div", None
        for line in (*captions, *map(str.__add__, breaks, lines)):
            etree.SubElement(table, "p").text = line


def _is_head(row: list[HtmlElement]) -> bool:
    # One heading across the top is the table's title.
    return len(row) > 1 and all(
        cell.tag == "th" or cell.getparent().getparent().tag == "thead" or not cell.text_content().strip()
        for cell in row
    )


def _is_bold(row: list[HtmlElement]) -> bool:
    plain = ".//text()[normalize-space()][not(ancestor::strong or ancestor::b)]"
    return sum(bool(cell.text_content().strip()) for cell in row) > 1 and not any(
        cell.xpath(plain) for cell in row
    )


def _grid(rows: list[list[HtmlElement]], texts: list[list[str]]) -> list[list[str]]:
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell, text in zip(row, texts[number], strict=True):
            while column in grid[number]:
                column += 1
            covered = range(column, column + _span(cell, "colspan"))
            for places in grid[number : number + _span(cell, "rowspan")]:
                words = text.replace(PAGE_MARK, "").strip()
                places.update(dict.fromkeys(covered, Continued(words)) | {column: words})
    return [[places.get(column, "") for column in range(max(places, default=-1) + 1)] for places in grid]


def _span(cell: HtmlElement, name: str) -> int:
    stated = cell.get(name, "")
    return max(1, min(int(stated[:4]), _WIDEST_SPAN)) if stated.isdecimal() else 1


def text_of(element: HtmlElement) -> str:
    """Its text, with each block on a line of its own."""
    return "".join(_pieces(element))


def _pieces(root: HtmlElement) -> Iterator[str]:
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS:
            yield "\n"
        if event == "end":
            yield "" if element is root else _SPACES.sub(" ", element.tail or "")
        elif element.tag in ("head", "script", "style"):
            walk.skip_subtree()
        elif element.tag == "pre":
            yield element.text_content()
            walk.skip_subtree()
        else:
            yield _SPACES.sub(" ", element.text or "")


def whole_text(tree: HtmlElement) -> str:
    """The text of a document that has no menus to leave out."""
    flatten_formulae(tree)
    flatten_inline(tree)
    flatten_tables(tree)
    return text_of(tree)


def _replace(element: HtmlElement, text: str) -> None:
    if element.getparent() is not None:
        element.tail = text + (element.tail or "")
        element.drop_tree()
