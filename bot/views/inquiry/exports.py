"""An inquiry's tree as Markdown, JSON, a picture and an interactive page."""

from typing import Any

from bot.formats.inquiry.nodes import Node
from bot.formats.inquiry.state import InquiryState
from bot.views.exports.document import json_document, title_of
from bot.views.exports.kit import Kit
from bot.views.exports.page import render
from bot.views.exports.text import markdown_blocks, markdown_link, markdown_text, web_address
from bot.views.inquiry.folding import diagram
from bot.views.inquiry.nodes import COLOURS, caption, details, fields, title
from bot.views.post import Line
from bot.views.strings import catalogue, say

_LABELS = "inquiry_page."


def as_png(state: InquiryState, kit: Kit) -> bytes:
    return kit.painter(diagram(state, kit.focus))


def as_json(state: InquiryState, kit: Kit) -> bytes:
    nodes = [fields(state, node) | {"link": kit.links.get(node.shown)} for node in state.nodes.values()]
    return json_document(state, nodes=nodes)


def as_markdown(state: InquiryState, kit: Kit) -> bytes:
    blocks = [f"# {markdown_text(title_of(state))}"]
    for node in state.outline():
        heading = markdown_link(
            f"{caption(state, node)} · {title(state, node)}", kit.links.get(node.shown, "")
        )
        blocks.append(f"{'#' * min(node.depth + 2, 6)} {heading}")
        blocks += (block for line in _lines(state, node) for block in markdown_blocks(line))
    return ("\n\n".join(blocks) + "\n").encode()


def as_html(state: InquiryState, kit: Kit) -> bytes:
    labels = {
        key.removeprefix(_LABELS): text for key, text in catalogue(state.language).items() if _LABELS in key
    }
    nodes = [_page_node(state, node, kit) for node in state.nodes.values()]
    return render(
        __package__,
        "page/map.html",
        language=state.language,
        title=title_of(state),
        labels=labels,
        nodes=nodes,
    )


def _lines(state: InquiryState, node: Node) -> list[Line]:
    debate = state.debates.get(node.id)
    link = (
        [Line(say(state.language, "inquiry.to_debate"), "note", debate.link)]
        if debate and debate.link
        else []
    )
    return [*details(state, node), *link]


def _page_node(state: InquiryState, node: Node, kit: Kit) -> dict[str, Any]:
    return {
        "id": node.id,
        "parent": node.parent,
        "colour": COLOURS[node.kind],
        "caption": caption(state, node),
        "title": title(state, node),
        "lines": [[line.style, line.text, web_address(line.url)] for line in _lines(state, node)],
        "link": web_address(kit.links.get(node.shown, "")),
    }
