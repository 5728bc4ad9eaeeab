"""The SDKs' HTTP, carried by aiohttp. httpx's own pool spends more on each call the more are open."""

import urllib.request
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import aiohttp
import httpx2

from bot.adapters.models.remote.endpoint import Endpoint, is_loopback

# The caller's deadline covers the rest.
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=15)
_opened: ContextVar[list[aiohttp.ClientResponse]] = ContextVar("opened")


class ConnectionFailure(Exception):
    """A connection failed or broke. It has its own class so that no SDK retries it."""

    def __init__(self, reason: str, *, mid_reply: bool) -> None:
        super().__init__(reason)
        self.reason = reason
        self.mid_reply = mid_reply


@contextmanager
def closing_responses() -> Iterator[None]:
    """Ends the requests made inside. google-genai leaves an abandoned stream open, and so still billed."""
    responses: list[aiohttp.ClientResponse] = []
    token = _opened.set(responses)
    try:
        yield
    finally:
        _opened.reset(token)
        for response in responses:
            response.close()


def http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    """Makes an SDK's HTTP client. It reads certificates from disk, so call it in a thread."""
    return httpx2.AsyncClient(transport=_Transport(endpoint), timeout=None, trust_env=False)


class _Transport(httpx2.AsyncBaseTransport):
    def __init__(self, endpoint: Endpoint) -> None:
        self._tls = httpx2.create_ssl_context()
        # Looked up once: aiohttp's `trust_env` would do it in a thread for every request.
        direct = is_loopback(endpoint.host) or urllib.request.proxy_bypass(endpoint.host)
        self._proxies = {} if direct else urllib.request.getproxies()
        self._session: aiohttp.ClientSession | None = None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                # Many servers drop an idle connection after five seconds.
                connector=aiohttp.TCPConnector(limit=0, ssl=self._tls, keepalive_timeout=4),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=_TIMEOUT,
                auto_decompress=False,
            )
        try:
            response = await self._session.request(
                request.method,
                str(request.url.copy_with(userinfo=b"") if request.url.userinfo else request.url),
                headers=request.headers.multi_items(),
                data=await request.aread(),
                allow_redirects=False,
                proxy=self._proxies.get(request.url.scheme),
            )
        except aiohttp.ClientError as error:
            raise ConnectionFailure(_reason(error), mid_reply=False) from None
        _opened.get([]).append(response)
        return httpx2.Response(response.status, headers=response.raw_headers, stream=_Body(response))

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await self._response.content.readany():
                yield chunk
        except aiohttp.ClientError as error:
            raise ConnectionFailure(_reason(error), mid_reply=True) from None
        finally:
            self._response.release()

    async def aclose(self) -> None:
        self._response.release()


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
