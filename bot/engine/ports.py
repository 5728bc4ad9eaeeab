"""What the engine needs from the outside world."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Protocol

from bot.core.cast import Persona, Preset
from bot.core.causes import Cause
from bot.core.language import Language
from bot.core.model import ModelInfo, ModelRequest, OnReading, Reply
from bot.core.search import News, Query, Results, Work
from bot.core.sources import Document, OnProgress


class Model(Protocol):
    @property
    def info(self) -> ModelInfo:
        """The model's name and abilities, final once `prepare` has returned."""

    async def prepare(self) -> None:
        """Import, download and load what the first call needs, off the event loop. Safe to repeat."""

    async def complete(
        self,
        request: ModelRequest,
        on_text: Callable[[str], None] | None = None,
        on_reading: OnReading | None = None,
    ) -> Reply:
        """Make exactly one request, under a deadline. Raises `ModelError`; retrying is the engine's job.

        With `on_text` the reply is streamed to it, piece by piece. Cancelling ends the request at once.
        """

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """US dollars for a call of this size, or None when unknown."""

    async def close(self) -> None: ...


class Reader(Protocol):
    """Turns references into text. Every method raises `FetchError`."""

    def check_size(self, size: int) -> None:
        """Refuse, before it is downloaded, a file of this many bytes."""

    async def read_url(self, url: str, on_progress: OnProgress | None = None) -> Document: ...

    async def read_bytes(self, content: bytes, name: str, on_progress: OnProgress | None = None) -> Document:
        """Read a file's or a picture's content; `name` is its file name."""

    async def read_file(self, path: Path, on_progress: OnProgress | None = None) -> Document:
        """Read a local file. Never pass a path that a member or a model chose."""


class Search(Protocol):
    @property
    def names(self) -> tuple[str, ...]:
        """The names of the services that receive queries; empty when search is off."""

    async def search(self, query: Query, language: Language) -> Results:
        """Asks every service at once, and returns within a few seconds whatever happens. Never raises."""

    @property
    def has_papers(self) -> bool: ...

    async def papers(self, query: Query, language: Language) -> tuple[tuple[Work, ...], tuple[Cause, ...]]:
        """Searches the scholarly services alone, and returns their works and failures. Never raises."""


class Feeds(Protocol):
    def defaults(self, language: Language) -> Sequence[str]: ...

    async def check(self, url: str) -> None:
        """Checks that the address is a feed with items, or raises `FetchError`."""

    async def read(self, urls: Sequence[str]) -> News:
        """Reads the feeds' items. A dead feed does not hold up the rest. Never raises."""


class Presets(Protocol):
    async def preset(
        self,
        name: str,
        language: Language,
        server_cast: Callable[[], Awaitable[Sequence[Persona]]] | None = None,
    ) -> Preset:
        """Reads a preset afresh, so that an edited file applies to the next debate. Raises `SetupError`.

        `server_cast` is asked only by a preset with an open cast.
        """

    async def persona(self, name: str, language: Language) -> Persona: ...

    async def names(self) -> list[str]: ...

    async def avatar(self, persona: Persona) -> bytes | None: ...


class Clock:
    """Tells the time and sleeps. Tests replace it, so that a minute's wait takes no time."""

    def now(self) -> float:
        return time.time()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
