"""How a language model is named, what is asked of it and what comes back, in no vendor's terms."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

READING_TOKENS = 30_000

OnReading = Callable[[float, float], None]
"""A callback given the share of a long prompt that a slow model has read, and the seconds that are left."""
SERVER_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,31}")
_PROVIDERS = ("gemini", "openai", "local")
_LONGEST = 300

VERTEX_AI = "Google Vertex AI"
"""The recipient of Gemini calls that has no free tier, and so does not train on them."""


@dataclass(frozen=True, slots=True)
class ModelInfo:
    name: str
    """The model's name as in `MOOTHALL_MODEL`, but safe to show to members: without a GGUF file's folder."""
    recipient: str
    """Who receives the prompts ("Google Gemini", a host name); empty when they stay on this machine."""
    context_tokens: int
    small: bool = False
    """Whether it is a demonstration model, which needs short prompts and a `Guide`."""
    lean: bool = False
    """Whether it has about 3 to 12B parameters: it speaks in its own words, but from short prompts."""
    reading_tokens: int = READING_TOKENS
    """The most of the sources' text that one prompt may hold."""
    slow: bool = False
    """It runs on this machine's processor, where every word of a prompt is waited for."""
    english_only: bool = False
    weak_in_japanese: bool = False
    slots: int = 0
    """Calls that it can serve at once; 0 for no limit."""
    grounds: bool = False
    """Whether it takes `ModelRequest.grounded`."""
    window_assumed: bool = False
    """Whether `context_tokens` is a cautious guess, which the operator should replace."""

    def is_guided_in(self, language: str) -> bool:
        """Whether it gets the prompts for small models, which are in English only."""
        return self.small and language == "en"


@dataclass(frozen=True, slots=True)
class Guide:
    """Decoding constraints. Only the embedded model can follow them; other adapters pass them over."""

    prefill: str = ""
    """The reply's opening words. They are part of the reply's text, and of what is streamed."""
    sentences: int = 0
    """Stop after at most this many plain sentences; 0 for free text. They have no colons or line breaks,
    and no numerals but the system prompt's."""
    choices: tuple[str, ...] = ()
    """The allowed replies. The reply is exactly one of these: the likeliest."""
    question: bool = False
    """Whether the `sentences` end in question marks."""
    free: bool = False
    """Whether the `sentences` may hold numerals, quotations and any script, but no label, tag or markup."""
    task_start: int = 0
    """Where the task begins in the user message. What is before it is sent as an earlier turn."""


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]
    """The arguments' JSON Schema, which an adapter fits to its provider."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any]
    id: str = ""
    signature: str = ""
    """The thinking that led to the call, in the adapter's own form. It must go back with the call."""


ToolExchange = tuple[tuple[ToolCall, str], ...]
"""The calls of one reply, each with its result."""


@dataclass(frozen=True, slots=True)
class ModelRequest:
    system: str
    user: str
    max_tokens: int
    """The limit for the visible reply. An adapter adds room for a model's own thinking."""
    temperature: float | None = None
    schema: Mapping[str, Any] | None = None
    """Ask for JSON of this JSON Schema. The caller still validates what comes back."""
    guide: Guide | None = None
    grounded: bool = False
    """Let the model use Google Search."""
    tools: tuple[Tool, ...] = ()
    exchanges: tuple[ToolExchange, ...] = ()
    """The tool calls and results that have followed the user message."""

    @property
    def tool_text(self) -> str:
        """The tools, calls and results as one text, for counting tokens."""
        tools = (f"{t.name} {t.description} {json.dumps(dict(t.parameters))}" for t in self.tools)
        calls = (
            f"{call.name} {json.dumps(dict(call.arguments), ensure_ascii=False)} {result}"
            for exchange in self.exchanges
            for call, result in exchange
        )
        return "\n".join((*tools, *calls))


@dataclass(frozen=True, slots=True)
class Grounding:
    links: tuple[tuple[str, str], ...]
    """Each source's title and address. Google's terms forbid fetching or indexing them."""
    queries: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    """The tokens written, thinking included, as it is billed."""
    cost: float | None = None
    """The cost in US dollars; None when the model has no known price."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """The model's words, without its own thinking. It is blank only if there are `calls`."""
    usage: Usage
    truncated: bool = False
    """Whether the model ran into `max_tokens`, so that the last sentence may be unfinished."""
    grounding: Grounding | None = None
    """Google Search's sources and queries; None unless the model really searched."""
    calls: tuple[ToolCall, ...] = ()
    """The tool calls that it asks for, unchecked: a model can name a tool that it was not given."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelServer:
    """An OpenAI-compatible server's address, key and limits. A limit of None follows the general setting."""

    base_url: str = field(repr=False)
    key_variable: str = ""
    key: str = field(default="", repr=False)
    context_tokens: int | None = None
    slots: int | None = None
    rpm: int | None = None


@dataclass(frozen=True, slots=True)
class ModelName:
    provider: str
    """ "gemini", "openai" or "local"; empty for a bare name such as `llama3:8b`, which means "openai"."""
    model: str
    server: str = ""
    """One of the operator's named servers; empty for the one at `OPENAI_BASE_URL`."""

    def __str__(self) -> str:
        prefix = f"openai@{self.server}" if self.server else self.provider
        return ":".join(filter(None, (prefix, self.model)))


def parse_model_name(text: str) -> ModelName:
    """Parses a model's name. Raises `ValueError`, also for an address: names are stored and shown."""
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
