"""Interface text. The key `models.empty` is the entry `empty` in `<language>/models.toml`.

The files are here, and in each feature's `strings` folder.
"""

import tomllib
from functools import cache
from pathlib import Path

from bot.app import data_folders
from bot.core.errors import MoothallError


@cache
def catalogue(language: str) -> dict[str, str]:
    return {
        f"{file.stem}.{name}": template
        for folder in (Path(__file__).parent, *data_folders("strings"))
        for file in (folder / language).glob("*.toml")
        for name, template in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }


def say(language: str, key: str, /, **values: object) -> str:
    return catalogue(language)[key].format(**values).strip()


def explain(language: str, error: MoothallError) -> str:
    return say(language, error.key, **error.values)
