"""The supervisor and the workers, from persona files and the operator's configuration."""

import tomllib
from collections.abc import Collection
from pathlib import Path

from bot.adapters.presets.data_file import BUILT_IN_PATH
from bot.adapters.presets.folder import Folder, name_of
from bot.adapters.presets.persona_file import read_persona
from bot.core.cast import Persona
from bot.core.errors import SetupError
from bot.core.language import Language
from bot.core.personas import name_key
from bot.features.research.events import Worker
from bot.features.research.mcp.config import Config, WorkerConfig
from bot.features.research.own_tools import OWN_TOOLS

_PART = "research"
_SUPERVISOR, _SPARE = "supervisor", "tool-operator"


def read_team(
    config: Config, usable: Collection[str], own: Path | None, language: Language
) -> tuple[Persona, tuple[Worker, ...]]:
    """`usable` are the servers that this task may have."""
    built_in = tomllib.loads((BUILT_IN_PATH / _PART / "team.toml").read_text(encoding="utf-8"))
    posts = {name: WorkerConfig(**post) for name, post in built_in.items()} | config.workers
    taken = {server for post in posts.values() for server in post.servers}
    if spare := tuple(name for name in usable if name not in taken):
        posts.setdefault(_SPARE, WorkerConfig(servers=spare))
    workers = []
    for name, post in posts.items():
        for tool in post.tools:
            if tool not in OWN_TOOLS and tool.rpartition("/")[0] not in post.servers:
                raise SetupError("toolbox.unknown_tool", worker=name, tool=tool, own=", ".join(OWN_TOOLS))
        persona, servers = _persona(name, own, language), tuple(s for s in post.servers if s in usable)
        if servers or OWN_TOOLS.keys() & set(post.tools):
            workers.append(Worker(persona=persona, servers=servers, tools=post.tools))
    return _persona(_SUPERVISOR, own, language), tuple(workers)


def _persona(name: str, own: Path | None, language: Language) -> Persona:
    for root in filter(None, (own, BUILT_IN_PATH)):
        for path in Folder(root / _PART).persona_paths(language):
            if name_of(path) == name_key(name) != "team":
                return read_persona(path, root).persona
    raise SetupError("toolbox.no_persona", worker=name)
