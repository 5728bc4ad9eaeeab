"""What models are told, as data: one TOML file per language, and one for small models."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def wording(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))


def phrase(name: str, key: str, /, **values: object) -> str:
    table, entry = key.split(".")
    template: str = wording(name)[table][entry]
    return template.format(**values).strip()


def quoted(text: str) -> str:
    """Untrusted text on one line, unable to close the tag that it is put in."""
    return " ".join(text.split()).replace("<", "‹").replace(">", "›")
