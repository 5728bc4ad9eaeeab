"""A debate as JSON: its lines, and its argument maps. Programs rely on these fields."""

from typing import Any

from bot.features.debate.exports.argument_map import ArgumentMap, argument_maps
from bot.features.debate.state import DebateState
from bot.views.exports.document import ExportContext, json_document
from bot.views.exports.transcript import json_lines


def as_json(state: DebateState, context: ExportContext) -> bytes:
    maps = [_fields(argument) for argument in argument_maps(state)]
    return json_document(state, lines=json_lines(state, context), argument_maps=maps)


def _fields(argument: ArgumentMap) -> dict[str, Any]:
    return {
        "nodes": [
            {
                "id": node.id,
                "kind": node.kind,
                "text": node.text,
                "seq": node.seq or None,
                "speaker": None if node.kind == "quotation" else node.speaker or None,
                "role": node.role,
                "round": node.round or None,
                "source": node.source or None,
            }
            for node in argument.nodes.values()
        ],
        "relations": [
            {"from": node.id, "to": target, "kind": bearing}
            for node in argument.nodes.values()
            for target, bearing in node.relations.items()
        ],
    }
