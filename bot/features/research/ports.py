"""What a research task needs from the outside world."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from bot.core.cast import Persona
from bot.core.errors import MoothallError
from bot.core.language import Language
from bot.core.model import Tool
from bot.core.sources import MadeFile
from bot.features.research.events import Worker

Trust = Literal["read_only", "approved", "asks"]
Content = str | list[list[str]]
"""A text file, or a table's rows."""


@dataclass(frozen=True, slots=True)
class Offer:
    tool: Tool
    """Under a name that is unique among all servers, and that models accept."""
    trust: Trust
    server: str = ""
    """Empty for one of our own."""
    name: str = ""
    """As its server knows it."""
    for_members: bool = True


class ToolServers(Protocol):
    """MCP servers. Each task has connections of its own. A failure is a `MoothallError`."""

    async def team(
        self, language: Language, servers: Literal["none", "for_members", "all"]
    ) -> tuple[Persona, tuple[Worker, ...]]:
        """The supervisor and the workers, read afresh."""

    async def offers(self, task: str, server: str) -> list[Offer]:
        """Starts the server if need be."""

    async def call(self, task: str, offer: Offer, arguments: Mapping[str, Any]) -> tuple[bool, str]:
        """Whether it succeeded, and what it said."""

    async def release(self, task: str) -> None:
        """Ends the task's servers."""


class Folders(Protocol):
    """A folder for each task. A name that leads out of it, like any failure, raises `MoothallError`."""

    def location(self, task: str) -> str: ...

    def check_size(self, size: int) -> None: ...

    async def names(self, task: str) -> list[str]: ...

    async def read(self, task: str, name: str) -> bytes: ...

    async def outgoing(self, task: str, name: str) -> bytes:
        """For people: a table is safe to open, even if a worker has changed it since it was handed over."""

    async def write(self, task: str, name: str, content: Content | bytes) -> str:
        """Returns the name in its plain form."""

    async def add(self, task: str, name: str, content: bytes) -> MadeFile:
        """A member's file, under a safe name that no other content has."""

    async def hand_over(self, task: str, known: Collection[str]) -> list[MadeFile]:
        """The files whose digests are not known, with tables made safe to open."""

    async def contents(self, task: str, without: Collection[str]) -> dict[str, Content]:
        """Of the text files, less those with these digests."""

    async def discard(self, task: str, names: Collection[str], digests: Collection[str]) -> None: ...

    async def remove(self, task: str) -> None: ...


@dataclass(frozen=True, slots=True)
class ResearchTools:
    folders: Folders
    servers: ToolServers
    explain: Callable[[str, MoothallError], str]
    """In that language. Workers are told why a tool failed in the words that people get."""
    most_steps: int
    most_seconds: float
