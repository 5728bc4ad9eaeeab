"""An inquiry's tree as Markdown, JSON, a picture and an interactive page."""

from typing import Any

from bot.core.diagram import Box, Diagram
from bot.features.inquiry.state import InquiryState, Node
from bot.features.inquiry.views import COLOURS, caption, details, fields, heading, title
from bot.views.exports.page import (
    ExportContext,
    json_document,
    markdown_blocks,
    markdown_link,
    markdown_text,
    render_page,
    title_of,
    web_address,
)
from bot.views.post import Line
from bot.views.strings import catalogue, say

MOST_LEAVES = 13
_MOST_CHILDREN = 8
_TRAIL = 3
_LABELS = "inquiry_page."


def diagram(state: InquiryState, focus: int = 0) -> Diagram:
    """Lays out three columns around the focus, by default the newest growth. Box 0 joins several topics."""
    children = {node.id: node.children for node in state.nodes.values()}
    children[0] = [node.id for node in state.nodes.values() if not node.parent]
    latest = state.nodes.get(len(state.nodes))
    focus = focus or ((latest.parent or latest.id) if latest else 0)
    path = [0] * (len(children[0]) != 1) + [node.id for node in state.branch(focus)]
    start = max(0, len(path) - (2 if children[focus] else 3))
    root = path[start]

    def kept(parent: int) -> list[int]:
        ranked = sorted(children[parent], key=lambda child: (child in path, child), reverse=True)
        return sorted(ranked[:_MOST_CHILDREN])

    shown = {root: kept(root)}
    leaves = len(shown[root])
    for child in sorted(shown[root], key=lambda n: (n in path, max(children[n], default=0)), reverse=True):
        if (below := kept(child)) and (child in path or leaves + len(below) - 1 <= MOST_LEAVES):
            shown[child], leaves = below, leaves + len(below) - 1
    parents: dict[int, int | None] = {root: None} | {n: above for above in shown for n in shown[above]}
    trail = path[:start] if start <= _TRAIL else [path[0], *path[start - _TRAIL + 1 : start]]

    # Each node that is left out is counted on the nearest one above it that is drawn.
    drawn, hidden, nearest = {*parents, *trail}, dict.fromkeys(children, 0), {0: 0}
    for node in state.nodes.values():
        nearest[node.id] = node.id if node.id in drawn else nearest[node.parent]
        hidden[nearest[node.id]] += node.id not in drawn

    def box(number: int, parent: int | None = None) -> Box:
        badge = f"+{hidden[number]}" if hidden[number] else ""
        if node := state.nodes.get(number):
            colour = COLOURS[node.kind]
            return Box(
                number, parent, caption(state, node), _label(state, node), colour, badge, number == focus
            )
        name = state.opened.topic or say(state.language, "debate.erased")
        return Box(0, parent, "", name, COLOURS["topic"], badge)

    footer = say(state.language, "inquiry.folded", count=count) if (count := sum(hidden.values())) else ""
    return Diagram(tuple(map(box, parents, parents.values())), tuple(map(box, trail)), footer)


def _label(state: InquiryState, node: Node) -> str:
    mark = say(state.language, "inquiry.unsourced_mark") if node.is_unsourced else ""
    return f"{title(state, node)} {mark}".strip()


def as_png(state: InquiryState, context: ExportContext) -> bytes:
    return context.painter(diagram(state, context.focus))


def as_json(state: InquiryState, context: ExportContext) -> bytes:
    nodes = [fields(state, node) | {"link": context.links.get(node.shown)} for node in state.nodes.values()]
    return json_document(state, nodes=nodes)


def as_markdown(state: InquiryState, context: ExportContext) -> bytes:
    blocks = [f"# {markdown_text(title_of(state))}"]
    for node in state.outline():
        link = markdown_link(heading(state, node), context.links.get(node.shown, ""))
        blocks.append(f"{'#' * min(node.depth + 2, 6)} {link}")
        blocks += (block for line in _lines(state, node) for block in markdown_blocks(line))
    return ("\n\n".join(blocks) + "\n").encode()


def as_html(state: InquiryState, context: ExportContext) -> bytes:
    labels = {
        key.removeprefix(_LABELS): text for key, text in catalogue(state.language).items() if _LABELS in key
    }
    nodes = [_page_node(state, node, context) for node in state.nodes.values()]
    return render_page(
        __package__,
        "page/map.html",
        language=state.language,
        title=title_of(state),
        labels=labels,
        nodes=nodes,
    )


def _lines(state: InquiryState, node: Node) -> list[Line]:
    lines = details(state, node)
    if (debate := state.debates.get(node.id)) and debate.link:
        lines.append(Line(say(state.language, "inquiry.to_debate"), "note", debate.link))
    return lines


def _page_node(state: InquiryState, node: Node, context: ExportContext) -> dict[str, Any]:
    return {
        "id": node.id,
        "parent": node.parent,
        "colour": COLOURS[node.kind],
        "caption": caption(state, node),
        "title": title(state, node),
        "lines": [[line.style, line.text, web_address(line.url)] for line in _lines(state, node)],
        "link": web_address(context.links.get(node.shown, "")),
    }
