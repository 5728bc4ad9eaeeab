"""Fits JSON Schemas to the part of the standard that Gemini's function declarations take."""

import json
from collections.abc import Mapping
from typing import Any

_KEPT = ("description", "minItems", "maxItems", "minimum", "maximum")
_DESCRIBED = (
    "pattern",
    "format",
    "default",
    "minLength",
    "maxLength",
    "exclusiveMinimum",
    "exclusiveMaximum",
)
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_DEEPEST = 12
# References can multiply a small schema beyond any size.
_MOST_REFERENCES = 200


def fit_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Fits a tool's JSON Schema to the keywords that Gemini takes. The tool still checks its input."""
    fitted = _SchemaFitter(schema).fit(schema, ())
    # The parameters must be one object, so alternatives become optional fields.
    offered = {k: v for option in fitted.pop("anyOf", ()) for k, v in option.get("properties", {}).items()}
    return fitted | {"type": "object", "properties": offered | fitted.get("properties", {})}


class _SchemaFitter:
    def __init__(self, root: Mapping[str, Any]) -> None:
        self._root = root
        self._references = 0

    def fit(self, node: object, trail: tuple[object, ...]) -> dict[str, Any]:
        if not isinstance(node, Mapping) or len(trail) > _DEEPEST:
            return {}
        node, trail = self._flattened(node, trail)
        fitted = {key: node[key] for key in _KEPT if key in node}
        described = [
            f"{key}: {json.dumps(node[key], ensure_ascii=False)}" for key in _DESCRIBED if key in node
        ]
        values = [node["const"]] if "const" in node else _list(node.get("enum"))
        if values and all(isinstance(value, str) and value for value in values):
            fitted |= {"type": "string", "enum": values}
        elif values:
            described.append(f"one of: {json.dumps(values, ensure_ascii=False)}")
        kinds = [kind for kind in _list(node.get("type")) or [node.get("type")] if kind in _TYPES]
        options = _list(node.get("anyOf")) or _list(node.get("oneOf"))
        if len(kinds := [kind for kind in kinds if kind != "null"] or kinds) > 1:
            options = options or [node | {"type": kind} for kind in kinds]
        elif kinds:
            fitted.setdefault("type", kinds[0])
        if options:
            fitted["anyOf"] = [self.fit(option, trail) for option in options]
        if fitted.get("type") == "array":
            fitted["items"] = self.fit(node.get("items"), trail) or {"type": "string"}
        if properties := _table(node.get("properties")):
            fitted["properties"] = {name: self.fit(each, trail) for name, each in properties.items()}
            fitted["required"] = [name for name in properties if name in _list(node.get("required"))]
            fitted.setdefault("type", "object")
        if described:
            fitted["description"] = f"{fitted.get('description', '')} ({'; '.join(described)})".strip()
        return fitted

    def _flattened(
        self, node: Mapping[str, Any], trail: tuple[object, ...]
    ) -> tuple[dict[str, Any], tuple[object, ...]]:
        """Writes out a node's `$ref` and `allOf`. A reference to itself ends in a plain object."""
        merged, reference = dict(node), node.get("$ref")
        parts = list(_list(merged.pop("allOf", None)))
        if isinstance(merged.pop("$ref", None), str):
            self._references += 1
            is_endless = reference in trail or self._references > _MOST_REFERENCES
            parts.append({"type": "object"} if is_endless else self._target(str(reference)))
        trail = (*trail, reference)
        for part in parts:
            flat, trail = self._flattened(_table(part), trail)
            joined = {
                "properties": {**_table(flat.get("properties")), **_table(merged.get("properties"))},
                "required": _list(flat.get("required")) + _list(merged.get("required")),
            }
            merged = flat | merged | joined
        return merged, trail

    def _target(self, reference: str) -> object:
        found: object = self._root
        for step in reference.split("/")[1:]:
            found = _table(found).get(step.replace("~1", "/").replace("~0", "~"))
        return found


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}
