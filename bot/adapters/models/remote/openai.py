"""Any server that speaks OpenAI's chat completions."""

import base64
import json
import os
from collections.abc import Mapping
from typing import Any

from yarl import URL

from bot.adapters.models.access import ModelAccess
from bot.adapters.models.remote.client import Ending, Received, RemoteClient, token_count
from bot.adapters.models.remote.endpoint import Endpoint
from bot.adapters.models.remote.faults import Option, Refusal
from bot.adapters.models.remote.ollama import OllamaWindow
from bot.adapters.models.remote.openai_tools import ToolCalls
from bot.adapters.models.remote.prices import PriceList
from bot.adapters.models.remote.transport import connection_header, is_stream, read_document, read_events
from bot.adapters.models.tokens import typical_prompt_tokens, typical_tokens
from bot.core.errors import Fault, ModelError
from bot.core.model import ModelRequest

_THINKING_TOKENS = 2048
# For a model that has used those up, since its server may not be able to turn thinking off.
_LONG_THINKING_TOKENS = 8192
_ENDINGS: dict[str, Ending] = {
    "length": "length",
    "model_length": "length",
    "content_filter": "blocked",
    "error": "error",
    "abort": "error",
}
_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class OpenAIClient(RemoteClient):
    """A client that learns from replies whether and how its model thinks, as a name does not tell."""

    can_stop_thinking = True

    def __init__(
        self, endpoint: Endpoint, access: ModelAccess, prices: PriceList, context_tokens: int
    ) -> None:
        super().__init__(endpoint, access.timeout, prices)
        base = URL(endpoint.base_url)
        self._headers = _headers(endpoint, base)
        base = base.with_user(None)
        self._url = base.with_path(f"{base.path.rstrip('/')}/chat/completions", keep_query=True)
        self._ollama: OllamaWindow | None = None
        if not prices.is_listed:
            self._ollama = OllamaWindow(self._transport, base, self._headers, endpoint.model, access.timeout)
        self._tool_calls = ToolCalls()
        self._context_tokens = context_tokens
        self._silent_limit: int | None = None
        self._has_spoken = False
        self._thinks = False
        self._begins_in_thought = False

    async def window(self) -> int | None:
        self._silent_limit = await self._ollama.tokens() if self._ollama else None
        # Ollama applies a schema only after a thinking model has thought, and so never with thinking off.
        self._may_ignore_schema |= self._silent_limit is not None
        return self._silent_limit

    def compose(self, request: ModelRequest, without: frozenset[Option], streamed: bool) -> dict[str, Any]:
        prompt_tokens = typical_prompt_tokens(request)
        with_reasoning = Option.EARLIER_REASONING not in without
        if limit := self._silent_limit:
            if prompt_tokens > limit:
                raise ModelError(Fault.TOO_LONG, self._label, context_tokens=limit)
            # Nobody has counted the reasoning, and it would push the task itself out of the window.
            earlier = "".join(str(self._tool_calls.reasoning(exchange)) for exchange in request.exchanges)
            with_reasoning &= prompt_tokens + typical_tokens(earlier) + request.max_tokens <= limit
        messages: list[dict[str, Any]] = (
            [{"role": "system", "content": request.system}] if request.system else []
        )
        messages.append({"role": "user", "content": request.user})
        for exchange in request.exchanges:
            messages += self._tool_calls.messages(exchange, with_reasoning)
        body: dict[str, Any] = {"model": self._endpoint.model, "messages": messages, "stream": streamed}
        # The older name first: Ollama ignores the newer one, while a server that wants it says so.
        if not {Option.MAX_TOKENS, Option.MAX_COMPLETION_TOKENS} <= without:
            name = "max_completion_tokens" if Option.MAX_TOKENS in without else "max_tokens"
            body[name] = request.max_tokens + self._room_to_think(request, prompt_tokens)
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if streamed and Option.STREAM_USAGE not in without:
            body["stream_options"] = {"include_usage": True}
        if request.schema is not None:
            shape = {"name": "reply", "schema": dict(request.schema), "strict": _is_strict(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if request.tools:
            empty = {"type": "object", "properties": {}}
            functions = (
                {"name": t.name, "description": t.description, "parameters": {**empty, **t.parameters}}
                for t in request.tools
            )
            body["tools"] = [{"type": "function", "function": function} for function in functions]
        return body | self._thinking(request, without)

    def _room_to_think(self, request: ModelRequest, prompt_tokens: int) -> int:
        # A model that does not think would spend the room on rambling.
        if self._has_spoken and not self._thinks:
            return 0
        # vLLM refuses a limit that does not fit beside the prompt, whose size is only an estimate.
        spare = (self._silent_limit or self._context_tokens) - prompt_tokens * 3 // 2 - request.max_tokens
        return max(
            0, min(spare, _LONG_THINKING_TOKENS if self._thinking_off and self._thinks else _THINKING_TOKENS)
        )

    def _thinking(self, request: ModelRequest, without: frozenset[Option]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        is_barred = bool(request.tools) and Option.THINKING_WITH_TOOLS in without
        if (self._thinking_off or is_barred) and Option.NO_THINKING not in without:
            fields["reasoning_effort"] = "none"
        elif self._thinks and not is_barred and Option.THINKING_LEVEL not in without:
            fields["reasoning_effort"] = "low"
        # llama.cpp, vLLM and SGLang leave the switch to the chat template.
        if self._thinking_off and Option.TEMPLATE_SWITCH not in without:
            fields["chat_template_kwargs"] = {"enable_thinking": False}
        return fields

    async def send(self, body: dict[str, Any], received: Received, streamed: bool) -> None:
        headers = self._headers | connection_header(streamed)
        async with await self._transport.request(self._url, headers, json.dumps(body).encode()) as response:
            if streamed and is_stream(response):
                async for event in read_events(response):
                    _read(event, "delta", received)
            else:
                message = _read(await read_document(response), "message", received)
                calls = self._tool_calls.read(message)
                received.calls = calls or []
                received.ending = "malformed_call" if calls is None else received.ending or "stop"

    def classify(self, error: Exception, request: ModelRequest, *, mid_reply: bool) -> ModelError:
        failure = super().classify(error, request, mid_reply=mid_reply)
        # Otherwise the room for thinking would make a shortened prompt overflow again.
        self._context_tokens = failure.context_tokens or self._context_tokens
        return failure

    def may_begin_in_thought(self) -> bool:
        return self._begins_in_thought or not self._has_spoken

    def is_all_thought(self, request: ModelRequest, received: Received) -> bool:
        if received.ending != "length" or received.has_thought or request.schema is not None:
            return super().is_all_thought(request, received)
        # Thinking whose opening tag is in the prompt, and which never ended, looks just like speech.
        is_overlong = typical_tokens(received.answer.speech) > 2 * request.max_tokens
        if self._thinking_off:
            return self._begins_in_thought and is_overlong
        return self._begins_in_thought or (is_overlong and not self._has_spoken)

    def observe(self, request: ModelRequest, received: Received) -> None:
        self._thinks |= received.has_thought
        self._begins_in_thought |= received.answer.began_in_thought
        # A schema can keep a model from thinking, and a reply cut short may be all thought.
        self._has_spoken |= request.schema is None and received.ending == "stop"
        if received.ending == "length" and received.has_thought:
            self._thinking_off |= typical_tokens(received.answer.speech) < request.max_tokens // 2


def _headers(endpoint: Endpoint, base: URL) -> dict[str, str]:
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {endpoint.key or 'none'}"}
    if base.user or base.password:
        login = base64.b64encode(f"{base.user or ''}:{base.password or ''}".encode()).decode()
        headers["Authorization"] = f"Basic {login}"
    if not endpoint.server:
        headers |= {name: os.environ[each] for name, each in _ACCOUNT_HEADERS.items() if os.environ.get(each)}
    return headers


def _is_strict(schema: Mapping[str, Any]) -> bool:
    """Whether every object requires all its fields and allows no others. OpenAI enforces only those."""
    if schema.get("type") == "object":
        fields = schema.get("properties", {})
        is_closed = schema.get("additionalProperties") is False and {*schema.get("required", ())} == {*fields}
        return is_closed and all(map(_is_strict, fields.values()))
    return "items" not in schema or _is_strict(schema["items"])


def _read(document: dict[str, Any], part: str, received: Received) -> dict[str, Any]:
    """Reads a whole reply or one event, and returns its message."""
    if usage := document.get("usage"):
        read, written = usage.get("prompt_tokens_details") or {}, usage.get("completion_tokens_details") or {}
        received.input_tokens = token_count(usage.get("prompt_tokens"))
        received.cached_tokens = token_count(
            read.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
        )
        received.output_tokens = token_count(usage.get("completion_tokens"))
        received.reasoning_tokens = token_count(written.get("reasoning_tokens"))
    if not document.get("choices"):
        return {}
    choice = document["choices"][0]
    if error := choice.get("error"):
        raise Refusal.within_reply(error)
    message: dict[str, Any] = choice.get(part) or {}
    if reasoning := message.get("reasoning_content") or message.get("reasoning"):
        received.add_reasoning(reasoning)
    if isinstance(content := message.get("content"), list):
        # Mistral's reasoning models send parts, of which some are thinking.
        for each in content:
            if each.get("type") == "text":
                received.add_content(each["text"])
            else:
                received.add_reasoning("")
    elif content:
        received.add_content(content)
    if (reason := choice.get("finish_reason")) and received.ending != "blocked":
        received.ending, received.reason = _ENDINGS.get(reason, "stop"), reason
    if message.get("refusal"):
        received.ending, received.reason = "blocked", ""
    return message
