"""HTTP to a model's server, with a limit on the size of whatever comes back."""

import json
import urllib.request
from collections.abc import AsyncIterator, Mapping
from typing import Any

import aiohttp
from yarl import URL

from bot.adapters.models.remote.endpoint import Endpoint, is_loopback
from bot.adapters.models.remote.faults import ConnectionFailure, EndlessReply, Refusal

MOST_DOCUMENT_BYTES = 2 * 2**20
# Each token of a stream comes in some 250 bytes of JSON.
MOST_STREAM_BYTES = 8 * 2**20
# The caller's deadline covers the rest.
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=15)


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        """Reads certificates from disk, so make it in a thread."""
        self._tls: Any = True
        if URL(endpoint.base_url).scheme != "http":
            # It trusts what the operating system does, which Python's default does not on macOS.
            from httpx2 import create_ssl_context

            self._tls = create_ssl_context()
        # Looked up once: aiohttp's `trust_env` would do it in a thread for every request.
        direct = is_loopback(endpoint.host) or urllib.request.proxy_bypass(endpoint.host)
        self._proxies = {} if direct else urllib.request.getproxies()
        self._session: aiohttp.ClientSession | None = None

    async def request(
        self, url: URL, headers: Mapping[str, str], body: bytes | None = None
    ) -> aiohttp.ClientResponse:
        """Posts the body, or gets the address. Raises `Refusal` for any status but 200."""
        if self._session is None:
            self._session = aiohttp.ClientSession(
                # Many servers drop an idle connection after five seconds.
                connector=aiohttp.TCPConnector(limit=0, ssl=self._tls, keepalive_timeout=4),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=_TIMEOUT,
            )
        try:
            response = await self._session.request(
                "GET" if body is None else "POST",
                url,
                headers=headers,
                data=body,
                allow_redirects=False,
                proxy=self._proxies.get(url.scheme),
            )
        except aiohttp.ClientError as error:
            raise ConnectionFailure(_reason(error), mid_reply=False) from None
        if response.status != 200:
            async with response:
                raise Refusal(response.status, await _text(response), response.headers)
        return response

    async def close(self) -> None:
        if self._session:
            await self._session.close()


def connection_header(streamed: bool) -> dict[str, str]:
    # llama-server closes the connection after a stream without saying so, failing the next call on it.
    return {"Connection": "close" if streamed else "keep-alive"}


def is_stream(response: aiohttp.ClientResponse) -> bool:
    """Whether a request for a stream got one. Errors and gateways' pages come whole."""
    return response.content_type not in ("application/json", "text/html")


async def read_document(response: aiohttp.ClientResponse) -> dict[str, Any]:
    return _parse(await _text(response))


async def read_events(response: aiohttp.ClientResponse) -> AsyncIterator[dict[str, Any]]:
    """The JSON objects of a stream of server-sent events."""
    unfinished = bytearray()
    async for chunk in read_chunks(response):
        unfinished += chunk
        if b"\n" in chunk:
            *lines, unfinished = unfinished.split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and (data := line[5:].strip()):
                    if data == b"[DONE]":
                        return
                    yield _parse(data.decode(errors="replace"))


async def read_chunks(
    response: aiohttp.ClientResponse, most: int = MOST_STREAM_BYTES
) -> AsyncIterator[bytes]:
    size = line = 0
    try:
        while chunk := await response.content.read(2**16):
            size += len(chunk)
            line = len(chunk.rpartition(b"\n")[2]) if b"\n" in chunk else line + len(chunk)
            if size > most or line > MOST_DOCUMENT_BYTES:
                raise EndlessReply
            yield chunk
    except aiohttp.ClientError as error:
        raise ConnectionFailure(_reason(error), mid_reply=True) from None


async def _text(response: aiohttp.ClientResponse) -> str:
    chunks = [chunk async for chunk in read_chunks(response, MOST_DOCUMENT_BYTES)]
    return b"".join(chunks).decode(errors="replace")


def _parse(text: str) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(text)
    # A gateway that has already sent its 200 can report a failure only in the body.
    if error := document.get("error"):
        raise Refusal.within_reply(error)
    return document


def _reason(error: aiohttp.ClientError) -> str:
    match error:
        case aiohttp.ClientConnectorDNSError():
            return "unknown host"
        case aiohttp.ClientSSLError():
            return "TLS failed"
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return "proxy failed"
        case aiohttp.ClientConnectorError() | aiohttp.ConnectionTimeoutError():
            return "no connection"
        case _:
            return "connection lost"
