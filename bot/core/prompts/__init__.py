"""What models are told, as TOML files: here, and in each feature's `prompts` folder."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from bot.app import data_folders


@cache
def prompt_file(name: str) -> dict[str, Any]:
    paths = (folder / f"{name}.toml" for folder in (Path(__file__).parent, *data_folders("prompts")))
    [path] = filter(Path.exists, paths)  # No two folders may have a file of the same name.
    return tomllib.loads(path.read_text(encoding="utf-8"))


def phrase(name: str, key: str, /, **values: object) -> str:
    table, entry = key.split(".")
    template: str = prompt_file(name)[table][entry]
    return template.format(**values).strip()


def quoted(text: str) -> str:
    """Untrusted text on one line, unable to close the tag that it is put in."""
    return " ".join(text.split()).replace("<", "‹").replace(">", "›")
