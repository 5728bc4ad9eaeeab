"""The `Reader` port."""

import asyncio
import importlib
from collections.abc import Collection, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from bot.adapters.references.child import ParseJob, parse_in_child
from bot.adapters.references.kinds import kind_of
from bot.adapters.references.limits import Limits
from bot.core.errors import FetchError
from bot.core.sources import Document

if TYPE_CHECKING:
    from bot.adapters.references.addresses import Resolver


class ReferenceReader:
    """Every method raises `FetchError`. Cancelling a call, or closing the reader, ends its work at once."""

    def __init__(
        self,
        allow_hosts: Collection[str] = (),
        limits: Limits | None = None,
        resolver: "Resolver | None" = None,
    ) -> None:
        self._allow_hosts = tuple(allow_hosts)
        self._limits = limits or Limits()
        self._resolver = resolver
        self._references = asyncio.Semaphore(self._limits.references)
        self._parsers = asyncio.Semaphore(self._limits.parsers)
        self._reads: set[asyncio.Task[Document]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        for read in self._reads:
            read.cancel()
        await asyncio.gather(*self._reads, return_exceptions=True)

    def check_size(self, size: int) -> None:
        self._limits.check_size(size)

    async def read_url(self, url: str) -> Document:
        return await self._own(self._fetch(url))

    async def read_bytes(self, content: bytes, name: str) -> Document:
        self._limits.check_size(len(content))
        return await self._own(self._parse(content, name))

    async def read_file(self, path: Path) -> Document:
        """For the terminal only: it reads whatever this process may read."""
        return await self.read_bytes(await asyncio.to_thread(self._load, path), path.name)

    async def _own(self, work: Coroutine[Any, Any, Document]) -> Document:
        read = asyncio.create_task(work)
        self._reads.add(read)
        read.add_done_callback(self._reads.discard)
        return await read

    async def _fetch(self, url: str) -> Document:
        # Importing aiohttp and loading its certificates is too slow for start-up and for the event loop.
        await asyncio.to_thread(importlib.import_module, "aiohttp")
        from bot.adapters.references.addresses import AddressGuard
        from bot.adapters.references.download import download

        async with self._references:
            got = await download(url, AddressGuard(self._allow_hosts, self._resolver), self._limits)
            document = await self._parse(got.content, got.name, got.media_type, got.charset)
        return replace(document, url=got.url)

    async def _parse(self, content: bytes, name: str, media_type: str = "", charset: str = "") -> Document:
        job = ParseJob(kind_of(content, name, media_type), name, charset, self._limits)
        async with self._parsers:
            return await parse_in_child(job, content)

    def _load(self, path: Path) -> bytes:
        try:
            path = path.expanduser()
            # A pipe or a device could keep the thread waiting for ever.
            if path.is_file():
                with path.open("rb") as file:
                    return file.read(self._limits.max_bytes + 1)
        except (OSError, RuntimeError):
            pass
        raise FetchError("references.no_file", path=str(path))
