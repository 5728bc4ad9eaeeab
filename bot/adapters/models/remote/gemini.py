"""Gemini, by API key or on Vertex AI, through google-genai."""

import base64
import json
import logging
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import aiohttp
import httpx2
from google.genai import Client, errors, types
from yarl import URL

from bot.adapters.models.access import ModelAccess
from bot.adapters.models.remote.client import Ending, Received, RemoteClient, token_count
from bot.adapters.models.remote.endpoint import Endpoint
from bot.adapters.models.remote.faults import Option, Refusal, with_message
from bot.adapters.models.remote.gemini_schema import fit_schema
from bot.adapters.models.remote.prices import PriceList
from bot.adapters.models.remote.transport import (
    Transport,
    connection_header,
    is_stream,
    read_chunks,
    read_document,
)
from bot.core.errors import Fault, ModelError
from bot.core.model import Grounding, ModelRequest, ToolCall

# Thinking spends the output limit, and a limit that it uses up leaves no text.
_THINKING_TOKENS = 4096
# By a word of the finish reason. Any other reason is an error.
_ENDINGS: dict[Ending, tuple[str, ...]] = {
    "stop": ("STOP",),
    "length": ("MAX_TOKENS", "CONTINUATION"),
    "blocked": ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED", "SPII", "MODEL_ARMOR"),
    "malformed_call": ("MALFORMED", "TOOL_CALL", "SIGNATURE"),
}
# Google's documented value for a call that has no signature of Gemini's.
_UNSIGNED = b"skip_thought_signature_validator"
_opened: ContextVar[list[aiohttp.ClientResponse]] = ContextVar("opened")

# At debug level these log whole requests, and so members' text.
for _library in ("google_genai", "httpx2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class GeminiClient(RemoteClient):
    def __init__(self, endpoint: Endpoint, access: ModelAccess, prices: PriceList) -> None:
        super().__init__(endpoint, access.timeout, prices)
        http = httpx2.AsyncClient(transport=_SdkTransport(self._transport), timeout=None, trust_env=False)
        options = types.HttpOptions(base_url=endpoint.base_url or None, httpx_async_client=http)
        if not access.vertex:
            # Aliases such as gemini-flash-latest exist only in this version.
            options.api_version = "v1beta"
            self._sdk = Client(vertexai=False, api_key=endpoint.key, http_options=options)
        elif access.vertex_project:
            location = access.vertex_location or "global"
            self._sdk = Client(
                vertexai=True, project=access.vertex_project, location=location, http_options=options
            )
        else:
            self._sdk = Client(vertexai=True, api_key=endpoint.key, http_options=options)
        self._models = self._sdk.aio.models
        self._vertex = access.vertex

    def compose(self, request: ModelRequest, without: frozenset[Option], streamed: bool) -> dict[str, Any]:
        config: dict[str, Any] = {
            "system_instruction": request.system or None,
            "temperature": request.temperature,
            "max_output_tokens": request.max_tokens + _THINKING_TOKENS,
            # Either would let google-genai make further billed requests on its own.
            "automatic_continuation": False,
            "automatic_function_calling": {"disable": True},
        }
        if Option.THINKING_LEVEL not in without:
            config["thinking_config"] = {"thinking_level": "LOW"}
        if request.schema is not None:
            config["response_mime_type"] = "application/json"
            config["response_json_schema"] = dict(request.schema)
        if request.grounded:
            config["tools"] = [{"google_search": {}}]
        elif request.tools:
            declared = [
                {
                    "name": t.name,
                    "description": t.description,
                    "parameters_json_schema": fit_schema(t.parameters),
                }
                for t in request.tools
            ]
            config["tools"] = [{"function_declarations": declared}]
        return {"model": self._endpoint.model, "contents": list(_contents(request)), "config": config}

    async def send(self, body: dict[str, Any], received: Received, streamed: bool) -> None:
        responses: list[aiohttp.ClientResponse] = []
        token = _opened.set(responses)
        try:
            if streamed:
                async for chunk in await self._models.generate_content_stream(**body):
                    _read(chunk, received)
            else:
                _read(await self._models.generate_content(**body), received)
                received.ending = received.ending or "stop"
        except errors.APIError as error:
            raise Refusal(error.code or 0, str(error.details)) from None
        finally:
            _opened.reset(token)
            # google-genai leaves an abandoned stream open, and so still billed.
            for response in responses:
                response.close()

    def classify(self, error: Exception, request: ModelRequest, *, mid_reply: bool) -> ModelError:
        is_refusal = request.grounded and not mid_reply
        if is_refusal and isinstance(error, Refusal) and error.is_of_grounding(vertex=self._vertex):
            return with_message(ModelError(Fault.REJECTED, self._label), "cannot_ground")
        return super().classify(error, request, mid_reply=mid_reply)


def _contents(request: ModelRequest) -> Iterator[types.Content]:
    yield types.Content(role="user", parts=[types.Part(text=request.user)])
    for exchange in request.exchanges:
        calls: list[types.Part] = []
        results = []
        for call, result in exchange:
            made = types.FunctionCall(id=call.id or None, name=call.name, args=dict(call.arguments))
            signature = _signature(call) or (None if calls else _UNSIGNED)
            calls.append(types.Part(function_call=made, thought_signature=signature))
            answer = types.FunctionResponse(id=call.id or None, name=call.name, response={"output": result})
            results.append(types.Part(function_response=answer))
        yield types.Content(role="model", parts=calls)
        yield types.Content(role="user", parts=results)


def _signature(call: ToolCall) -> bytes:
    # The task may have begun with another provider's model.
    with suppress(ValueError):
        return base64.b64decode(call.signature, validate=True)
    return b""


def _read(response: types.GenerateContentResponse, received: Received) -> None:
    if (usage := response.usage_metadata) and usage.prompt_token_count:
        received.input_tokens = token_count(usage.prompt_token_count)
        received.input_tokens += token_count(usage.tool_use_prompt_token_count)
        received.cached_tokens = token_count(usage.cached_content_token_count)
        received.reasoning_tokens = token_count(usage.thoughts_token_count)
        received.output_tokens = token_count(usage.candidates_token_count) + received.reasoning_tokens
    if not response.candidates:
        if feedback := response.prompt_feedback:
            received.ending = "blocked"
            received.reason = feedback.block_reason.value if feedback.block_reason else ""
        return
    candidate = response.candidates[0]
    for part in (candidate.content and candidate.content.parts) or ():
        if part.text:
            (received.add_reasoning if part.thought else received.add_content)(part.text)
        elif call := part.function_call:
            signature = base64.b64encode(part.thought_signature or b"").decode()
            name, identifier = call.name or "", call.id or secrets.token_hex(5)[:9]
            received.calls.append(ToolCall(name, call.args or {}, identifier, signature))
    if candidate.grounding_metadata:
        received.grounding = _grounding(candidate.grounding_metadata) or received.grounding
    if candidate.finish_reason:
        reason = received.reason = candidate.finish_reason.value
        named = (ending for ending, words in _ENDINGS.items() if any(word in reason for word in words))
        received.ending = next(named, "error")


def _grounding(metadata: types.GroundingMetadata) -> Grounding | None:
    """What Google Search contributed to the response, or None if the model chose not to search."""
    queries = tuple(dict.fromkeys(query for query in metadata.web_search_queries or () if query.strip()))
    titles: dict[str, str] = {}
    for chunk in metadata.grounding_chunks or ():
        if (web := chunk.web) and web.uri and web.uri.startswith(("https://", "http://")):
            titles.setdefault(web.uri, web.title or web.domain or web.uri)
    links = tuple((title, address) for address, title in titles.items())
    return Grounding(links, queries) if links or queries else None


class _SdkTransport(httpx2.AsyncBaseTransport):
    """Carries google-genai's requests on our own transport, so that its limits and errors apply."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = URL(str(request.url)).with_user(None)
        streamed = "alt" in url.query
        ours = ("connection", "accept-encoding")
        headers = {name: value for name, value in request.headers.items() if name not in ours}
        body = await request.aread()
        response = await self._transport.request(url, headers | connection_header(streamed), body)
        _opened.get().append(response)
        if streamed and is_stream(response):
            return httpx2.Response(200, stream=_SdkStream(response))
        return httpx2.Response(200, content=json.dumps(await read_document(response)))


class _SdkStream(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    def __aiter__(self) -> AsyncIterator[bytes]:
        return read_chunks(self._response)
