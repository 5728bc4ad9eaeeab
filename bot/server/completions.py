"""Sends a reply as a chat completion, whole or as server-sent events."""

import asyncio
import json
import secrets
import time
from contextlib import suppress
from typing import Any

from aiohttp import web

from bot.server.failures import error_body, error_response
from bot.server.reply import Reply
from bot.server.request import ChatRequest
from bot.views.strings import explain, say

KEEP_ALIVE_SECONDS = 10.0
_STREAM_HEADERS = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-cache",
    "X-Accel-Buffering": "no",
}


class Completion:
    def __init__(self, http: web.Request, request: ChatRequest, reply: Reply) -> None:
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
