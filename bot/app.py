"""The features that Moothall has. No other shared code names one."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

FEATURES: tuple[str, ...] = (
    "bot.features.debate",
    "bot.features.inquiry",
    "bot.features.research",
    "bot.features.schedule",
    "bot.features.course",
    "bot.features.experiment",
)


def load(feature: str, part: str, name: str) -> Any:
    """`name` from the feature's module `part`, or None. A feature in a single file has every part in it.

    Parts are imported only when they are asked for, so that `--help` loads no engine and no front end.
    """
    module = import_module(feature)
    if hasattr(module, "__path__"):
        if find_spec(f"{feature}.{part}") is None:
            return None
        module = import_module(f"{feature}.{part}")
    return getattr(module, name, None)


def load_all(part: str, name: str) -> list[Any]:
    return [found for feature in FEATURES if (found := load(feature, part, name))]


def data_folders(name: str) -> list[Path]:
    """The folders of that name, such as `strings`, that features have."""
    folders = (Path(str(import_module(feature).__file__)).with_name(name) for feature in FEATURES)
    return [folder for folder in folders if folder.is_dir()]
