"""Turns the styles that change what HTML says into tags and text: raised, struck out, Symbol, numbered."""

import re
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree
from lxml.html import HtmlElement

from bot.adapters.references.formulae import in_symbol_font, is_script
from bot.adapters.references.numbering import numeral, whole_number

_STRUCK = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through", re.I)
_RAISED = re.compile(
    r"vertical-align\s*:\s*super|font-size: ?0?\.\d+em;\s*position: ?relative;\s*top: ?-", re.I
)
_LOWERED = re.compile(r"vertical-align\s*:\s*sub", re.I)
# These also line up icons and columns.
_LIFTED = re.compile(r"vertical-align\s*:\s*(?:(?:text-)?top|\+?[0.]*[1-9])|(?<![\w-])top\s*:\s*-", re.I)
_SYMBOL = re.compile(r"""font-family\s*:\s*["']?symbol["']?\s*(?:[,;]|$)""", re.I)
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*(?:(?:in|out)side\s+)?([\w-]+)", re.I)
_INLINE = ("span", "small", "font", "i", "em", "b", "a")
_CHANGES = (_STRUCK, _RAISED, _LOWERED, _LIFTED, _SYMBOL)
_SIMPLE_SELECTOR = re.compile(r"(\w*)(?:\.([\w-]+))?")
_FIRST_NUMERALS = {
    "none": "",
    "disc": "",
    "circle": "",
    "square": "",
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
    "cjk-ideographic": "一",
    "japanese-informal": "一",
    "hiragana": "あ",
    "katakana": "ア",
    "katakana-iroha": "イ",
}
_MOST_SELECTORS = 20


def apply_classes(tree: HtmlElement, style_sheet: str) -> None:
    """Copy the rules that change what is read to the elements that they select."""
    targets = list(tree.iter(*_INLINE, "ol", "li"))
    by_class: dict[str, list[HtmlElement]] = {"": targets}
    for element in targets:
        for name in element.get("class", "").split():
            by_class.setdefault(name, []).append(element)
    chosen: list[tuple[list[HtmlElement], str]] = []
    compound: list[tuple[str, str]] = []
    for selector, style in _rules(style_sheet):
        last = _SIMPLE_SELECTOR.match(re.split(r"[\s>+~]", selector)[-1])
        if not last or not last[0]:
            continue
        tags = _INLINE if any(change.search(style) for change in _CHANGES) else ("ol", "li")
        found = [e for e in by_class.get(last[2] or "", ()) if e.tag in tags and last[1] in ("", e.tag)]
        if found and last[0] == selector:
            chosen.append((found, style))
        elif found:
            compound.append((selector, style))
    # An element's own style comes last, and so counts most.
    for elements, style in reversed((*chosen, *_select(tree, targets, compound[:_MOST_SELECTORS]))):
        for element in elements:
            element.set("style", f"{style};{element.get('style', '')}")


def _rules(style_sheet: str) -> Iterator[tuple[str, str]]:
    for rule in style_sheet.split("}"):
        selectors, _, style = rule.rpartition("{")
        if any(change.search(style) for change in (*_CHANGES, _LIST_STYLE)):
            style = re.sub(r"[\x00-\x1f]", " ", style)
            for selector in re.split(r"\*/|;", selectors)[-1].split(","):
                if "{" not in selector:
                    yield selector.strip(), style


def _select(
    tree: HtmlElement, targets: list[HtmlElement], rules: list[tuple[str, str]]
) -> Iterator[tuple[list[HtmlElement], str]]:
    """Beautiful Soup knows selectors, but needs a slow copy of the tree."""
    if not rules:
        return
    from bs4 import BeautifulSoup

    for number, element in enumerate(targets):
        element.set("data-target", str(number))
    soup = BeautifulSoup(etree.tostring(tree, encoding="unicode", method="html"), "lxml")
    etree.strip_attributes(tree, "data-target")
    for selector, style in rules:
        # Its errors for a selector that it does not know have no common class.
        with suppress(Exception):
            yield (
                [targets[int(str(e["data-target"]))] for e in soup.select(f"{selector}[data-target]")],
                style,
            )


def styles_to_tags(tree: HtmlElement) -> None:
    for element in tree.xpath("//*[@style or @face]"):
        style = element.get("style", "")
        is_inline = element.tag in _INLINE
        if is_inline and (_SYMBOL.search(style) or element.get("face", "").lower() == "symbol"):
            for part in element.iter():
                part.text = part.text and in_symbol_font(part.text)
        if _STRUCK.search(style):
            element.tag = "del"
        elif is_inline and _LOWERED.search(style):
            element.tag = "sub"
        elif is_inline and _is_raised(element, style):
            if element.tag == "a":
                # It stays a link, by which a footnote's mark is known.
                inner = element.makeelement("sup")
                inner.text, element[:] = element.text_content(), [inner]
                element.text = None
            else:
                element.tag = "sup"


def _is_raised(element: HtmlElement, style: str) -> bool:
    if _RAISED.search(style):
        return True
    return bool(_LIFTED.search(style)) and is_script(element.text_content(), text_before(element))


def text_before(element: HtmlElement) -> str:
    """The nearest text before it in its line."""
    while (previous := element.getprevious()) is None:
        element = element.getparent()
        if element is None or element.text or element.tag not in _INLINE:
            return "" if element is None else element.text or ""
    return str(previous.tail or previous.text_content())


def number_lists(tree: HtmlElement, path: str = "//ol[not(ancestor::nav)]") -> None:
    for ordered in tree.xpath(path):
        items = ordered.findall("li")
        step = 1 if ordered.get("reversed") is None else -1
        number = whole_number(ordered.get("start"), 1 if step > 0 else len(items))
        for item in items:
            number = whole_number(item.get("value"), number)
            named = _LIST_STYLE.findall(f"{ordered.get('style')};{item.get('style')}")
            first = _FIRST_NUMERALS.get(named[-1].lower(), "1") if named else ordered.get("type", "1")
            if first and item.text_content().strip():
                while not (item.text or "").strip() and len(item) and item[0].tag in ("p", "div"):
                    item = item[0]
                item.text = f"{numeral(number, first)}. {item.text or ''}"
            number += step
