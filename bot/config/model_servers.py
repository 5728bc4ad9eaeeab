"""The `[model_servers.NAME]` tables of `moothall.toml`."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from bot.config import values
from bot.config.sources import SettingEntry
from bot.core.errors import SetupError
from bot.core.model import SERVER_NAME, ModelServer

_SOURCE = "moothall.toml"


def _variable_name(text: str) -> str:
    # Capitals only, so that a key pasted here is refused and not repeated in a later message.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", text := values.narrow(text)):
        raise values.BadValue("bad_key_variable")
    return text


_PARSERS: dict[str, Callable[[str], object]] = {
    "base_url": values.address("http", "https"),
    "key_variable": _variable_name,
    "context_tokens": values.whole(0, 100_000_000),
    "slots": values.whole(0, 10_000),
    "rpm": values.whole(0, 1_000_000),
}


def read_model_servers(
    tables: object, variables: Mapping[str, SettingEntry], problems: list[SetupError]
) -> dict[str, ModelServer]:
    """Adds what is wrong to `problems`. A missing key is not: it matters only once the server is used."""
    if not isinstance(tables, dict):
        problems.append(SetupError("config.bad_model_server", name="model_servers", source=_SOURCE))
        return {}
    servers = {}
    for written, table in tables.items():
        name, label = values.narrow(written).lower(), f"model_servers.{written}"
        is_new = SERVER_NAME.fullmatch(name) and name not in servers
        if not (is_new and isinstance(table, dict) and "base_url" in map(str.lower, table)):
            problems.append(SetupError("config.bad_model_server", name=label, source=_SOURCE))
        elif "base_url" in (fields := _fields(table, label, problems)):
            key = variables.get(fields.get("key_variable", ""))
            servers[name] = ModelServer(**fields, key=values.narrow(key.text) if key else "")
    return servers


def _fields(table: dict[str, object], label: str, problems: list[SetupError]) -> dict[str, Any]:
    fields = {}
    for key, value in table.items():
        try:
            if (field := key.lower()) not in _PARSERS:
                raise values.BadValue("bad_server_field", choices=", ".join(_PARSERS))
            if value != "" or field == "base_url":
                fields[field] = _PARSERS[field](str(value))
        except values.BadValue as bad:
            name = f"{label}.{key}"
            problems.append(SetupError(f"config.{bad.reason}", name=name, source=_SOURCE, **bad.values))
    return fields
