"""Failures injected into matching REST requests."""

import asyncio
from dataclasses import dataclass, field

from .errors import ERRORS
from .routing import ROUTES
from .waiting import DEFAULT_TIMEOUT


@dataclass(eq=False)
class Fault:
    discord: object = field(repr=False)
    route: str  # A route's name, or "*".
    status: int | None = None
    code: int | None = None  # Discord's error code; a known one implies its status.
    retry_after: float | None = None  # Implies status 429.
    is_global: bool = False
    cut: bool = False
    delay: float = 0
    hold: bool = False  # Until `release()`.
    after_storing: bool = False  # The request takes effect first, and only its reply suffers.
    skip: int = 0
    count: int | None = 1  # None for every match.
    when: object = None  # A further test on the request.
    requests: list = field(default_factory=list, repr=False)
    _released: asyncio.Event = field(default_factory=asyncio.Event, repr=False)

    def __post_init__(self):
        if self.retry_after is not None:
            self.status = 429
        elif self.code is not None and self.status is None:
            self.status = ERRORS[self.code][0]
        assert self.route == "*" or self.route in ROUTES, f"No route {self.route!r} in {sorted(ROUTES)}"
        assert self.status or self.cut or self.delay or self.hold, "The fault does nothing"

    @property
    def hits(self):
        return len(self.requests)

    async def reached(self, timeout=DEFAULT_TIMEOUT, *, hits=1):
        """Return the request that met the fault."""
        __tracebackhide__ = True
        await self.discord.changed.until(
            lambda: self.hits >= hits, timeout, lambda: f"a request to meet {self}{self.discord.diagnosis()}"
        )
        return self.requests[hits - 1]

    def release(self):
        self._released.set()

    def remove(self):
        self.count = 0
        self.release()

    def claims(self, request):
        if (
            self.count == 0
            or self.route not in ("*", request.route)
            or (self.when and not self.when(request))
        ):
            return False
        if self.skip:
            self.skip -= 1
            return False
        if self.count is not None:
            self.count -= 1
        return True

    async def stall(self, request):
        self.requests.append(request)
        self.discord.changed.notify()
        if self.hold:
            await self._released.wait()
        if self.delay:
            await asyncio.sleep(self.delay)


class Faults:
    def __init__(self, discord):
        self._discord = discord
        self._faults = []

    def add(self, route, **settings):
        """See `Fault` for the settings. A request meets only the first fault that claims it."""
        fault = Fault(self._discord, route, **settings)
        self._faults.append(fault)
        return fault

    def clear(self):
        for fault in self._faults:
            fault.remove()
        self._faults.clear()

    def claim(self, request):
        return next((fault for fault in self._faults if fault.claims(request)), None)
