"""The operator's MCP servers, started for one task at a time and only when needed."""

import asyncio
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from bot.core.cast import Persona
from bot.core.errors import MoothallError
from bot.core.language import Language
from bot.core.model import Tool
from bot.engine.tasks import Tasks
from bot.features.research.events import Worker, reword_data
from bot.features.research.mcp.config import (
    DEFAULT_PATH,
    TASK_DIR,
    Config,
    McpServerConfig,
    read_config,
    read_team,
)
from bot.features.research.own_tools import Offer
from bot.features.research.task_files import TaskFolder

if TYPE_CHECKING:
    from bot.features.research.mcp.connection import Connection


_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1000


@dataclass(slots=True)
class _TaskConnections:
    """One task's connections, and the timer that closes them once they are idle."""

    connections: dict[str, "Connection"] = field(default_factory=dict)
    expiry: asyncio.TimerHandle | None = None


class McpServers:
    """Each task has connections of its own. A failure is a `MoothallError`."""

    idle_seconds = 900.0

    def __init__(self, path: Path | None, home: Path, personas: Path | None) -> None:
        self._path, self._home, self._personas = path, home, personas
        self._base = (path or DEFAULT_PATH).absolute().parent
        self._open: dict[str, _TaskConnections] = {}
        self._releases: dict[asyncio.Task[None], str] = {}
        self._tasks = Tasks()

    async def config(self) -> Config:
        """Reads the file afresh, so that a tool that the operator takes away is gone at once."""
        return await asyncio.to_thread(read_config, self._path)

    async def team(
        self, language: Language, servers: Literal["none", "for_members", "all"]
    ) -> tuple[Persona, tuple[Worker, ...]]:
        try:
            config = await self.config()
        except MoothallError:
            if servers != "none":
                raise
            config = Config()  # It could add nothing but workers on our own tools.
        usable = [
            name
            for name, server in config.servers.items()
            if not server.disabled and (servers == "all" or (servers == "for_members" and server.discord))
        ]
        return await asyncio.to_thread(read_team, config, usable, self._personas, language)

    async def offers(self, task: str, server: str) -> list[Offer]:
        config, connection = await self._connect(task, server)
        return [
            Offer(
                Tool(
                    _name(server, tool.name),
                    (tool.description or "")[:_LONGEST_DESCRIPTION],
                    tool.input_schema,
                ),
                config.trust(tool.name),
                server,
                tool.name,
                for_members=tool.name in config.discord,
            )
            for tool in connection.tools
            if config.tools is None or tool.name in config.tools
        ]

    async def call(self, task: str, offer: Offer, arguments: Mapping[str, Any]) -> tuple[bool, str]:
        """Calls a tool, and returns whether it succeeded and what it said."""
        config, connection = await self._connect(task, offer.server)
        # Models and members know the folder by its placeholder, and never where it is.
        folder = str(TaskFolder(self._home, task).path)
        filled = reword_data(
            dict(arguments), lambda t: t.replace(TASK_DIR, folder) if t.startswith(TASK_DIR) else t
        )
        succeeded, text = await connection.call(offer.name, filled)
        text = text.replace(folder, TASK_DIR).replace(str(self._scratch(task, offer.server)), ".")
        return succeeded, config.without_secrets(text)

    def why_not_started(self, task: str, server: str, config: McpServerConfig) -> str:
        connection = self._open.get(task, _TaskConnections()).connections.get(server)
        return config.without_secrets(connection.start_error) if connection else ""

    async def release(self, task: str) -> None:
        self._begin_release(task)
        await self._released(task)

    async def aclose(self) -> None:
        await asyncio.gather(*map(self.release, {*self._open, *self._releases.values()}))

    async def _connect(self, task: str, name: str) -> tuple[McpServerConfig, "Connection"]:
        config = (await self.config()).servers.get(name)
        if config is None or config.disabled:
            raise MoothallError("toolbox.removed", server=name)
        await asyncio.to_thread(import_module, f"{__name__}.connection")
        from bot.features.research.mcp.connection import Connection

        await self._released(task)
        held = self._open.setdefault(task, _TaskConnections())
        if held.expiry:
            held.expiry.cancel()
        idle = self.idle_seconds + config.seconds
        held.expiry = asyncio.get_running_loop().call_later(idle, self._begin_release, task)
        if name not in held.connections or held.connections[name].is_over:
            files, scratch = TaskFolder(self._home, task).path, self._scratch(task, name)
            held.connections[name] = Connection(name, config, self._base, files, scratch)
        await held.connections[name].ready()
        return config, held.connections[name]

    def _scratch(self, task: str, server: str) -> Path:
        return TaskFolder(self._home, task).scratch / _name(server, "")

    def _begin_release(self, task: str) -> None:
        """Closes a task's servers in the background, so that a caller's cancellation leaves none running."""
        # With none open, a killed process may still have left a browser's snapshots behind.
        releasing = self._tasks.start(self._clear(task, self._open.pop(task, _TaskConnections())))
        self._releases[releasing] = task
        releasing.add_done_callback(self._releases.pop)

    async def _released(self, task: str) -> None:
        if releasing := [each for each, whose in self._releases.items() if whose == task]:
            await asyncio.wait(releasing)

    async def _clear(self, task: str, held: _TaskConnections) -> None:
        if held.expiry:
            held.expiry.cancel()
        await asyncio.gather(*(connection.close() for connection in held.connections.values()))
        await asyncio.to_thread(shutil.rmtree, TaskFolder(self._home, task).scratch, ignore_errors=True)


def _name(server: str, tool: str) -> str:
    """Makes a unique name for a server's tool, in the form that every provider accepts."""
    whole = f"{server}__{tool}"
    if re.fullmatch(rf"[A-Za-z][A-Za-z0-9_-]{{,{_LONGEST_NAME - 1}}}", whole) and "__" not in server:
        return whole
    plain = re.sub("[^A-Za-z0-9_-]", "_", whole)[-(_LONGEST_NAME - 8) :]
    return f"t{sha256(repr((server, tool)).encode()).hexdigest()[:6]}_{plain}"
