"""Chooses what of the argument map fits one picture."""

from bot.core.diagram import Arrow, Box, Ladder, Lane, Stroke
from bot.formats.rounds.state import DebateState
from bot.views.debate.exports.argument_map import ArgumentMap, Bearing, Node, argument_maps
from bot.views.debate.exports.labels import SIGNS, caption, colour_of, notes, relation_text
from bot.views.exports.kit import Kit
from bot.views.strings import say

MOST_BOXES = 24
_FIRST_BOXES = 9
_QUOTATIONS = ("1", "2")
_LANES: dict[str | None, Lane] = {"for": "left", "against": "right"}
_STROKES: dict[Bearing, Stroke] = {
    "supports": Stroke("#1A7F37", SIGNS["supports"]),
    "attacks": Stroke("#C4162A", SIGNS["attacks"], dash=(26, 12)),
    "answers": Stroke("#555E68", SIGNS["answers"], dash=(6, 10)),
}


def as_png(state: DebateState, kit: Kit) -> bytes:
    return kit.painter(ladder(state))


def ladder(state: DebateState) -> Ladder:
    """Of several debates, the latest in which anything was said."""
    language, maps = state.language, argument_maps(state)
    argument = next((each for each in reversed(maps) if any(map(str.isdigit, each.nodes))), maps[-1])
    first, last = _kept(argument)
    numbers = {node.id: number for number, node in enumerate((*first, *last), 1)}

    def row(node: Node) -> tuple[tuple[Box, Lane], ...]:
        # Said in words too, since the other end may be left out, or too far for an arrow.
        said = (relation_text(language, t, b) for t, b in node.relations.items() if t.isdigit())
        foot = "" if node.kind == "quotation" else " · ".join(said)
        box = Box(
            numbers[node.id],
            None,
            caption(language, node),
            say(language, "exports.quoted", text=node.text) if node.kind == "quotation" else node.text,
            colour_of(node),
            " ".join(node.doubts),
            node.kind == "motion",
            foot,
        )
        is_wide = node.kind == "motion" or (node.role == "voice" and "for" not in argument.nodes)
        return ((box, "wide" if is_wide else _LANES.get(node.role, "middle")),)

    rows = [row(node) for node in first]
    if "for" in numbers:
        rows[1:3] = [rows[1] + rows[2]]
    if left_out := len(argument.nodes) - len(numbers):
        gap = Box(0, None, "", say(language, "exports.left_out", count=left_out), _STROKES["answers"].colour)
        rows.append(((gap, "middle"),))
    rows += map(row, last)
    drawn = [
        (numbers[node.id], numbers[target], bearing)
        for node in (*first, *last)
        for target, bearing in node.relations.items()
        if target in numbers
    ]
    drawn.sort(key=lambda arrow: list(_STROKES).index(arrow[2]))
    used = {bearing for _, _, bearing in drawn}
    footer = notes(language, argument)
    if len(maps) > 1:
        footer.append(say(language, "exports.one_of", number=maps.index(argument) + 1, count=len(maps)))
    return Ladder(
        tuple(rows),
        tuple(Arrow(source, target, _STROKES[bearing]) for source, target, bearing in drawn),
        tuple((stroke, say(language, f"exports.legend_{b}")) for b, stroke in _STROKES.items() if b in used),
        tuple(footer),
    )


def _kept(argument: ArgumentMap) -> tuple[list[Node], list[Node]]:
    """The openings and the end. A quotation stays only with its statement."""
    nodes = list(argument.nodes.values())
    if len(nodes) <= MOST_BOXES:
        return nodes, []
    nodes = [node for node in nodes if node.kind != "quotation" or node.id.partition(".")[2] in _QUOTATIONS]
    last = nodes[_FIRST_BOXES:][_FIRST_BOXES - MOST_BOXES :]
    while last and last[0].kind == "quotation":
        del last[0]
    return nodes[:_FIRST_BOXES], last
