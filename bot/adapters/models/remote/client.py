"""Sends one request through pydantic-ai. It ends in a `Reply` or a `ModelError`, never an SDK's error."""

import asyncio
import json
import logging
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import httpx2
from pydantic_ai import direct, messages
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from bot.adapters.models.prompted_tools import MalformedCall, call_by_prompt
from bot.adapters.models.reasoning import ReasoningFilter
from bot.adapters.models.remote.endpoint import Endpoint
from bot.adapters.models.remote.faults import classify, refuses_schema, refuses_tools
from bot.adapters.models.remote.prices import PriceList
from bot.adapters.models.remote.transport import closing_responses
from bot.adapters.models.tokens import typical_prompt_tokens, typical_tokens
from bot.core.errors import Fault, ModelError
from bot.core.model import Grounding, ModelRequest, Reply, Tool, ToolCall, ToolExchange, Usage

_SCHEMA_PROMPT = "\n\nReply with JSON alone, following this JSON Schema:\n"
_FENCED = re.compile(r"```(?:json)?\s*(.*?)\s*```", re.DOTALL)
_MALFORMED = re.compile("MALFORMED|TOOL_CALL|SIGNATURE")
_SIGNATURE = "thought_signature"

# At debug level these log whole requests, and so members' text.
for _library in ("openai", "google_genai", "httpx2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


@dataclass
class _Attempt:
    answer: ReasoningFilter
    stream: StreamedResponse | None = None
    in_listener: bool = False
    """Still true after an exception from the caller's `on_text`, which is no fault of the model."""


class RemoteClient(ABC):
    def __init__(
        self, endpoint: Endpoint, model: Model, http: httpx2.AsyncClient, timeout: float, prices: PriceList
    ) -> None:
        self._label = endpoint.label
        self._grounds = endpoint.grounds
        self._model = model
        self._http = http
        self._timeout = timeout
        self._prices = prices
        self._takes_schema = True
        self._takes_tools = True
        # A temperature is a wish: a model that takes none is not worth a warning on the terminal.
        warnings.filterwarnings("ignore", message=r".*\btemperature\b", module="pydantic_ai")

    @abstractmethod
    def settings(self, request: ModelRequest) -> ModelSettings: ...

    def declare(self, tool: Tool) -> ToolDefinition:
        parameters = {"type": "object", "properties": {}, **tool.parameters}
        return ToolDefinition(
            name=tool.name, description=tool.description, parameters_json_schema=parameters, strict=False
        )

    def may_begin_in_thought(self) -> bool:
        return False

    def classify(self, error: Exception, request: ModelRequest, *, mid_reply: bool) -> ModelError:
        return classify(error, self._label, mid_reply=mid_reply)

    def observe(  # noqa: B027
        self, request: ModelRequest, response: messages.ModelResponse, answer: ReasoningFilter
    ) -> None:
        """Learn the model's habits from a whole response."""

    async def close(self) -> None:
        await self._http.aclose()

    async def call(self, request: ModelRequest, on_text: Callable[[str], None] | None) -> Reply:
        if request.tools and not self._takes_tools:
            return await call_by_prompt(request, self._label, lambda prompted: self.call(prompted, None))
        if request.schema is not None and not self._takes_schema:
            system = request.system + _SCHEMA_PROMPT + json.dumps(dict(request.schema), ensure_ascii=False)
            return _unfenced(await self.call(replace(request, system=system, schema=None), on_text))
        request = replace(request, grounded=request.grounded and self._grounds)
        attempt = _Attempt(
            ReasoningFilter(on_text, hold=self.may_begin_in_thought(), verbatim=request.grounded)
        )
        failure: ModelError | None
        try:
            with closing_responses():
                async with asyncio.timeout(self._timeout):
                    response = await self._send(request, attempt, streamed=on_text is not None)
        except Exception as error:
            if attempt.in_listener:
                raise
            if isinstance(error, TimeoutError):
                failure = ModelError(Fault.TIMEOUT, self._label, detail=f"{self._timeout:g} s")
            elif request.schema is not None and refuses_schema(error):
                failure, self._takes_schema = None, False
            elif request.tools and refuses_tools(error):
                failure, self._takes_tools = None, False
            else:
                failure = self.classify(error, request, mid_reply=attempt.stream is not None)
        else:
            reply = self._to_reply(request, response, attempt)
            return reply if request.schema is None else _unfenced(reply)

        # Out here the SDK's error, which quotes the server, is not chained to what follows.
        if failure is None:
            # The only repeated request: the refused one was not billed, and the refusal is remembered.
            return await self.call(request, on_text)
        if attempt.stream:
            failure.usage = self._usage(request, attempt.stream.get())
        raise failure

    async def _send(self, request: ModelRequest, attempt: _Attempt, streamed: bool) -> messages.ModelResponse:
        system = [messages.SystemPromptPart(request.system)] if request.system else []
        opening = messages.ModelRequest([*system, messages.UserPromptPart(request.user)])
        prompt = [opening, *_tool_history(request.exchanges, self._model)]
        settings = self.settings(request)
        if request.temperature is not None:
            settings["temperature"] = request.temperature
        parameters = ModelRequestParameters(function_tools=list(map(self.declare, request.tools)))
        if request.schema is not None:
            shape = OutputObjectDefinition(dict(request.schema), name="reply")
            parameters = ModelRequestParameters(output_mode="native", output_object=shape)
        if request.grounded:
            parameters = replace(parameters, native_tools=[WebSearchTool()])

        if not streamed:
            response = await direct.model_request(
                self._model, prompt, model_settings=settings, model_request_parameters=parameters
            )
            attempt.answer.add("".join(p.content for p in response.parts if isinstance(p, messages.TextPart)))
            return response
        # llama-server closes the connection after a stream without saying so, failing the next call on it.
        settings["extra_headers"] = {"Connection": "close"}
        async with direct.model_request_stream(
            self._model, prompt, model_settings=settings, model_request_parameters=parameters
        ) as attempt.stream:
            async for event in attempt.stream:
                attempt.in_listener = True
                _add_event(event, attempt.answer)
                attempt.in_listener = False
            return attempt.stream.get()

    def _to_reply(self, request: ModelRequest, response: messages.ModelResponse, attempt: _Attempt) -> Reply:
        usage = self._usage(request, response)
        details = response.provider_details or {}
        # The SDK fills in a finish reason that the server never gave; this is the server's own.
        reason = details.get("finish_reason") or details.get("block_reason") or ""
        if response.finish_reason == "content_filter" or reason == "LANGUAGE":
            is_named = re.fullmatch(r"[A-Za-z_]{1,30}", reason) and not reason.endswith("UNSPECIFIED")
            detail = reason if is_named else "refusal"
            raise ModelError(Fault.BLOCKED, self._label, detail=detail, usage=usage)
        calls = _tool_calls(response) if request.tools else ()
        if calls is None or (request.tools and _MALFORMED.search(reason)):
            raise MalformedCall(self._label, usage)
        broke_off = response.finish_reason == "error" or reason in ("OTHER", "error", "abort")
        if (attempt.stream and not reason) or (broke_off and response.text):
            raise ModelError(Fault.CUT, self._label, usage=usage)
        self.observe(request, response, attempt.answer)
        if not (text := attempt.answer.finish()) and not calls:
            raise ModelError(Fault.EMPTY, self._label, usage=usage)
        grounding = _grounding(response) if self._grounds else None
        return Reply(text, usage, response.finish_reason == "length", grounding, calls)

    def _usage(self, request: ModelRequest, response: messages.ModelResponse) -> Usage:
        read = response.usage.input_tokens or typical_prompt_tokens(request)
        written = response.usage.output_tokens or typical_tokens(
            (response.thinking or "") + (response.text or "")
        )
        # genai-prices raises an error for more cached tokens than were read.
        cached = min(response.usage.cache_read_tokens, read)
        # The SDK knows which models bill each query, and which each prompt.
        searches = int(getattr(response.usage, "web_searches", 0) or 0)
        return Usage(read, written, self._prices.price(read, written, searches, cached))


def _add_event(event: messages.ModelResponseStreamEvent, answer: ReasoningFilter) -> None:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=piece)):
            answer.add(piece)
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=piece)):
            answer.add(piece)
        case messages.PartStartEvent(part=messages.ThinkingPart()):
            answer.release()


def _unfenced(reply: Reply) -> Reply:
    fenced = _FENCED.fullmatch(reply.text)
    return replace(reply, text=fenced[1]) if fenced and fenced[1] else reply


def _tool_history(exchanges: Sequence[ToolExchange], model: Model) -> Iterator[messages.ModelMessage]:
    for exchange in exchanges:
        calls = [_call_part(call) for call, _ in exchange]
        # A signature goes back only to the provider that the response names.
        yield messages.ModelResponse(calls, provider_name=model.system, provider_url=model.base_url)
        yield messages.ModelRequest([messages.ToolReturnPart(c.name, result, c.id) for c, result in exchange])


def _tool_calls(response: messages.ModelResponse) -> tuple[ToolCall, ...] | None:
    """The response's tool calls, or None if any has arguments that are not a JSON object."""
    calls = []
    for part in response.tool_calls:
        try:
            arguments = (
                json.loads(part.args or "{}", strict=False) if isinstance(part.args, str) else part.args
            )
        except (ValueError, RecursionError):
            return None
        if not isinstance(arguments, dict | None):
            return None
        signature = (part.provider_details or {}).get(_SIGNATURE, "")
        calls.append(ToolCall(part.tool_name, arguments or {}, part.tool_call_id, signature))
    return tuple(calls)


def _call_part(call: ToolCall) -> messages.ToolCallPart:
    details = {_SIGNATURE: call.signature} if call.signature else None
    return messages.ToolCallPart(call.name, dict(call.arguments), call.id, provider_details=details)


def _grounding(response: messages.ModelResponse) -> Grounding | None:
    """What Google Search contributed to the response, or None if the model chose not to search."""
    queries: list[str] = []
    titles: dict[str, str] = {}
    for part in response.parts:
        if isinstance(part, messages.NativeToolCallPart):
            queries += [query for query in part.args_as_dict().get("queries") or () if query.strip()]
        elif isinstance(part, messages.NativeToolReturnPart):
            for title, address in _links(part.content):
                titles.setdefault(address, title)
    if not queries and not titles:
        return None
    links = tuple((title, address) for address, title in titles.items())
    return Grounding(links, tuple(dict.fromkeys(queries)))


def _links(sources: object) -> Iterator[tuple[str, str]]:
    for source in sources if isinstance(sources, list) else ():
        if (address := source.get("uri") or "").startswith(("https://", "http://")):
            yield source.get("title") or source.get("domain") or address, address
