"""Reads a response's body, refusing one that swells or drips."""

import asyncio
import zlib

import aiohttp

from bot.adapters.references.limits import Limits
from bot.core.errors import FetchError

# This much inflates to 8 MB at most, which takes a few milliseconds.
_CHUNK_BYTES = 8192


async def read_body(response: aiohttp.ClientResponse, limits: Limits) -> bytes:
    limits.check_size(response.content_length or 0)
    coding = response.headers.get("Content-Encoding", "").strip().lower()
    if coding in ("br", "zstd", "compress") or "," in coding:
        raise FetchError("references.damaged")
    inflater = _Inflater() if coding in ("gzip", "x-gzip", "deflate") else None
    loop = asyncio.get_running_loop()
    content = bytearray()
    received = renewed_at = 0
    async with asyncio.timeout(limits.stall_seconds) as deadline:
        async for chunk in response.content.iter_chunked(_CHUNK_BYTES):
            received += len(chunk)
            content += inflater.inflate(chunk) if inflater else chunk
            limits.check_size(max(received, len(content)))
            if received - renewed_at >= limits.stall_bytes:
                renewed_at = received
                deadline.reschedule(loop.time() + limits.stall_seconds)
            if inflater:
                # Buffered chunks arrive without a pause, in which other tasks could run.
                await asyncio.sleep(0)
    if inflater and received and not inflater.is_finished:
        raise FetchError("references.cut")
    return bytes(content)


class _Inflater:
    """Gzip, zlib or bare deflate: servers send all three under either name."""

    def __init__(self) -> None:
        self._stream: zlib._Decompress | None = None

    @property
    def is_finished(self) -> bool:
        return self._stream is not None and self._stream.eof

    def inflate(self, chunk: bytes) -> bytes:
        pieces = []
        while chunk:
            if self._stream is None or self._stream.eof:
                is_gzip = chunk[0] == 0x1F
                if self._stream and not is_gzip:
                    # Only gzip comes in several members; anything else after the end is padding.
                    break
                has_header = is_gzip or chunk[0] & 0x0F == zlib.DEFLATED
                self._stream = zlib.decompressobj(32 + zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
            try:
                pieces.append(self._stream.decompress(chunk))
            except zlib.error:
                raise FetchError("references.damaged") from None
            chunk = self._stream.unused_data
        return b"".join(pieces)
