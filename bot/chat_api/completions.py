"""Sends a reply or an error in the shape that OpenAI's clients expect, whole or as server-sent events."""

import asyncio
import json
import secrets
import time
from contextlib import suppress
from typing import Any

from aiohttp import web

from bot.chat_api.reply import ChatReply
from bot.chat_api.request import ChatRequest
from bot.core.errors import MoothallError
from bot.views.strings import explain, say

# By an error's key, else by its area. Anything else is the request's fault.
_STATUSES = {
    "endpoint.bad_key": 401,
    "endpoint.browser": 403,
    "endpoint.unknown_model": 404,
    "endpoint.no_route": 404,
    "endpoint.wrong_method": 405,
    "endpoint.too_large": 413,
    "errors.unknown_discussion": 409,
    "errors.taken_over": 409,
    "caps": 429,
    "models.minute_quota": 429,
    "models.day_quota": 429,
    "models.no_credit": 429,
    "models.no_quota": 429,
    "errors.bug": 500,
    "errors.bad_file": 500,
    "errors.not_framed": 502,
    "models": 502,
    "models.overloaded": 503,
    "models.unavailable": 503,
    "errors.shutting_down": 503,
    "endpoint.left": 503,  # A client that is still there to read it was cut off by a shutdown.
    "store": 503,
    "models.timeout": 504,
}
_CODES = {
    "endpoint.bad_key": "invalid_api_key",
    "endpoint.unknown_model": "model_not_found",
    "models.minute_quota": "rate_limit_exceeded",
}
KEEP_ALIVE_SECONDS = 10.0
_STREAM_HEADERS = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-cache",
    "X-Accel-Buffering": "no",
}


def status_of(error: MoothallError) -> int:
    return _STATUSES.get(error.key) or _STATUSES.get(error.key.partition(".")[0], 400)


def error_body(language: str, error: MoothallError) -> dict[str, Any]:
    status = status_of(error)
    kind = "server_error" if status >= 500 else "invalid_request_error"
    code = _CODES.get(error.key, "insufficient_quota" if status == 429 else error.key.partition(".")[2])
    return {
        "error": {
            "message": explain(language, error),
            "type": code if status == 429 else kind,
            "param": error.values.get("param"),
            "code": code,
        }
    }


def error_response(language: str, error: MoothallError) -> web.Response:
    # The engine has already tried again where that can help, and a client's retries would be billed.
    headers = {"x-should-retry": "false"}
    if error.key == "endpoint.bad_key":
        headers["WWW-Authenticate"] = "Bearer"
    return web.json_response(error_body(language, error), status=status_of(error), headers=headers)


class Completion:
    def __init__(self, http: web.Request, request: ChatRequest, reply: ChatReply) -> None:
        self._http = http
        self._request = request
        self._reply = reply
        self._envelope = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "object": "chat.completion.chunk" if request.stream else "chat.completion",
            "created": int(time.time()),
            "model": request.model,
        }

    async def send(self) -> web.StreamResponse:
        return await (self._streamed() if self._request.stream else self._whole())

    async def _whole(self) -> web.Response:
        reply = self._reply
        while not reply.is_done:
            await self._change()
        if reply.failure:
            if not reply.has_statement:
                return error_response(reply.language, reply.failure)
            # What has been paid for is delivered.
            reply.note(say(reply.language, "debate.paused", cause=explain(reply.language, reply.failure)))
        message = {"role": "assistant", "content": reply.text().rstrip()}
        if reasoning := reply.text("reasoning_content").rstrip():
            message["reasoning_content"] = reasoning
        choice = {"index": 0, "message": message, "finish_reason": "length" if reply.failure else "stop"}
        return web.json_response(self._envelope | {"choices": [choice], "usage": self._usage()})

    async def _streamed(self) -> web.StreamResponse:
        reply = self._reply
        # The status waits for the first words, so that a cap or a bad key gets its own.
        with suppress(TimeoutError):
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                while not reply.has_speech and not reply.is_done:
                    await self._change()
        if reply.is_done and reply.failure and not reply.has_speech:
            return error_response(reply.language, reply.failure)
        response = web.StreamResponse(headers=_STREAM_HEADERS)
        with suppress(ConnectionError):
            await response.prepare(self._http)
            await response.write(self._chunk({"role": "assistant", "content": ""}))
            await self._relay(response)
            await response.write_eof(self._ending())
        return response

    async def _relay(self, response: web.StreamResponse) -> None:
        reply, sent = self._reply, 0
        while sent < len(reply.pieces) or not reply.is_done:
            if fresh := reply.pieces[sent:]:
                sent += len(fresh)
                await response.write(b"".join(self._chunk({piece.field: piece.text}) for piece in fresh))
                continue
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    await self._change()
            except TimeoutError:
                await response.write(b": keep-alive\n\n")

    async def _change(self) -> None:
        self._reply.changed.clear()
        await self._reply.changed.wait()

    def _ending(self) -> bytes:
        if failure := self._reply.failure:
            ending = _event(error_body(self._reply.language, failure))
        else:
            ending = self._chunk({}, "stop")
            if self._request.include_usage:
                ending += _event(self._envelope | {"choices": [], "usage": self._usage()})
        return ending + b"data: [DONE]\n\n"

    def _chunk(self, delta: dict[str, str], finish_reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return _event(self._envelope | {"choices": [choice]})

    def _usage(self) -> dict[str, int]:
        read, written = self._reply.usage.input_tokens, self._reply.usage.output_tokens
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _event(body: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(body)}\n\n".encode()
