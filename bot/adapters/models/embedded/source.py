"""Where the weights that follow `local:` come from, and where they are kept."""

import re
from dataclasses import dataclass
from pathlib import Path

from bot.core.errors import SetupError

DEFAULT_REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
SMALLER_REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
# The default model takes up to 5 GB, and the bot and the system need some too.
_DEFAULT_NEEDS_BYTES = 6e9
_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<file>\w[\w./-]*))?", re.ASCII)


@dataclass(frozen=True)
class ModelSource:
    label: str
    """The model's name for members, without any folder."""
    path: Path
    repository: str = ""
    """Empty for a file of the operator's own."""
    file: str = ""
    """The name of a GGUF file in the repository, or a part of it such as `Q4_K_M`."""


def locate(name: str, cache: Path) -> ModelSource:
    hub = _HUB_NAME.fullmatch(name or _default_repository())
    if hub and not hub["repository"].lower().endswith(".gguf"):
        stem = re.sub("[/:]", "--", hub.group()).removesuffix(".gguf")
        label = f"local:{name}" if name else "local"
        return ModelSource(label, cache.absolute() / f"{stem}.gguf", hub["repository"], hub["file"] or "")
    path = Path(name).expanduser().absolute()
    if not path.is_file():
        raise SetupError("models.no_file", path=name)
    return ModelSource(f"local:{path.name}", path)


def _default_repository() -> str:
    """Chooses a model by total memory, not free memory, so that every start chooses the same."""
    import proclimits

    container = proclimits.get_memory_budget()
    memory = container.limit if container else proclimits.get_machine_memory_bytes()
    return SMALLER_REPOSITORY if memory and memory < _DEFAULT_NEEDS_BYTES else DEFAULT_REPOSITORY


class PreparationError(Exception):
    """Why the child process has no model to serve. `reason` is an entry in `models.toml`."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.detail = detail
