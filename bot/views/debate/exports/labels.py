"""What the map's nodes and relations are called, alike in every kind of file."""

from bot.views.debate.exports.argument_map import ArgumentMap, Bearing, Node, marks_outside
from bot.views.debate.exports.outline import Item
from bot.views.strings import say

_MARKS = {"✓]": "found", "⇄]": "translated", "✗]": "not_found", "[?]": "unsourced"}
_COLOURS = {"for": "#0B5CAD", "against": "#A34700", "voice": "#0B6B72", "point": "#7040A0"}
_NEUTRAL = "#555E68"


def colour_of(node: Node) -> str:
    return _COLOURS.get(node.role or node.kind, _NEUTRAL)


def name_of(language: str, node_id: str) -> str:
    if node_id == "motion":
        return say(language, "exports.motion")
    return say(language, f"debate.role_{node_id}") if node_id.isalpha() else f"#{node_id}"


def caption(language: str, node: Node) -> str:
    if node.kind == "quotation":
        return say(language, "exports.found_in", source=node.speaker)
    role = (
        say(language, f"debate.role_{node.role}") if node.speaker and node.role not in (None, "voice") else ""
    )
    parts = (
        name_of(language, node.id),
        say(language, "exports.member") if node.kind == "point" else role,
        node.speaker,
        say(language, "exports.round", round=node.round) if node.round else "",
    )
    return " · ".join(filter(None, parts))


def group_name(language: str, group: str) -> str:
    return (
        say(language, f"exports.group_{group}") if group in ("voice", "point") else name_of(language, group)
    )


def byline(language: str, item: Item) -> str:
    """A mark stays with its own words, so one in another sentence is only mentioned."""
    elsewhere = " ".join(marks_outside(item.text, item.node.doubts))
    remark = f" · {say(language, 'exports.elsewhere', marks=elsewhere)}" if elsewhere else ""
    return caption(language, item.node).partition(" · ")[2] + remark


def mark_notes(language: str, text: str) -> list[str]:
    return [say(language, f"exports.mark_{name}") for mark, name in _MARKS.items() if mark in text]


def relation_text(language: str, target: str, bearing: Bearing) -> str:
    name = say(language, f"exports.target_{target}") if target.isalpha() else name_of(language, target)
    return say(language, f"exports.{bearing}", target=name)


def notes(language: str, argument: ArgumentMap) -> list[str]:
    """How to read the list of nodes."""
    doubts = sorted({mark for node in argument.nodes.values() for mark in node.doubts})
    keys = ("exports.unsourced" if mark == "[?]" else "exports.not_found" for mark in doubts)
    return [say(language, key) for key in ("exports.how_mapped", *keys)]


def outline_notes(language: str, argument: ArgumentMap) -> list[str]:
    nodes = argument.nodes.values()
    grounded = [say(language, "exports.grounded_left_out")] * any(node.grounded for node in nodes)
    marks = mark_notes(language, " ".join(node.said for node in nodes))
    return [say(language, "exports.how_outlined"), *grounded, *marks]
