"""Fetches one address through the guard, within the limits."""

import asyncio
import socket
from dataclasses import dataclass

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from bot.adapters.references.addresses import AddressGuard, check_form, parse_url
from bot.adapters.references.body import read_body
from bot.adapters.references.kinds import refuse_media_type
from bot.adapters.references.limits import Limits
from bot.core.errors import FetchError

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Moothall; reads one page at a member's request)",
    "Accept": "text/html,application/xhtml+xml,application/pdf,text/plain;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True, slots=True)
class Download:
    content: bytes
    url: str
    name: str
    media_type: str
    charset: str


class _PinnedResolver(AbstractResolver):
    """Answers with the addresses that were checked, so that a second look-up cannot swap them."""

    def __init__(self, addresses: list[str]) -> None:
        self._addresses = addresses

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in self._addresses
        ]

    async def close(self) -> None:
        pass


async def download(address: str, guard: AddressGuard, limits: Limits) -> Download:
    # The causes are dropped because their messages hold the member's address.
    try:
        async with asyncio.timeout(limits.fetch_seconds):
            url = parse_url(address)
            for _ in range(limits.max_redirects + 1):
                result = await _request(url, guard, limits)
                if isinstance(result, Download):
                    return result
                url = result
    except TimeoutError:
        raise FetchError("references.too_slow") from None
    except aiohttp.ClientSSLError:
        raise FetchError("references.certificate") from None
    except aiohttp.ClientPayloadError:
        raise FetchError("references.cut") from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
        raise FetchError("references.unreachable") from None
    except ValueError:
        raise FetchError("references.bad_url") from None
    raise FetchError("references.redirects")


async def _request(url: URL, guard: AddressGuard, limits: Limits) -> Download | URL:
    """One hop, in a session of its own: no connection, cookie or look-up outlives it."""
    async with asyncio.timeout(limits.stall_seconds):
        addresses = await guard.addresses(url)
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(resolver=_PinnedResolver(addresses), use_dns_cache=False),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers=_HEADERS,
        timeout=aiohttp.ClientTimeout(total=None),
        auto_decompress=False,
        trust_env=False,
        # Real sites send security policies longer than the default of 8 KB.
        max_field_size=65_536,
    ) as session:
        async with asyncio.timeout(limits.stall_seconds):
            response = await session.get(url, allow_redirects=False)
        async with response:
            if response.status in _REDIRECTS and "Location" in response.headers:
                return check_form(url.join(URL(response.headers["Location"])))
            _check_status(response.status)
            refuse_media_type(response.content_type)
            content = await read_body(response, limits)
            stated = response.content_disposition
            name = (stated and stated.filename) or url.name or url.host or ""
            return Download(content, str(url), name, response.content_type, response.charset or "")


def _check_status(status: int) -> None:
    if status in (401, 402, 403, 451):
        raise FetchError("references.http_denied", status=status)
    if status in (404, 410):
        raise FetchError("references.http_missing", status=status)
    if not 200 <= status < 300:
        raise FetchError("references.http_error", status=status)
