"""Reads structured replies, which models wrap in code fences and chatter."""

import json
from typing import Any

_DECODER = json.JSONDecoder(strict=False)
_MOST_FALSE_STARTS = 20


def json_object(reply: str) -> dict[str, Any]:
    """The first JSON object in the reply, or an empty one."""
    start = -1
    for _ in range(_MOST_FALSE_STARTS):
        start = reply.find("{", start + 1)
        if start < 0:
            break
        try:
            found, end = _DECODER.raw_decode(reply, start)
        except (ValueError, RecursionError):
            continue
        # A small model that is shown a schema may repeat it before its answer.
        if not (found.get("type") == "object" and "properties" in found):
            return dict(found)
        start = end - 1
    return {}


def text_field(found: dict[str, Any], name: str) -> str:
    value = found.get(name)
    return value.strip() if isinstance(value, str) else ""


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """An object's JSON Schema, with every field required and no others, as strict servers demand."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
