"""An OpenAI-compatible server that the operator has given a name."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelServer:
    """A limit that is None follows the general setting."""

    base_url: str = field(repr=False)
    key_variable: str = ""
    key: str = field(default="", repr=False)
    context_tokens: int | None = None
    slots: int | None = None
    rpm: int | None = None
