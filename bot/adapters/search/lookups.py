"""All the process's lookups at one service: cached, shared while in flight, and paced."""

import asyncio
import logging
from dataclasses import dataclass

import aiohttp

from bot.adapters.search.client import send
from bot.adapters.search.findings import SearchResult
from bot.adapters.search.pacing import LoopClock, NoTurn, Pacer
from bot.adapters.search.service import ASKED_FOR, HttpCall, SearchError, SearchService, Throttled
from bot.core.events import Cause
from bot.core.language import Language
from bot.engine.ports import Clock

CACHE_ENTRIES = 128
CACHE_SECONDS = 3600
# Shares of the search's time. A call must start early enough to have a chance, and is blamed for being
# slow only if it had nearly all the time.
_LATEST_START = 0.7
_PROMPT_START = 0.2

_log = logging.getLogger(__name__)
_Key = tuple[str, Language]


@dataclass(frozen=True, slots=True)
class LookupResult:
    findings: tuple[SearchResult, ...] = ()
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

    async def look_up(self, words: list[str], language: Language) -> LookupResult:
        now = self._clock.now()
        self._cache = {key: entry for key, entry in self._cache.items() if entry[0] > now}
        key = (" ".join(words).casefold(), language)
        if key in self._cache:
            return self._cache[key][1]
        if key not in self._in_flight:
            if (call := self.service.call(words, language)) is None:
                return LookupResult()
            self._in_flight[key] = asyncio.create_task(self._settle(key, call))
        # Stopping one debate must not cancel a lookup that another is waiting for.
        return await asyncio.shield(self._in_flight[key])

    async def close(self) -> None:
        tasks = list(self._in_flight.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _settle(self, key: _Key, call: HttpCall) -> LookupResult:
        try:
            outcome = LookupResult(tuple(await self._ask(call)))
        except NoTurn:
            return LookupResult()
        except SearchError as error:
            _log.info("Search at %s failed: %s", self.service.name, error.key)
            about = {"service": self.service.name, "setting": self.service.address_setting}
            return LookupResult(failure=Cause(key=error.key, values=error.values | about))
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
                    findings = await self._read(await send(self._session, self.service, call))
                except Throttled as throttled:
                    self._pacer.rest(throttled.seconds)
                    raise
        except TimeoutError:
            raise (SearchError("too_slow") if is_prompt else NoTurn()) from None
        self._pacer.succeeded()
        return findings[:ASKED_FOR]

    async def _read(self, body: bytes) -> list[SearchResult]:
        try:
            return await asyncio.to_thread(self.service.read, body)
        except (ValueError, SyntaxError, RecursionError):
            # The parsers' errors quote the reply, and so the query.
            raise SearchError("unreadable") from None
