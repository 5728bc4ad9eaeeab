"""Talks to the child process's llama.cpp server. Closing a request's connection stops its generation."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import aiohttp

from bot.adapters.models.embedded import decoding
from bot.adapters.models.reasoning import ReasoningFilter
from bot.adapters.models.tokens import typical_prompt_tokens, typical_tokens
from bot.core.errors import Fault, ModelError
from bot.core.model import ModelRequest, OnReading, Reply, Usage

# A CPU cannot afford a model's own thinking before every statement.
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
# SmolLM3's template takes these out of the system message, and obeys them before the setting above.
# The second drops its own preamble, whose date would also end the cached prefix every midnight.
_OVERRIDE = "/system_override"
_SWITCHES = f" /no_think {_OVERRIDE}"
_QUOTED_SWITCH = re.compile(r"[/<](?=think|no_think|system_override)")
_LONG_TOKENS = 500
_WORTH_TELLING_SECONDS = 10
_MOST_REPORTS = 4


class LlamaClient:
    def __init__(self, label: str, address: str, key: str) -> None:
        self._label = label
        self._takes_switches = False
        self._session = aiohttp.ClientSession(
            address,
            headers={"Authorization": f"Bearer {key}"},
            timeout=aiohttp.ClientTimeout(),
            connector=aiohttp.TCPConnector(force_close=True),
            # The last event repeats the call's settings, which can be long.
            read_bufsize=2**20,
        )

    async def close(self) -> None:
        await self._session.close()

    async def read_sizes(self) -> tuple[int, int]:
        """The model's number of parameters, and the context that it was given."""
        async with self._session.get("/v1/models") as response:
            meta = (await response.json())["data"][0]["meta"]
        return meta["n_params"], meta["n_ctx"]

    async def read_template(self) -> None:
        async with self._session.get("/props") as response:
            self._takes_switches = _OVERRIDE in (await response.json()).get("chat_template", "")

    async def generate(
        self, request: ModelRequest, on_text: Callable[[str], None] | None, on_reading: OnReading | None
    ) -> Reply:
        path, body = await self._compose(request)
        answer, reading = ReasoningFilter(on_text), ReadingProgress(on_reading)
        # A choice is the whole reply: there the prefill only leads up to it.
        pending = "" if request.guide and request.guide.choices else decoding.prefill_of(request)
        written, finish = "", None
        counts: dict[str, int] = {}
        async with self._session.post(path, json=body | {"return_progress": True}) as response:
            await self._check(response)
            async for line in response.content:
                if not line.startswith(b"data: {"):
                    continue
                event = json.loads(line.removeprefix(b"data: ").decode(errors="replace"))
                if "error" in event:
                    raise self._refusal(event["error"])
                if "prompt_progress" in event:
                    reading.update(event["prompt_progress"])
                counts = event.get("usage") or counts
                for choice in event.get("choices", ()):
                    finish = choice.get("finish_reason") or finish
                    piece = choice.get("text") or choice.get("delta", {}).get("content") or ""
                    written += piece
                    if written.strip():
                        answer.add(pending + piece)
                        pending = ""
                    else:
                        pending += piece
        usage = Usage(
            counts.get("prompt_tokens") or typical_prompt_tokens(request),
            counts.get("completion_tokens") or typical_tokens(written),
            0.0,
        )
        if finish is None:
            raise ModelError(Fault.CUT, self._label, usage=usage)
        if not (text := answer.finish()):
            raise ModelError(Fault.EMPTY, self._label, usage=usage)
        return Reply(text, usage, truncated=finish == "length")

    async def _compose(self, request: ModelRequest) -> tuple[str, dict[str, Any]]:
        chat = {"messages": decoding.messages(self._with_switches(request)), **_NO_THINKING}
        body = decoding.settings(request) | {"stream": True, "stream_options": {"include_usage": True}}
        if request.guide is None:
            return "/v1/chat/completions", body | chat
        # As a plain completion, the grammar applies from exactly where the prefill ends.
        async with self._session.post("/apply-template", json=chat) as response:
            await self._check(response)
            prompt = (await response.json())["prompt"]
        return "/v1/completions", body | {"prompt": prompt + decoding.prefill_of(request)}

    def _with_switches(self, request: ModelRequest) -> ModelRequest:
        if not self._takes_switches:
            return request
        system, user = (_QUOTED_SWITCH.sub("-", text) for text in (request.system, request.user))
        return replace(request, system=system + _SWITCHES, user=user)

    async def _check(self, response: aiohttp.ClientResponse) -> None:
        if not response.ok:
            raise self._refusal((await response.json())["error"])

    def _refusal(self, error: dict[str, Any]) -> ModelError:
        if error.get("type") == "exceed_context_size_error":
            return ModelError(Fault.TOO_LONG, self._label, context_tokens=error.get("n_ctx"))
        # Its message can quote the prompt.
        return ModelError(Fault.REJECTED, self._label, detail=f"llama.cpp: {error.get('type')}")


class ReadingProgress:
    """Passes on at most a few of llama.cpp's reports on reading a prompt, and only if it is slow."""

    def __init__(self, on_reading: OnReading | None) -> None:
        self._on_reading = on_reading
        self._last_part = -1

    def update(self, progress: Mapping[str, float]) -> None:
        # The server's counts include the cached beginning, which takes no time.
        total, done = progress["total"] - progress["cache"], progress["processed"] - progress["cache"]
        if not self._on_reading or total < _LONG_TOKENS or not 0 < done < total:
            return
        seconds_left = progress["time_ms"] / 1000 * (total - done) / done
        part = int(done / total * _MOST_REPORTS)
        if part > self._last_part and seconds_left >= _WORTH_TELLING_SECONDS:
            self._last_part = part
            self._on_reading(done / total, seconds_left)
