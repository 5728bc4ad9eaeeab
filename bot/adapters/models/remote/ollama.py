"""Learns the window of a model on Ollama, which drops what overflows it without an error."""

import asyncio
import json
import math
import time
from collections.abc import Mapping
from typing import Any

from yarl import URL

from bot.adapters.models.remote.client import token_count
from bot.adapters.models.remote.faults import ConnectionFailure, EndlessReply, Refusal
from bot.adapters.models.remote.transport import Transport, read_document

_ANSWER_SECONDS = 5
# Ollama may be restarted with another window.
_FRESH_SECONDS = 60
_RETRY_SECONDS = 1
_NOT_OLLAMA = (EndlessReply, ValueError, LookupError, TypeError, AttributeError, RecursionError)


class OllamaWindow:
    """Asks Ollama's own API, which is beside its `/v1`. Any other server is asked only once."""

    def __init__(
        self, transport: Transport, base: URL, headers: Mapping[str, str], model: str, load_seconds: float
    ) -> None:
        path = base.path.rstrip("/")
        self._api = base.with_path(f"{path.removesuffix('/v1')}/api")
        self._transport = transport
        self._headers = headers
        self._model = model
        self._load_seconds = load_seconds
        self._is_ollama = False
        self._tokens: int | None = None
        self._due = 0.0 if path.endswith("/v1") else math.inf

    async def tokens(self) -> int | None:
        """The window, or None if the server does not tell. A failure is left for the call to report."""
        if time.monotonic() >= self._due:
            try:
                self._tokens, wait = await self._ask(), float(_FRESH_SECONDS)
            except ConnectionFailure:
                wait = _RETRY_SECONDS
            except TimeoutError:
                wait = _FRESH_SECONDS
            except Refusal as refusal:
                wait = _RETRY_SECONDS if self._is_ollama or refusal.status in (502, 503) else math.inf
            except _NOT_OLLAMA:
                wait = math.inf
            self._due = time.monotonic() + wait
        return self._tokens

    async def _ask(self) -> int | None:
        await self._running()
        self._is_ollama = True
        # A request without a prompt loads the model as our calls will, whatever another client chose.
        load = json.dumps({"model": self._model, "stream": False}).encode()
        await self._request("generate", self._load_seconds, load)
        names = (self._model.lower(), f"{self._model.lower()}:latest")
        ours = (model for model in await self._running() if model["name"].lower() in names)
        return token_count(next(ours, {}).get("context_length")) or None

    async def _running(self) -> list[dict[str, Any]]:
        return list((await self._request("ps", _ANSWER_SECONDS))["models"] or ())

    async def _request(self, route: str, seconds: float, body: bytes | None = None) -> dict[str, Any]:
        async with (
            asyncio.timeout(seconds),
            await self._transport.request(self._api / route, self._headers, body) as response,
        ):
            return await read_document(response)
