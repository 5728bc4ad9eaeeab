"""Interface text. The key `models.empty` is the entry `empty` in `<language>/models.toml`."""

import tomllib
from functools import cache
from importlib.resources import files

from bot.core.errors import MoothallError


@cache
def catalogue(language: str) -> dict[str, str]:
    return {
        f"{file.name.removesuffix('.toml')}.{name}": template
        for file in (files(__name__) / language).iterdir()
        for name, template in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }


def say(language: str, key: str, /, **values: object) -> str:
    return catalogue(language)[key].format(**values).strip()


def explain(language: str, error: MoothallError) -> str:
    return say(language, error.key, **error.values)
