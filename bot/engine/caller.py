"""The one way to a model: every call is capped, limited, counted and, where that can help, retried."""

import logging
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol

from bot.core.causes import Cause
from bot.core.errors import Fault, ModelError, StoreError
from bot.core.language import estimate_tokens
from bot.core.model import ModelInfo, ModelRequest, Reply, Usage
from bot.core.spending import Call, Reservation, WindowFull
from bot.core.steps import Signal, Waiting
from bot.engine.limiter import Limiter, Ticket
from bot.engine.policies import Policies
from bot.engine.ports import Clock, Model
from bot.engine.store_port import Ledger

log = logging.getLogger(__name__)
_RETRY_SECONDS = {
    Fault.MINUTE_QUOTA: (20, 40, 60),
    Fault.OVERLOADED: (3, 10, 30),
    Fault.UNREACHABLE: (1, 5),
    Fault.CUT: (1,),
}
_LONGEST_RETRY_WAIT = 120
_SMALLEST_WINDOW = 1024
# Dollars: Google bills each query, and one grounded call may run several.
_GROUNDING_ESTIMATE = 4 * 0.014
# The provider may have finished, and billed, a reply that we never saw.
_MAYBE_BILLED = (Fault.TIMEOUT, Fault.CUT)


@dataclass(frozen=True, slots=True)
class Account:
    """Whose budget a call is charged to, and who hears about its waits."""

    discussion: str = ""
    server: str = ""
    signal: Callable[[Signal], None] = lambda signal: None
    members: tuple[str, ...] = ()
    """The IDs of the members whose allowance it counts towards."""


class StreamListener(Protocol):
    def feed(self, text: str) -> None: ...

    def start_over(self) -> None:
        """Discards what was fed during this call."""


class Caller:
    def __init__(
        self, model: Model, ledger: Ledger, policies: Policies, clock: Clock, per_minute: int, slots: int = 0
    ) -> None:
        self._model = model
        self._ledger = ledger
        self._policies = policies
        self._clock = clock
        self._limiter = Limiter(clock, per_minute, slots or model.info.slots)
        self._learned_window: int | None = None

    @property
    def info(self) -> ModelInfo:
        info = self._model.info
        return replace(info, context_tokens=self._learned_window) if self._learned_window else info

    @property
    def per_minute(self) -> int:
        return self._limiter.per_minute

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._model.price(input_tokens, output_tokens)

    async def prepare(self) -> ModelInfo:
        await self._model.prepare()
        return self.info

    async def call(
        self,
        account: Account,
        purpose: str,
        request: ModelRequest,
        listener: StreamListener | None = None,
        give_up_on: Container[Fault] = (),
    ) -> Reply:
        """Calls the model, retrying where that can help. Raises `ModelError`, `CapError` or `StoreError`."""
        await self._model.prepare()
        attempt = 0
        while True:
            try:
                return await self._call_once(account, purpose, request, listener)
            except ModelError as error:
                log.info("A call to %s failed: %s", self.info.name, error.fault)
                if listener:
                    listener.start_over()
                if error.fault is Fault.TOO_LONG and error.context_tokens:
                    self._learned_window = max(error.context_tokens, _SMALLEST_WINDOW)
                waits = _RETRY_SECONDS.get(error.fault, ()) if error.fault not in give_up_on else ()
                if attempt >= len(waits):
                    raise
                await self._wait_to_retry(account, error, waits[attempt])
                attempt += 1

    async def _wait_to_retry(self, account: Account, error: ModelError, usual: float) -> None:
        seconds = min(error.retry_after or usual, _LONGEST_RETRY_WAIT)
        if error.fault is Fault.MINUTE_QUOTA:
            self._limiter.hold_back(seconds)
        account.signal(Waiting(Cause(key=f"waits.{error.fault}"), seconds))
        await self._clock.sleep(seconds)

    async def _call_once(
        self, account: Account, purpose: str, request: ModelRequest, listener: StreamListener | None
    ) -> Reply:
        input_tokens = estimate_tokens(request.system) + estimate_tokens(request.user + request.tool_text)
        cost = self._model.price(input_tokens, request.max_tokens)
        if cost is not None and request.grounded:
            cost += _GROUNDING_ESTIMATE
        estimate = Usage(input_tokens, request.max_tokens, cost)

        async def reserve() -> Reservation | WindowFull:
            caps = await self._policies.caps(account.server)
            call = Call(
                account.discussion,
                account.server,
                self.info.name,
                purpose,
                self._clock.now(),
                estimate,
                account.members,
            )
            return await self._ledger.reserve(call, caps, self.per_minute)

        def on_reading(share: float, seconds: float) -> None:
            account.signal(Waiting(Cause(key="waits.reading", values={"percent": int(share * 100)}), seconds))

        ticket = Ticket(account.discussion, account.server, account.signal)
        try:
            async with self._limiter.admitted(ticket, reserve) as reservation:
                reply = await self._model.complete(request, listener.feed if listener else None, on_reading)
        except ModelError as error:
            if error.usage or error.fault not in _MAYBE_BILLED:
                await self._settle(reservation, error.usage or Usage(cost=0.0))
            raise
        await self._settle(reservation, reply.usage)
        return reply

    async def _settle(self, reservation: Reservation, usage: Usage) -> None:
        try:
            await self._ledger.settle(reservation, usage)
        except StoreError:
            # The reply is paid for, so it must not be lost with the database.
            log.warning("Could not record a call's usage; its estimate stands")


class Models:
    """Keeps one `Caller` for each model."""

    def __init__(
        self,
        open_caller: Callable[[str], Caller],
        default: str,
        judge: str,
        identify: Callable[[str], Hashable] = str,
        for_members: Sequence[str] = (),
    ) -> None:
        """Opens callers on demand. `identify` gives equal values for the names of one model."""
        self._open_caller = open_caller
        self._default = default
        self._judge = judge
        self._identify = cache(identify)
        self._for_members = for_members
        self._callers: dict[Hashable, Caller] = {}

    def caller(self, name: str = "") -> Caller:
        """The named or default model's caller. Raises `SetupError` if a setting that it needs is missing."""
        name = name or self._default
        if (model := self._identify(name)) not in self._callers:
            self._callers[model] = self._open_caller(name)
        return self._callers[model]

    def offered(self) -> dict[str, str]:
        """The models that members may choose, with the label that they see. The first, "", is the default."""
        default = self.caller()
        others = (name for name in self._for_members if self.caller(name) is not default)
        return {name: self.caller(name).info.name for name in ("", *others)}

    def judge(self, name: str = "") -> Caller:
        return self.caller(name or self._judge)
