"""Reads `mcp_config.json`. Errors name the place and the cause, and never a value, which may be a key."""

import json
import re
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlsplit

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from bot.core.errors import SetupError
from bot.core.frozen import Frozen
from bot.core.text_files import decode_text

DEFAULT_PATH = Path("mcp_config.json")
TASK_DIR = "{task_dir}"
_MOST_BYTES = 2**20
_STRING = r'"(?:\\.|[^"\\\n])*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/|[\u00a0\u3000\u200b\ufeff]", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_SECRET = re.compile("key|token|secret|(?<!by)pass|pwd|auth|credential|cookie", re.IGNORECASE)
_PASSWORD_IN_ADDRESS = re.compile(r"://[^/:@\s]*:([^/\s]+)@")
_SHORTEST_SECRET = 8
_HTTP = ("http", "streamablehttp")

Word = Annotated[str, BeforeValidator(lambda v: json.dumps(v) if isinstance(v, int | float) else v)]


class Server(BaseModel):
    """Other programs' fields are passed over, so that their files load unchanged."""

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

    def trust(self, tool: str) -> Literal["read_only", "approved", "asks"]:
        """By the operator's lists alone: what a server says of its own tools is only a claim."""
        return "read_only" if tool in self.read_only else "approved" if tool in self.approved else "asks"

    def without_secrets(self, text: str) -> str:
        """A server may repeat its settings in an error, which models and members get to read."""
        named = [*self.env.items(), *self.headers.items(), *parse_qsl(self.url.partition("?")[2])]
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
    servers: dict[str, Server] = Field(default_factory=dict, alias="mcpServers")
    workers: dict[str, WorkerConfig] = Field(default_factory=dict)


_FIELDS = ("command", "args", "env", "headers", "disabled", "timeoutSeconds", "tools", "readOnly", "discord")


def read_config(path: Path | None) -> Config:
    """Only a file that the operator has named must exist."""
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
            _check(server, data["mcpServers"][name], file=path.name, server=name)
    for worker, post in config.workers.items():
        if unknown := next((name for name in post.servers if name not in config.servers), None):
            raise SetupError("toolbox.unknown_server", file=path.name, worker=worker, server=unknown)
    return config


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
    """Claude Desktop's file may hold only preferences. Servers under another key are a mistake."""
    return bool(re.search(r'"(command|url)":', json.dumps(data), re.IGNORECASE))


def _check(config: Server, written: dict[str, Any], *, file: str, server: str) -> None:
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
