"""The operator's settings for reaching models."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bot.core.model import ModelServer

# A model sold as 12B can have a little more.
_LEAN_BELOW_PARAMETERS = 12.5e9

Progress = Callable[[str, int, int], None]
"""Called with a stage ("download", in bytes, "convert" or "load"), how much of it is done, and its total.
Before them comes "short_of_memory", when that is why `local` is the smaller model."""


def ignore_progress(stage: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class ModelAccess:
    cache: Path
    """Where downloaded and converted GGUF files go."""
    gemini_key: str = field(default="", repr=False)
    # An address can hold a password too.
    gemini_base_url: str = field(default="", repr=False)
    vertex: bool = False
    vertex_project: str = ""
    vertex_location: str = ""
    openai_base_url: str = field(default="", repr=False)
    openai_key: str = field(default="", repr=False)
    servers: Mapping[str, ModelServer] = field(default_factory=dict)
    timeout: float = 120
    """Seconds for one call."""
    context_tokens: int = 0
    """0 leaves it to the adapter."""
    reading_tokens: int | None = None
    """None leaves it to the adapter."""
    prompts: str = ""
    """Either "lean" or "full"; empty leaves it to the model's size."""
    prices: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """US dollars per million tokens (in, out, optionally cached), by name with or without the provider."""
    on_progress: Progress = ignore_progress

    def is_lean(self, parameters: float | None) -> bool:
        if self.prompts:
            return self.prompts == "lean"
        return parameters is not None and parameters < _LEAN_BELOW_PARAMETERS
