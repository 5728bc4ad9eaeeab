"""One request through pydantic-ai, ending in a `Reply` or a `ModelError` and never in the SDK's errors."""

import asyncio
import json
import logging
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import httpx2
from pydantic_ai import direct, messages
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from bot.adapters.models.remote.endpoint import Endpoint
from bot.adapters.models.remote.faults import classify, refuses_schema, refuses_tools
from bot.adapters.models.remote.functions import calls_in, history, is_malformed
from bot.adapters.models.remote.grounding import billed_searches, grounding_of
from bot.adapters.models.remote.prices import PriceList
from bot.adapters.models.remote.transport import hanging_up
from bot.adapters.models.speech import Speech
from bot.adapters.models.tokens import estimate_prompt, estimate_tokens
from bot.adapters.models.tool_words import MalformedCall, call_in_words
from bot.core.errors import Fault, ModelError
from bot.core.model import ModelRequest, Reply, Tool, Usage

_SCHEMA_IN_WORDS = "\n\nReply with JSON alone, following this JSON Schema:\n"
_FENCED = re.compile(r"```(?:json)?\s*(.*?)\s*```", re.DOTALL)

# At debug level these log whole requests, and so members' text.
for _library in ("openai", "google_genai", "httpx2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


@dataclass
class _Attempt:
    speech: Speech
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

    def observe(self, request: ModelRequest, response: messages.ModelResponse, speech: Speech) -> None:  # noqa: B027
        """Learn the model's habits from a whole response."""

    async def close(self) -> None:
        await self._http.aclose()

    async def call(self, request: ModelRequest, on_text: Callable[[str], None] | None) -> Reply:
        if request.tools and not self._takes_tools:
            return await call_in_words(request, self._label, lambda worded: self.call(worded, None))
        if request.schema is not None and not self._takes_schema:
            system = request.system + _SCHEMA_IN_WORDS + json.dumps(dict(request.schema), ensure_ascii=False)
            return _unfenced(await self.call(replace(request, system=system, schema=None), on_text))
        request = replace(request, grounded=request.grounded and self._grounds)
        attempt = _Attempt(Speech(on_text, hold=self.may_begin_in_thought(), verbatim=request.grounded))
        failure: ModelError | None
        try:
            with hanging_up():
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
            reply = self._conclude(request, response, attempt)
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
        prompt = [opening, *history(request.exchanges, self._model)]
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
            attempt.speech.add("".join(p.content for p in response.parts if isinstance(p, messages.TextPart)))
            return response
        # llama-server closes the connection after a stream without saying so, failing the next call on it.
        settings["extra_headers"] = {"Connection": "close"}
        async with direct.model_request_stream(
            self._model, prompt, model_settings=settings, model_request_parameters=parameters
        ) as attempt.stream:
            async for event in attempt.stream:
                attempt.in_listener = True
                _hear(event, attempt.speech)
                attempt.in_listener = False
            return attempt.stream.get()

    def _conclude(self, request: ModelRequest, response: messages.ModelResponse, attempt: _Attempt) -> Reply:
        usage = self._usage(request, response)
        details = response.provider_details or {}
        # The SDK fills in a finish reason that the server never gave; this is the server's own.
        reason = details.get("finish_reason") or details.get("block_reason") or ""
        if response.finish_reason == "content_filter" or reason == "LANGUAGE":
            is_named = re.fullmatch(r"[A-Za-z_]{1,30}", reason) and not reason.endswith("UNSPECIFIED")
            detail = reason if is_named else "refusal"
            raise ModelError(Fault.BLOCKED, self._label, detail=detail, usage=usage)
        calls = calls_in(response) if request.tools else ()
        if calls is None or (request.tools and is_malformed(reason)):
            raise MalformedCall(self._label, usage)
        broke_off = response.finish_reason == "error" or reason in ("OTHER", "error", "abort")
        if (attempt.stream and not reason) or (broke_off and response.text):
            raise ModelError(Fault.CUT, self._label, usage=usage)
        self.observe(request, response, attempt.speech)
        if not (text := attempt.speech.finish()) and not calls:
            raise ModelError(Fault.EMPTY, self._label, usage=usage)
        grounding = grounding_of(response) if self._grounds else None
        return Reply(text, usage, response.finish_reason == "length", grounding, calls)

    def _usage(self, request: ModelRequest, response: messages.ModelResponse) -> Usage:
        read = response.usage.input_tokens or estimate_prompt(request)
        written = response.usage.output_tokens or estimate_tokens(
            (response.thinking or "") + (response.text or "")
        )
        # genai-prices raises an error for more cached tokens than were read.
        cached = min(response.usage.cache_read_tokens, read)
        return Usage(read, written, self._prices.price(read, written, billed_searches(response), cached))


def _hear(event: messages.ModelResponseStreamEvent, speech: Speech) -> None:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=piece)):
            speech.add(piece)
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=piece)):
            speech.add(piece)
        case messages.PartStartEvent(part=messages.ThinkingPart()):
            speech.release()


def _unfenced(reply: Reply) -> Reply:
    fenced = _FENCED.fullmatch(reply.text)
    return replace(reply, text=fenced[1]) if fenced and fenced[1] else reply
