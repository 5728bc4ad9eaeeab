"""What a call is like with any provider. It ends in a `Reply` or a `ModelError`, never a library's error."""

import asyncio
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from bot.adapters.models.prompted_tools import MalformedCall, call_by_prompt
from bot.adapters.models.reasoning import ReasoningFilter
from bot.adapters.models.remote.endpoint import Endpoint
from bot.adapters.models.remote.faults import EndlessReply, Option, Refusal, classify, with_message
from bot.adapters.models.remote.prices import PriceList
from bot.adapters.models.remote.transport import Transport
from bot.adapters.models.tokens import typical_prompt_tokens, typical_tokens
from bot.core.errors import Fault, ModelError
from bot.core.model import Grounding, ModelRequest, Reply, ToolCall, Usage
from bot.core.replies import json_object

MOST_CHARACTERS = 200_000
_SCHEMA_PROMPT = "\n\nReply with JSON alone, following this JSON Schema:\n"

Ending = Literal["stop", "length", "blocked", "malformed_call", "error"]


@dataclass
class Received:
    """What has arrived of one reply, in no provider's terms."""

    answer: ReasoningFilter
    content: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    """What the server itself marked as reasoning."""
    characters: int = 0
    ending: Ending | None = None
    reason: str = ""
    """The server's own word for the ending."""
    calls: list[ToolCall] = field(default_factory=list)
    grounding: Grounding | None = None
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    in_listener: bool = False
    """Still true after an exception from the caller's `on_text`, which is no fault of the model."""

    def add_content(self, piece: str) -> None:
        piece = self._counted(piece)
        self.content.append(piece)
        self.in_listener = True
        self.answer.add(piece)
        self.in_listener = False

    def add_reasoning(self, piece: str) -> None:
        self.reasoning.append(self._counted(piece))
        self.answer.release()

    @property
    def has_thought(self) -> bool:
        unseen = self.reasoning_tokens or (self.ending == "length" and not self.characters)
        return bool(self.reasoning or self.answer.has_thought or unseen)

    def _counted(self, piece: str) -> str:
        self.characters += len(piece)
        if self.characters > MOST_CHARACTERS:
            raise EndlessReply
        # JSON can hold half of a surrogate pair, which no database takes.
        return piece.encode(errors="replace").decode()


class RemoteClient(ABC):
    can_stop_thinking = False

    def __init__(self, endpoint: Endpoint, timeout: float, prices: PriceList) -> None:
        self._endpoint = endpoint
        self._label = endpoint.label
        self._timeout = timeout
        self._prices = prices
        self._transport = Transport(endpoint)
        self._refused: frozenset[Option] = frozenset()
        self._thinking_off = False
        self._may_ignore_schema = False

    @abstractmethod
    def compose(self, request: ModelRequest, without: frozenset[Option], streamed: bool) -> dict[str, Any]:
        """The request in the provider's form."""

    @abstractmethod
    async def send(self, body: dict[str, Any], received: Received, streamed: bool) -> None: ...

    async def window(self) -> int | None:
        """The context window, if the server tells it."""
        return None

    def may_begin_in_thought(self) -> bool:
        return False

    def observe(self, request: ModelRequest, received: Received) -> None:  # noqa: B027
        """Learns the model's habits from a whole reply."""

    def is_all_thought(self, request: ModelRequest, received: Received) -> bool:
        return received.ending == "length" and received.has_thought and not received.answer.speech

    def classify(self, error: Exception, request: ModelRequest, *, mid_reply: bool) -> ModelError:
        return classify(error, self._label, mid_reply=mid_reply)

    async def close(self) -> None:
        await self._transport.close()

    async def call(
        self,
        request: ModelRequest,
        on_text: Callable[[str], None] | None,
        without: frozenset[Option] = frozenset(),
    ) -> Reply:
        """Sends the request, and sends it again without each option that the server refuses."""
        without |= self._refused
        if request.tools and Option.TOOLS in without:
            return await call_by_prompt(request, self._label, lambda worded: self.call(worded, None, without))
        request = replace(request, grounded=request.grounded and self._endpoint.grounds)
        streamed = on_text is not None and not request.tools
        answer = ReasoningFilter(on_text, hold=self.may_begin_in_thought(), verbatim=request.grounded)
        received, body = Received(answer), self._body(request, without, streamed)
        may_ask_again = self.can_stop_thinking and not self._thinking_off
        outcome: ModelError | Option | None = None
        try:
            async with asyncio.timeout(self._timeout):
                await self.send(body, received, streamed)
        except TimeoutError:
            outcome = ModelError(Fault.TIMEOUT, self._label, detail=f"{self._timeout:g} s")
        except Exception as error:
            if received.in_listener:
                raise
            if isinstance(error, Refusal) and not received.characters:
                outcome = self._refused_option(error, request, without, streamed)
            outcome = outcome or self.classify(error, request, mid_reply=bool(received.characters))

        # Out here a library's error, which may quote the server, is not chained to what follows.
        if isinstance(outcome, Option):
            return await self.call(request, on_text, without | {outcome})
        if outcome:
            outcome.usage = self._usage(request, received) if received.characters else None
            raise outcome
        # Only now: an error that quoted a prompt about temperature was no refusal of that option.
        self._refused |= without
        usage = self._usage(request, received)
        self._check_ending(request, received, usage)
        if not self.is_all_thought(request, received):
            return self._reply(request, received, usage)
        self.observe(request, received)
        self._thinking_off = True
        if not may_ask_again:
            raise with_message(ModelError(Fault.EMPTY, self._label, usage=usage), "only_thought")
        try:
            reply = await self.call(request, on_text, without)
        except ModelError as error:
            error.usage = _sum(usage, error.usage) if error.usage else usage
            raise
        return replace(reply, usage=_sum(usage, reply.usage))

    def _body(self, request: ModelRequest, without: frozenset[Option], streamed: bool) -> dict[str, Any]:
        if request.schema is not None and (Option.SCHEMA in without or self._may_ignore_schema):
            schema = json.dumps(dict(request.schema), ensure_ascii=False)
            request = replace(request, system=request.system + _SCHEMA_PROMPT + schema)
        if Option.SCHEMA in without:
            request = replace(request, schema=None)
        if Option.SYSTEM_ROLE in without and request.system:
            request = replace(request, system="", user=f"{request.system}\n\n{request.user}")
        if Option.TEMPERATURE in without:
            request = replace(request, temperature=None)
        if Option.TOOLS in without:
            request = replace(request, tools=())
        return self.compose(request, without, streamed)

    def _refused_option(
        self, refusal: Refusal, request: ModelRequest, without: frozenset[Option], streamed: bool
    ) -> Option | None:
        """The first option that the refusal names and the request really has."""
        sent = self._body(request, without, streamed)
        return next(
            (each for each in refusal.options() if self._body(request, without | {each}, streamed) != sent),
            None,
        )

    def _check_ending(self, request: ModelRequest, received: Received, usage: Usage) -> None:
        if received.ending == "blocked":
            is_named = re.fullmatch(r"[A-Za-z_]{1,30}(?<!UNSPECIFIED)", received.reason)
            detail = received.reason if is_named else "refusal"
            raise ModelError(Fault.BLOCKED, self._label, detail=detail, usage=usage)
        if received.ending == "malformed_call" and request.tools:
            raise MalformedCall(self._label, usage)
        if received.ending is None or (received.ending == "error" and received.content):
            raise ModelError(Fault.CUT, self._label, usage=usage)

    def _reply(self, request: ModelRequest, received: Received, usage: Usage) -> Reply:
        text = received.answer.finish()
        self.observe(request, received)
        if request.schema is not None:
            text = _unfenced(text) or _json_in_reasoning(received)
            if text and received.ending == "stop":
                self._may_ignore_schema |= not json_object(text).keys() >= {
                    *request.schema.get("required", ())
                }
        calls = tuple(received.calls) if request.tools else ()
        if not text and not calls:
            raise ModelError(Fault.EMPTY, self._label, usage=usage)
        return Reply(text, usage, received.ending == "length", received.grounding, calls)

    def _usage(self, request: ModelRequest, received: Received) -> Usage:
        read = received.input_tokens or typical_prompt_tokens(request)
        written = received.output_tokens or typical_tokens("".join(received.reasoning + received.content))
        # genai-prices raises an error for more cached tokens than were read.
        cached = min(received.cached_tokens, read)
        searches = max(len(received.grounding.queries), 1) if received.grounding else 0
        return Usage(read, written, self._prices.price(read, written, searches, cached))


def token_count(reported: object) -> int:
    return reported if isinstance(reported, int) and 0 < reported < 10**8 else 0


def _unfenced(text: str) -> str:
    if text.startswith("```") and text.endswith("```"):
        return text[3:-3].removeprefix("json").strip()
    return text


def _json_in_reasoning(received: Received) -> str:
    """The JSON of a server that applies the schema from the first token, and takes it all for reasoning."""
    text = _unfenced("".join(received.reasoning).strip())
    return text if text.startswith("{") and text.endswith("}") and json_object(text) else ""


def _sum(first: Usage, second: Usage) -> Usage:
    cost = None if first.cost is None or second.cost is None else first.cost + second.cost
    return Usage(first.input_tokens + second.input_tokens, first.output_tokens + second.output_tokens, cost)
