"""Checks request bodies against Discord's OpenAPI description, when the public test data is present."""

import json
from functools import cache
from pathlib import Path

from .errors import ApiError

SPEC_PATH = Path(__file__).resolve().parents[4] / "shared" / "data" / "discord" / "openapi.json"
ID_LISTS = ("users", "roles", "applied_tags", "messages", "sticker_ids")


def check_body(route, body):
    if _spec() is None:
        return
    name = route.schema(body) if callable(route.schema) else route.schema
    validator = _validator(name, route.method, route.path)
    if validator is None:
        return
    if errors := list(validator.iter_errors(_with_string_ids(body))):
        from jsonschema.exceptions import best_match

        error = best_match(errors)
        field = ".".join(map(str, error.absolute_path)) or "body"
        raise ApiError(50035, f"OpenAPI {error.validator}: {error.message[-300:]}", field=field)


@cache
def _spec():
    return json.loads(SPEC_PATH.read_bytes()) if SPEC_PATH.is_file() else None


@cache
def _validator(name, method, path):
    # Imported here so that a run without validation does not pay for it.
    from jsonschema import Draft202012Validator

    if name:
        schema = {"$ref": f"#/components/schemas/{name}"}
    elif request_body := _spec()["paths"][path][method.lower()].get("requestBody"):
        schema = request_body["content"]["application/json"]["schema"]
    else:
        return None
    return Draft202012Validator(schema | {"components": _spec()["components"]})


def _with_string_ids(value, is_id=False):
    """Discord takes snowflakes as numbers too, and discord.py sends some so; the description does not."""
    if isinstance(value, list):
        return [_with_string_ids(item, is_id) for item in value]
    if isinstance(value, dict):
        is_component = isinstance(value.get("type"), int)  # Its `id` is a small number, not a snowflake.
        return {
            key: _with_string_ids(
                item, key in ID_LISTS or key.endswith("_id") or (key == "id" and not is_component)
            )
            for key, item in value.items()
        }
    return str(value) if is_id and type(value) is int else value
