"""Every setting. The manual's reference is made from these docstrings. `.env.example` lists each too."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

import platformdirs
from pydantic import ConfigDict, Field

from bot.config import values
from bot.core.errors import SetupError
from bot.core.frozen import Frozen
from bot.core.language import Language
from bot.core.model import ModelServer, parse_model_name
from bot.core.spending import DEFAULT_CAPS, Caps

PREFIX = "MOOTHALL_"
DEFAULT_GEMINI_MODEL = "gemini:gemini-3.5-flash-lite"
GEMINI_RPM = 10

_PASSWORD = re.compile(r"://[^:/]*:(.+)@|[?&]password=([^&]+)")
_web_address = values.address("http", "https")


class Read:
    """How a field is read. The first of `names` that is set wins; with none, it is `MOOTHALL_<FIELD>`."""

    def __init__(self, parse: Callable[[str], object], *names: str, secret: bool = False) -> None:
        self.parse = parse
        self.names = names
        self.secret = secret


def _unprinted() -> Any:
    """A field that `repr` leaves out: a key, or an address, which can hold a password."""
    return Field(default="", repr=False)


def _default_model(earlier: dict[str, Any]) -> str:
    return DEFAULT_GEMINI_MODEL if earlier["gemini_key"] or earlier["vertex"] else "local"


def _default_search(earlier: dict[str, Any]) -> tuple[str, ...]:
    return () if earlier["model"].startswith("local") else ("open",)


class Settings(Frozen):
    model_config = ConfigDict(arbitrary_types_allowed=True, hide_input_in_errors=True)

    discord_token: Annotated[str, Read(values.bot_token, "DISCORD_TOKEN", secret=True)] = _unprinted()
    """The bot's token."""
    discord_api_url: Annotated[str, Read(_web_address)] = _unprinted()
    """Another address for Discord's API."""
    discord_gateway_url: Annotated[str, Read(values.address("ws", "wss"))] = _unprinted()
    """Another address for its gateway."""
    servers: Annotated[tuple[str, ...], Read(values.several(values.server_id))] = ()
    """IDs of the only servers that may use the bot."""
    shard_count: Annotated[int | None, Read(values.whole(1, 4096))] = None
    """Shards in all processes together; automatic if unset."""
    shard_ids: Annotated[tuple[int, ...], Read(values.several(values.whole(0, 4095)))] = ()
    """This process's shards, counted from 0; all if unset."""

    gemini_key: Annotated[str, Read(values.word, "GEMINI_API_KEY", "GOOGLE_API_KEY", secret=True)] = (
        _unprinted()
    )
    """The Gemini key."""
    gemini_base_url: Annotated[str, Read(_web_address, "GOOGLE_GEMINI_BASE_URL")] = _unprinted()
    """Another address for Gemini."""
    vertex: Annotated[
        bool, Read(values.switch, "GOOGLE_GENAI_USE_ENTERPRISE", "GOOGLE_GENAI_USE_VERTEXAI")
    ] = False
    """Reach Gemini through Vertex AI."""
    vertex_project: Annotated[str, Read(values.word, "GOOGLE_CLOUD_PROJECT")] = ""
    """The Vertex AI project. Without one, the key is used."""
    vertex_location: Annotated[str, Read(values.word, "GOOGLE_CLOUD_LOCATION")] = ""
    """Its location; `global` if unset."""
    openai_base_url: Annotated[str, Read(_web_address, "OPENAI_BASE_URL")] = _unprinted()
    """An OpenAI-compatible server."""
    openai_key: Annotated[str, Read(values.word, "OPENAI_API_KEY", secret=True)] = _unprinted()
    """That server's key."""

    model: Annotated[str, Read(values.model_name)] = Field(default_factory=_default_model)
    """The model; if unset, `gemini:gemini-3.5-flash-lite` with a key, else `local`."""
    judge_model: Annotated[str, Read(values.model_name)] = Field(
        default_factory=lambda earlier: earlier["model"]
    )
    """The Evaluator's model, if it should differ."""
    member_models: Annotated[tuple[str, ...], Read(values.model_names)] = ()
    """Up to 24 more models that `/persona add` offers."""
    model_servers: dict[str, ModelServer] = Field(default_factory=dict)
    model_timeout: Annotated[float, Read(values.number(0.1, 86_400))] = 120
    """Seconds for one call."""
    model_slots: Annotated[int, Read(values.whole(0, 10_000))] = 0
    """Calls at once; 0 leaves it to the model."""
    context_tokens: Annotated[int, Read(values.whole(0, 100_000_000))] = 0
    """The model's window; 0 leaves it to the model."""
    reading_tokens: Annotated[int | None, Read(values.whole(100, 100_000_000))] = None
    """The most reading in a prompt; 30000 if unset, or 3000 for the embedded model."""
    prompts: Annotated[str, Read(values.one_of("lean", "full"))] = ""
    """`lean` or `full`; by the model's size if unset."""
    rpm: Annotated[int | None, Read(values.whole(0, 1_000_000))] = None
    """Requests a minute, 0 for no limit; 10 for Gemini if unset."""
    prices: Annotated[dict[str, tuple[float, ...]], Read(values.prices)] = Field(default_factory=dict)
    """Dollars per million tokens in, out and optionally cached: `NAME=1/3/0.25`."""

    search: Annotated[tuple[str, ...], Read(values.search_services)] = Field(default_factory=_default_search)
    """`none`, or any of `open`, `tavily`, `searxng` and `google`."""
    contact: Annotated[str, Read(values.email)] = _unprinted()
    """An email address, with which the `open` services allow more searches."""
    tavily_key: Annotated[str, Read(values.word, "TAVILY_API_KEY", secret=True)] = _unprinted()
    """The key for `tavily`."""
    openalex_key: Annotated[str, Read(values.word, "OPENALEX_API_KEY", secret=True)] = _unprinted()
    """Raises OpenAlex's allowance."""
    searxng_url: Annotated[str, Read(_web_address)] = _unprinted()
    """The server for `searxng`."""
    wikipedia_url: Annotated[str, Read(_web_address)] = _unprinted()
    """Another address for Wikipedia; `{language}` is filled in."""
    openalex_url: Annotated[str, Read(_web_address)] = _unprinted()
    """Another address for OpenAlex."""
    crossref_url: Annotated[str, Read(_web_address)] = _unprinted()
    """Another address for Crossref."""
    arxiv_url: Annotated[str, Read(_web_address)] = _unprinted()
    """Another address for arXiv."""
    tavily_url: Annotated[str, Read(_web_address)] = _unprinted()
    """Another address for Tavily."""
    feeds_en: Annotated[tuple[str, ...], Read(values.several(_web_address))] = Field(default=(), repr=False)
    """English news feeds, in place of the built-in ones."""
    feeds_ja: Annotated[tuple[str, ...], Read(values.several(_web_address))] = Field(default=(), repr=False)
    """Japanese news feeds."""

    mcp_config: Annotated[Path | None, Read(values.folder)] = None
    """The file of MCP servers; `mcp_config.json` if unset."""
    research_steps: Annotated[int, Read(values.whole(4, 1000))] = 40
    """Calls for each answer of a research task."""
    research_minutes: Annotated[float, Read(values.number(0.1, 1440))] = 15
    """Working time for each answer."""

    pace: Annotated[float | None, Read(values.number(0, 600))] = None
    """Seconds between statements. If unset, Discord allows the time to read each."""
    history_depth: Annotated[int, Read(values.whole(1, 1000))] = 6
    """Recent statements that an agent sees."""
    language: Annotated[Language | None, Read(values.language)] = None
    """`en` or `ja`, where nothing else decides."""
    allow_hosts: Annotated[tuple[str, ...], Read(values.several(values.host))] = ()
    """Private hosts that may be fetched, as `HOST` or `HOST:PORT`."""
    personas: Annotated[Path | None, Read(values.folder)] = None
    """A folder of your own personas and presets."""
    caps: Caps = DEFAULT_CAPS

    home: Annotated[Path, Read(values.folder)] = Field(
        default_factory=lambda: platformdirs.user_data_path("moothall", appauthor=False)
    )
    """The data folder."""
    cache: Annotated[Path, Read(values.folder)] = Field(
        default_factory=lambda: platformdirs.user_cache_path("moothall", appauthor=False)
    )
    """The folder for downloaded models."""
    database_url: Annotated[str, Read(values.database_url)] = _unprinted()
    """A PostgreSQL address; SQLite if unset."""
    idle_hours: Annotated[int, Read(values.whole(0, 72))] = 24
    """Hours until an idle debate gets its recap, at most 72; 0 for never."""
    retention_days: Annotated[int, Read(values.whole(0, 36_500))] = 90
    """Days until members' words are erased; 0 for never."""

    api_key: Annotated[str, Read(values.word, secret=True)] = _unprinted()
    """The key that `moothall serve` demands."""
    health_host: Annotated[str, Read(values.host)] = "127.0.0.1"
    """Where the health routes listen."""
    health_port: Annotated[int, Read(values.whole(0, 65_535))] = 0
    """Their port; 0 turns them off."""
    log_level: Annotated[str, Read(values.one_of(*values.LOG_LEVELS))] = "INFO"
    """`DEBUG`, `INFO`, `WARNING` or `ERROR`."""

    warnings: tuple[SetupError, ...] = Field(default=(), repr=False, exclude=True)
    """Probable mistakes that do not stop the program."""

    def rpm_for(self, model_name: str) -> int:
        """The model's limit of requests a minute; 0 is no limit."""
        if (server := self._server_of(model_name)) and server.rpm is not None:
            return server.rpm
        if self.rpm is not None:
            return self.rpm
        return GEMINI_RPM if model_name.startswith("gemini:") else 0

    def slots_for(self, model_name: str) -> int:
        """How many calls the model may take at once; 0 leaves it to the model."""
        server = self._server_of(model_name)
        return server.slots if server and server.slots is not None else self.model_slots

    def _server_of(self, model_name: str) -> ModelServer | None:
        return self.model_servers.get(parse_model_name(model_name).server)

    @property
    def secrets(self) -> tuple[str, ...]:
        """Keys, and the passwords inside addresses, both as written and decoded."""
        found = [getattr(self, field) for field, read in FIELDS.items() if read.secret]
        servers = self.model_servers.values()
        found += [server.key for server in servers]
        for value in (*dict(self).values(), *(server.base_url for server in servers)):
            if isinstance(value, str):
                for match in _PASSWORD.finditer(value):
                    password = match[1] or match[2]
                    found += [password, unquote(password)]
        return tuple(dict.fromkeys(filter(None, found)))


FIELDS = {
    field: Read(read.parse, *read.names or [PREFIX + field.upper()], secret=read.secret)
    for field, info in Settings.model_fields.items()
    for read in info.metadata
    if isinstance(read, Read)
}

CAPS_SWITCH = Read(values.switch, f"{PREFIX}CAPS")
_count_cap = values.cap(values.whole(0, 10**9), "bad_count_cap")
_cost_cap = values.cap(values.number(0, 10**9), "bad_cost_cap")
CAP_FIELDS = {
    field: Read(_cost_cap if field.endswith("_cost") else _count_cap, f"{PREFIX}CAP_{field.upper()}")
    for field in Caps.model_fields
}

MODEL_SERVER_FIELDS: dict[str, Callable[[str], object]] = {
    "base_url": _web_address,
    "key_variable": values.variable_name,
    "context_tokens": values.whole(0, 100_000_000),
    "slots": values.whole(0, 10_000),
    "rpm": values.whole(0, 1_000_000),
}
"""The keys of a `[model_servers.NAME]` table in `moothall.toml`."""

VARIABLES = tuple(
    name for read in (*FIELDS.values(), CAPS_SWITCH, *CAP_FIELDS.values()) for name in read.names
)


def toml_key(variable: str) -> str:
    return variable.removeprefix(PREFIX).lower()
