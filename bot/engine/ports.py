"""What the engine needs from the outside world."""

from collections.abc import Callable
from typing import Protocol

from bot.core.document import Document
from bot.core.model import ModelInfo, ModelRequest, Reply


class Model(Protocol):
    @property
    def info(self) -> ModelInfo:
        """Final once `prepare` has returned."""

    async def prepare(self) -> None:
        """Import, download and load what the first call needs, off the event loop. Safe to repeat."""

    async def complete(self, request: ModelRequest, on_text: Callable[[str], None] | None = None) -> Reply:
        """Make exactly one request, under a deadline. Raises `ModelError`; retrying is the engine's job.

        With `on_text` the reply is streamed to it, piece by piece. Cancelling ends the request at once.
        """

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """US dollars for a call of this size, or None when unknown."""

    async def close(self) -> None: ...


class Reader(Protocol):
    """Turns references into text. Every method raises `FetchError`."""

    async def read_url(self, url: str) -> Document: ...

    async def read_bytes(self, content: bytes, name: str) -> Document:
        """Read a file's content; `name` is its file name."""
