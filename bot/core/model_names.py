"""The one string that names a model: `gemini:NAME`, `openai:NAME`, `openai@SERVER:NAME` or `local[:NAME]`."""

import re
import unicodedata
from dataclasses import dataclass, field

SERVER_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,31}")
_PROVIDERS = ("gemini", "openai", "local")
_LONGEST = 300


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelServer:
    """A limit that is None follows the general setting."""

    base_url: str = field(repr=False)
    key_variable: str = ""
    key: str = field(default="", repr=False)
    context_tokens: int | None = None
    slots: int | None = None
    rpm: int | None = None


@dataclass(frozen=True, slots=True)
class ModelName:
    provider: str
    """Empty for a bare name such as `llama3:8b`, which means the same as `openai`."""
    model: str
    server: str = ""
    """One of the operator's named servers; empty for the one at `OPENAI_BASE_URL`."""

    def __str__(self) -> str:
        prefix = f"openai@{self.server}" if self.server else self.provider
        return ":".join(filter(None, (prefix, self.model)))


def parse_model_name(text: str) -> ModelName:
    """Raises `ValueError`, also for an address: a model's name is stored, and shown to members."""
    head, *tail = re.split("[:：]", text, maxsplit=1)
    provider, at, server = (part.strip() for part in _narrow(head).lower().partition("@"))
    rest = "".join(tail).strip()
    if provider not in _PROVIDERS:
        name = ModelName("", _narrow(text))
    else:
        # A file's name must keep its full-width characters.
        name = ModelName(provider, rest if provider == "local" else _narrow(rest), server)
        if at and not (provider == "openai" and SERVER_NAME.fullmatch(server)):
            raise ValueError("not a server's name")
    if name.provider != "local" and not (0 < len(name.model) <= _LONGEST and name.model.isprintable()):
        raise ValueError("not a model's name")
    if "://" in str(name):
        raise ValueError("an address")
    return name


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()
