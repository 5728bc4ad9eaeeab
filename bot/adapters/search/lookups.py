"""All the process's lookups at one service: cached, shared while in flight, and paced."""

import asyncio
import logging
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

import aiohttp

from bot.adapters.references.body import read_body
from bot.adapters.references.limits import MEGABYTE, Limits
from bot.adapters.search.pacing import LoopClock, NoTurn, Pacer
from bot.adapters.search.results import SearchResult
from bot.adapters.search.service import ASKED_FOR, USER_AGENT, HttpCall, SearchError, SearchService, Throttled
from bot.adapters.search.text import Words
from bot.core.causes import Cause
from bot.core.errors import FetchError
from bot.core.language import Language
from bot.engine.ports import Clock
from bot.engine.tasks import cancel_and_wait

CACHE_ENTRIES = 128
CACHE_SECONDS = 3600
# Shares of the search's time. A call must start early enough to have a chance, and is blamed for being
# slow only if it had nearly all the time.
_LATEST_START = 0.7
_PROMPT_START = 0.2

_log = logging.getLogger(__name__)
_Key = tuple[str, str, Language]
_LIMITS = Limits(max_bytes=2 * MEGABYTE)


@dataclass(frozen=True, slots=True)
class LookupResult:
    results: tuple[SearchResult, ...] = ()
    failure: Cause | None = None


class Lookups:
    def __init__(
        self,
        service: SearchService,
        session: aiohttp.ClientSession,
        seconds: float,
        clock: Clock | None = None,
    ) -> None:
        self.service = service
        self._session = session
        self._seconds = seconds
        self._clock = clock or LoopClock()
        self._pacer = Pacer(service.rate, self._clock)
        self._cache: dict[_Key, tuple[float, LookupResult]] = {}
        self._in_flight: dict[_Key, asyncio.Task[LookupResult]] = {}

    async def look_up(self, words: Words, language: Language) -> LookupResult:
        now = self._clock.now()
        self._cache = {key: entry for key, entry in self._cache.items() if entry[0] > now}
        key = (" ".join(words.every).casefold(), " ".join(words.required).casefold(), language)
        if key in self._cache:
            return self._cache[key][1]
        if key not in self._in_flight:
            self._in_flight[key] = asyncio.create_task(self._fetch(key, words, language))
        # Stopping one debate must not cancel a lookup that another is waiting for.
        return await asyncio.shield(self._in_flight[key])

    async def close(self) -> None:
        await cancel_and_wait(*self._in_flight.values())

    async def _fetch(self, key: _Key, words: Words, language: Language) -> LookupResult:
        about = {"service": self.service.name, "setting": self.service.address_setting}
        try:
            if (call := self.service.call(words, language)) is None:
                return LookupResult()
            outcome = LookupResult(tuple(await self._ask(call)))
        except NoTurn:
            return LookupResult()
        except SearchError as error:
            _log.info("Search at %s failed: %s", self.service.name, error.key)
            return LookupResult(failure=Cause(key=error.key, values=error.values | about))
        except Exception:
            # A bug in one adapter must not end a debate.
            _log.exception("Search at %s broke", self.service.name)
            return LookupResult(failure=Cause(key="search.unreadable", values={**about}))
        finally:
            del self._in_flight[key]
        self._cache[key] = (self._clock.now() + CACHE_SECONDS, outcome)
        if len(self._cache) > CACHE_ENTRIES:
            del self._cache[next(iter(self._cache))]
        return outcome

    async def _ask(self, call: HttpCall) -> list[SearchResult]:
        asked_at, is_prompt = self._clock.now(), False
        try:
            async with asyncio.timeout(self._seconds), self._pacer.turn(self._seconds * _LATEST_START):
                is_prompt = self._clock.now() - asked_at <= self._seconds * _PROMPT_START
                try:
                    results = await self._read(await _send(self._session, self.service, call))
                except Throttled as throttled:
                    self._pacer.rest(throttled.seconds)
                    raise
        except TimeoutError:
            raise (SearchError("too_slow") if is_prompt else NoTurn()) from None
        self._pacer.succeeded()
        return results[:ASKED_FOR]

    async def _read(self, body: bytes) -> list[SearchResult]:
        try:
            return await asyncio.to_thread(self.service.read, body)
        except (ValueError, SyntaxError, RecursionError):
            # The parsers' errors quote the reply, and so the query.
            raise SearchError("unreadable") from None


def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"},
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        trust_env=True,
    )


async def _send(session: aiohttp.ClientSession, service: SearchService, call: HttpCall) -> bytes:
    """Makes one HTTP call, with no deadline. aiohttp's errors quote query and key, so none gets out."""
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
