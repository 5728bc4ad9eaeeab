"""Reads `mcp_config.json`: the servers, and the workers who use them. Errors never show a value."""

import json
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlsplit

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, ValidationError

from bot.adapters.presets.data_file import BUILT_IN_PATH
from bot.adapters.presets.folder import Folder, name_of
from bot.adapters.presets.persona_file import read_persona
from bot.config.sources import read_dotenv
from bot.core.cast import Persona
from bot.core.errors import SetupError
from bot.core.frozen import Frozen
from bot.core.language import Language
from bot.core.personas import name_key
from bot.core.text_files import decode_text
from bot.features.research.events import Worker
from bot.features.research.own_tools import OWN_TOOLS

DEFAULT_PATH = Path("mcp_config.json")
TASK_DIR = "{task_dir}"
_MOST_BYTES = 2**20
_STRING = r'"(?:\\.|[^"\\\n])*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/|[\u00a0\u3000\u200b\ufeff]", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_SECRET = re.compile("key|token|secret|(?<!by)pass|pwd|auth|credential|cookie", re.IGNORECASE)
_PASSWORD_IN_ADDRESS = re.compile(r"://[^/:@\s]*:([^/\s]+)@")
_SHORTEST_SECRET = 8
# As Claude Code, Cursor and VS Code write it: ${NAME}, ${NAME:-default} or ${env:NAME}.
_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}")
_HTTP = ("http", "streamablehttp")
_PERSONA_FOLDER = "research"
_SUPERVISOR, _SPARE = "supervisor", "tool-operator"

Word = Annotated[str, BeforeValidator(lambda v: json.dumps(v) if isinstance(v, int | float) else v)]


class McpServerConfig(BaseModel):
    """One MCP server's settings. Other programs' fields are ignored, so that their files load unchanged."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    command: str = ""
    args: tuple[Word, ...] = Field(default=(), repr=False)
    env: dict[str, Word] = Field(default_factory=dict, repr=False)
    cwd: str = ""
    url: str = Field(default="", repr=False, validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, Word] = Field(default_factory=dict, repr=False)
    transport: str = Field(default="", validation_alias=AliasChoices("transport", "type"))
    disabled: bool = False
    seconds: float = Field(default=60, gt=0, le=3600, alias="timeoutSeconds")
    tools: tuple[str, ...] | None = None
    read_only: tuple[str, ...] = Field(default=(), alias="readOnly")
    approved: tuple[str, ...] = Field(default=(), alias="autoApprove")
    discord: tuple[str, ...] = ()
    _variables: dict[str, str] = PrivateAttr(default_factory=dict)

    def expanded(self, variables: Mapping[str, str]) -> "McpServerConfig":
        """A copy with `${NAME}` filled in. Raises `KeyError` for a variable that is not set."""
        used = {}

        def fill(text: str, *, required: bool = True) -> str:
            def value(found: re.Match[str]) -> str:
                name, default = found.groups()
                if variables.get(name) or (name in variables and default is None):
                    used[name] = variables[name]
                    return used[name]
                if default is None and required:
                    raise KeyError(name)
                return found[0] if default is None else default

            return _VARIABLE.sub(value, text)

        filled = {
            "env": {name: fill(text) for name, text in self.env.items()},
            "headers": {name: fill(text) for name, text in self.headers.items()},
            "url": fill(self.url),
            "command": fill(self.command),
            "cwd": fill(self.cwd),
            # An argument may be a shell script, with variables of its own.
            "args": tuple(fill(text, required=False) for text in self.args),
        }
        copy = self.model_copy(update=filled)
        copy._variables = used
        return copy

    def trust(self, tool: str) -> Literal["read_only", "approved", "asks"]:
        """Looks a tool up in the operator's lists. What a server says of its own tools is only a claim."""
        return "read_only" if tool in self.read_only else "approved" if tool in self.approved else "asks"

    def without_secrets(self, text: str) -> str:
        """Hides this server's keys, which it may repeat in an error that models and members read."""
        named = [*self.env.items(), *self.headers.items(), *parse_qsl(self.url.partition("?")[2])]
        named += self._variables.items()
        named += ((flag, value) for flag, value in pairwise(self.args) if re.fullmatch(r"-[\w-]+", flag))
        named += (pair for arg in self.args for pair in re.findall(r"^([\w-]+)[=:] ?(.+)", arg))
        secrets = {value.removeprefix("Bearer ") for name, value in named if _SECRET.search(name)}
        secrets.update(_PASSWORD_IN_ADDRESS.findall(" ".join((self.url, *self.args, *self.env.values()))))
        for secret in sorted({self.url, *secrets}, key=len, reverse=True):
            text = text.replace(secret, "[…]") if len(secret) >= _SHORTEST_SECRET else text
        return text


class WorkerConfig(Frozen):
    """A worker's place in the team. Its key is its persona's file."""

    servers: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()


class Config(BaseModel):
    servers: dict[str, McpServerConfig] = Field(default_factory=dict, alias="mcpServers")
    workers: dict[str, WorkerConfig] = Field(default_factory=dict)


_FIELDS = ("command", "args", "env", "headers", "disabled", "timeoutSeconds", "tools", "readOnly", "discord")


def read_config(path: Path | None) -> Config:
    """Reads and checks the file. It may be missing, unless the operator has named it."""
    if path is None and not DEFAULT_PATH.exists():
        return Config()
    path = path or DEFAULT_PATH
    data = _parse(path)
    if not isinstance(data, dict) or ("mcpServers" not in data and _is_misplaced(data)):
        raise SetupError("toolbox.no_servers", file=path.name)
    try:
        config = Config.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        kind = {"tuple_type": "list", "dict_type": "object", "model_type": "object", "string_type": "text"}
        where = ".".join(map(str, first["loc"]))
        key = f"toolbox.needs_{kind[first['type']]}" if first["type"] in kind else "toolbox.bad_field"
        raise SetupError(key, file=path.name, where=where, cause=first["msg"]) from None
    for name, server in config.servers.items():
        if not server.disabled:
            try:
                server = config.servers[name] = server.expanded(_variables())
            except KeyError as error:
                variable = error.args[0]
                raise SetupError(
                    "toolbox.unset_variable", file=path.name, server=name, variable=variable
                ) from None
            _check(server, data["mcpServers"][name], file=path.name, server=name)
    for worker, entry in config.workers.items():
        if unknown := next((name for name in entry.servers if name not in config.servers), None):
            raise SetupError("toolbox.unknown_server", file=path.name, worker=worker, server=unknown)
    return config


def _variables() -> dict[str, str]:
    """The variables of the environment and the `.env` files, in the settings' order of precedence."""
    layers = (read_dotenv(Path(name)) for name in (".env.development", ".env"))
    written = {name: entry.text for layer in layers for name, entry in layer.entries.items()}
    return written | {name: text for name, text in os.environ.items() if text or name not in written}


def _parse(path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        names = [name for name, _ in pairs]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise SetupError("toolbox.twice", file=path.name, name=twice)
        return {name: value for name, value in pairs if value is not None}

    try:
        with path.open("rb") as file:
            text = decode_text(file.read(_MOST_BYTES))
        text = _COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
        text = _LAST_COMMA.sub(lambda found: found[1] or " ", text)
        return json.loads(text if text.strip() else "{}", object_pairs_hook=without_repeats)
    except OSError as error:
        raise SetupError("toolbox.unreadable", file=path.name, cause=error.strerror or "") from None
    except json.JSONDecodeError as error:
        raise SetupError(
            "toolbox.bad_json", file=path.name, line=error.lineno, column=error.colno, cause=error.msg
        ) from None
    except (ValueError, RecursionError):
        raise SetupError("config.not_text", file=path.name) from None


def _is_misplaced(data: dict[str, Any]) -> bool:
    """Whether servers are listed under a wrong key. Claude Desktop's file may rightly list none."""
    return bool(re.search(r'"(command|url)":', json.dumps(data), re.IGNORECASE))


def _check(config: McpServerConfig, written: dict[str, Any], *, file: str, server: str) -> None:
    # A misspelt `tools` would offer every tool.
    for field in written.keys() - {*_FIELDS, "autoApprove", "timeout"}:
        meant = get_close_matches(field.lower(), (*_FIELDS, "autoApprove"), 1, 0.75)
        if meant and abs(len(meant[0]) - len(field)) <= 2:
            raise SetupError("toolbox.misspelt", file=file, server=server, field=field, meant=meant[0])
    if bool(config.command.strip()) == bool(config.url):
        raise SetupError("toolbox.command_or_url", file=file, server=server)
    if re.sub("[-_ ]", "", config.transport.lower()) not in ("", *(_HTTP if config.url else ("stdio",))):
        raise SetupError("toolbox.bad_transport", file=file, server=server)
    if config.url and not _is_web_address(config.url):
        raise SetupError("toolbox.bad_url", file=file, server=server)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def read_team(
    config: Config, usable: Collection[str], own: Path | None, language: Language
) -> tuple[Persona, tuple[Worker, ...]]:
    """Reads the supervisor and the workers for a task that may have the `usable` servers."""
    built_in = tomllib.loads((BUILT_IN_PATH / _PERSONA_FOLDER / "team.toml").read_text(encoding="utf-8"))
    entries = {name: WorkerConfig(**entry) for name, entry in built_in.items()} | config.workers
    taken = {server for entry in entries.values() for server in entry.servers}
    if spare := tuple(name for name in usable if name not in taken):
        entries.setdefault(_SPARE, WorkerConfig(servers=spare))
    workers = []
    for name, entry in entries.items():
        for tool in entry.tools:
            if tool not in OWN_TOOLS and tool.rpartition("/")[0] not in entry.servers:
                raise SetupError("toolbox.unknown_tool", worker=name, tool=tool, own=", ".join(OWN_TOOLS))
        persona, servers = _persona(name, own, language), tuple(s for s in entry.servers if s in usable)
        if servers or OWN_TOOLS.keys() & set(entry.tools):
            workers.append(Worker(persona=persona, servers=servers, tools=entry.tools))
    return _persona(_SUPERVISOR, own, language), tuple(workers)


def _persona(name: str, own: Path | None, language: Language) -> Persona:
    for root in filter(None, (own, BUILT_IN_PATH)):
        for path in Folder(root / _PERSONA_FOLDER).persona_paths(language):
            if name_of(path) == name_key(name) != "team":
                return read_persona(path, root).persona
    raise SetupError("toolbox.no_persona", worker=name)
