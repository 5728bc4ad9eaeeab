"""Writes the numbers of an OpenDocument file's lists and headings into its text."""

from lxml.etree import _Element as Element

from bot.adapters.references.archive import attribute_of
from bot.adapters.references.numbering import DEEPEST_LEVEL, Level, ListCounter, whole_number


def write_numbers(content: Element, roots: list[Element]) -> None:
    styles = {
        attribute_of(style, "name"): _levels(style) for root in roots for style in root.iter("{*}list-style")
    }
    by_style: dict[str, ListCounter] = {}
    by_id: dict[str, ListCounter] = {}
    for outer in content.iter("{*}list"):
        if outer.getparent().tag.endswith(("}list-item", "}list-header", "}deletion")):
            continue
        name = attribute_of(outer, "style-name")
        earlier = by_style.get(name) if attribute_of(outer, "continue-numbering") == "true" else None
        counter = by_id.get(attribute_of(outer, "continue-list") or "?") or earlier or ListCounter()
        by_style[name] = by_id[attribute_of(outer, "id")] = counter
        _number(outer, styles, {}, counter, 0)
    outline = next((_levels(style) for root in roots for style in root.iter("{*}outline-style")), {})
    counter = ListCounter()
    for heading in content.iter("{*}h"):
        is_apart = heading.getparent().tag.endswith(("}list-item", "}deletion"))
        if not is_apart and attribute_of(heading, "is-list-header") != "true":
            _prefix(
                heading, counter.label(outline, whole_number(attribute_of(heading, "outline-level"), 1) - 1)
            )


def _number(
    items: Element,
    styles: dict[str, dict[int, Level]],
    levels: dict[int, Level],
    counter: ListCounter,
    depth: int,
) -> None:
    levels = styles.get(attribute_of(items, "style-name"), levels)
    for item in items.iterchildren("{*}list-item", "{*}list-header"):
        first = next(item.iterchildren("{*}p", "{*}h", "{*}list"), None)
        if first is not None and item.tag.endswith("item") and not first.tag.endswith("}list"):
            stated = attribute_of(item, "start-value")
            _prefix(first, counter.label(levels, depth, whole_number(stated, 1) if stated else None))
        for inner in item.iterchildren("{*}list"):
            _number(inner, styles, levels, counter, depth + 1)


def _levels(style: Element) -> dict[int, Level]:
    levels = {}
    for level in style.iterchildren("{*}*"):
        number = min(whole_number(attribute_of(level, "level"), 1), DEEPEST_LEVEL)
        shown = range(max(1, number + 1 - whole_number(attribute_of(level, "display-levels"), 1)), number + 1)
        pattern = (
            attribute_of(level, "num-prefix")
            + ".".join(f"%{n}" for n in shown)
            + attribute_of(level, "num-suffix")
        )
        start = whole_number(attribute_of(level, "start-value"), 1)
        levels[number - 1] = Level(attribute_of(level, "num-format")[:1], pattern, start)
    return levels


def _prefix(paragraph: Element, label: str) -> None:
    if not "".join(paragraph.itertext()).strip():
        return
    if not paragraph.text and paragraph[0].tag.endswith("}soft-page-break"):
        paragraph[0].tail = label + (paragraph[0].tail or "")
    else:
        paragraph.text = label + (paragraph.text or "")
