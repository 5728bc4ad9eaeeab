"""The `Reader` port."""

import asyncio
import importlib
from collections.abc import Collection, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urljoin

from bot.adapters.references.child import ParseJob, parse_in_child
from bot.adapters.references.kinds import Kind, kind_of
from bot.adapters.references.limits import Limits
from bot.adapters.references.share_links import export_address
from bot.core.errors import FetchError
from bot.core.sources import Document, OnProgress

if TYPE_CHECKING:
    from bot.adapters.references.addresses import Resolver
    from bot.adapters.references.download import Download

_MOST_FORWARDINGS = 3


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

    async def read_url(self, url: str, on_progress: OnProgress | None = None) -> Document:
        return await self._own(self._fetch(url, on_progress))

    async def read_bytes(self, content: bytes, name: str, on_progress: OnProgress | None = None) -> Document:
        self._limits.check_size(len(content))
        return await self._own(self._parse(content, name, on_progress))

    async def read_file(self, path: Path, on_progress: OnProgress | None = None) -> Document:
        """For the terminal only: it reads whatever this process may read."""
        return await self.read_bytes(await asyncio.to_thread(self._load, path), path.name, on_progress)

    async def _own(self, work: Coroutine[Any, Any, Document]) -> Document:
        read = asyncio.create_task(work)
        self._reads.add(read)
        read.add_done_callback(self._reads.discard)
        return await read

    async def _fetch(self, url: str, on_progress: OnProgress | None) -> Document:
        async with self._references:
            for _ in range(_MOST_FORWARDINGS + 1):
                export = export_address(url)
                got = await (self._export(export) if export else self._download(url))
                try:
                    document = await self._parse(
                        got.content, got.name, on_progress, got.media_type, got.charset
                    )
                except FetchError as error:
                    if error.key != "references.moved":
                        raise
                    url = _joined(got.url, str(error.values["url"]))
                else:
                    # An export is served from an address that soon expires.
                    return replace(document, url=url.strip().strip("<>") if export else got.url)
        raise FetchError("references.redirects")

    async def _download(self, url: str) -> "Download":
        # Importing aiohttp and loading its certificates is too slow for start-up and for the event loop.
        await asyncio.to_thread(importlib.import_module, "aiohttp")
        from bot.adapters.references.addresses import AddressGuard
        from bot.adapters.references.download import download

        return await download(url, AddressGuard(self._allow_hosts, self._resolver), self._limits)

    async def _export(self, url: str) -> "Download":
        """Google answers for a file that is not public with a refusal, or with its page for signing in."""
        try:
            got = await self._download(url)
        except FetchError as error:
            if error.key not in ("references.http_denied", "references.redirects"):
                raise
        else:
            if kind_of(got.content, got.name, got.media_type) != Kind.HTML:
                return got
        raise FetchError("references.not_shared")

    async def _parse(
        self,
        content: bytes,
        name: str,
        on_progress: OnProgress | None,
        media_type: str = "",
        charset: str = "",
    ) -> Document:
        job = ParseJob(kind_of(content, name, media_type), name, charset, self._limits)
        async with self._parsers:
            return await parse_in_child(job, content, on_progress)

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


def _joined(base: str, target: str) -> str:
    try:
        return urljoin(base, target)
    except ValueError:
        raise FetchError("references.bad_url") from None
