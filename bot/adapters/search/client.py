"""One HTTP call to a search service. The library's errors quote the query and the key, so none gets out."""

import time
from email.utils import mktime_tz, parsedate_tz

import aiohttp

from bot.adapters.references.body import read_body
from bot.adapters.references.limits import MEGABYTE, Limits
from bot.adapters.search.service import USER_AGENT, HttpCall, SearchError, SearchService, Throttled
from bot.core.errors import FetchError

_LIMITS = Limits(max_bytes=2 * MEGABYTE)


def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"},
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        trust_env=True,
    )


async def send(session: aiohttp.ClientSession, service: SearchService, call: HttpCall) -> bytes:
    """The caller sets the deadline."""
    try:
        async with session.request(
            "GET" if call.json is None else "POST",
            call.url,
            params=call.parameters,
            headers=call.headers,
            json=call.json,
            # A redirect would take the key and the query to a host that the operator did not choose.
            allow_redirects=False,
        ) as response:
            if response.status != 200:
                raise _refusal(service, response)
            return await read_body(response, _LIMITS)
    except (FetchError, aiohttp.ClientPayloadError):
        raise SearchError("unreadable") from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError):
        raise SearchError("unreachable") from None


def _refusal(service: SearchService, response: aiohttp.ClientResponse) -> SearchError:
    status = response.status
    seconds = _retry_after(response.headers.get("Retry-After", ""))
    error = service.refusal(status)
    if error is None and status == 429:
        error = Throttled("rate_limited")
    elif error is None and status >= 500:
        error = (SearchError if seconds is None else Throttled)("down", status=status)
    if isinstance(error, Throttled):
        error.seconds = seconds
    return error or SearchError("refused", status=status)


def _retry_after(header: str) -> float | None:
    try:
        date = parsedate_tz(header)
        seconds = mktime_tz(date) - time.time() if date else float(header)
    except (ValueError, OverflowError):
        return None
    return seconds if seconds > 0 else None
