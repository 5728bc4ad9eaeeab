"""Chooses what of the tree fits a picture that can be read on a phone."""

from bot.core.diagram import Box, Diagram
from bot.formats.inquiry.nodes import Node
from bot.formats.inquiry.state import InquiryState
from bot.views.inquiry.nodes import COLOURS, caption, title
from bot.views.strings import say

MOST_LEAVES = 13
_MOST_CHILDREN = 8
_TRAIL = 3


def diagram(state: InquiryState, focus: int = 0) -> Diagram:
    """Three columns around the focus, by default where the tree last grew. Box 0 joins several topics."""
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
    drawn, folded, nearest = {*parents, *trail}, dict.fromkeys(children, 0), {0: 0}
    for node in state.nodes.values():
        nearest[node.id] = node.id if node.id in drawn else nearest[node.parent]
        folded[nearest[node.id]] += node.id not in drawn

    def box(number: int, parent: int | None = None) -> Box:
        badge = f"+{folded[number]}" if folded[number] else ""
        if node := state.nodes.get(number):
            colour = COLOURS[node.kind]
            return Box(
                number, parent, caption(state, node), _label(state, node), colour, badge, number == focus
            )
        name = state.opened.topic or say(state.language, "debate.erased")
        return Box(0, parent, "", name, COLOURS["topic"], badge)

    footer = say(state.language, "inquiry.folded", count=count) if (count := sum(folded.values())) else ""
    return Diagram(tuple(map(box, parents, parents.values())), tuple(map(box, trail)), footer)


def _label(state: InquiryState, node: Node) -> str:
    mark = say(state.language, "inquiry.unsourced_mark") if node.is_unsourced else ""
    return f"{title(state, node)} {mark}".strip()
