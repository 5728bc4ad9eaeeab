"""The `Model` port for a remote model. It puts off its imports until `prepare`."""

import asyncio
import logging
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.adapters.models.access import ModelAccess
from bot.adapters.models.remote.endpoint import Endpoint
from bot.adapters.models.remote.prices import PriceList
from bot.core.model import READING_TOKENS, ModelInfo, ModelRequest, OnReading, Reply

if TYPE_CHECKING:
    from bot.adapters.models.remote.client import RemoteClient

log = logging.getLogger(__name__)
# Not the 3b of a3b or the 7b of 8x7b, which are parts of a larger model, nor the 1m of a long window.
_STATED_SIZE = re.compile(r"(?<![a-z\d.])(?:e?(\d+(?:\.\d+)?)b|(\d{3})m)(?![a-z\d])")


class RemoteModel:
    def __init__(self, endpoint: Endpoint, access: ModelAccess) -> None:
        self._endpoint = endpoint
        self._access = access
        self._prices = PriceList(endpoint, access.prices)
        self._client: RemoteClient | None = None
        self._preparing = asyncio.Lock()
        context_tokens = access.context_tokens or endpoint.context_tokens
        self.info = ModelInfo(
            endpoint.label,
            endpoint.recipient,
            context_tokens,
            lean=access.is_lean(_stated_parameters(endpoint.model)),
            reading_tokens=access.reading_tokens or READING_TOKENS,
            grounds=endpoint.grounds,
            window_assumed=not access.context_tokens,
        )

    async def prepare(self) -> None:
        await self._prepared_client()

    async def complete(
        self,
        request: ModelRequest,
        on_text: Callable[[str], None] | None = None,
        on_reading: OnReading | None = None,
    ) -> Reply:
        client = self._client or await self._prepared_client()
        return await client.call(request, on_text)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return self._prices.price(input_tokens, output_tokens)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    async def _prepared_client(self) -> "RemoteClient":
        async with self._preparing:
            if self._client is None:
                self._client = await asyncio.to_thread(self._load)
            client = self._client
            if window := await client.window():
                self._take_window(window)
            return client

    def _take_window(self, window: int) -> None:
        """Follows the window that the server runs with, unless the operator has set a smaller one."""
        chosen = self._access.context_tokens or window
        if chosen > window != self.info.context_tokens:
            log.warning(
                "%s runs with a window of %d tokens, not the %d that are set. Raise OLLAMA_CONTEXT_LENGTH.",
                *(self.info.name, window, chosen),
            )
        self.info = replace(self.info, context_tokens=min(chosen, window), window_assumed=False)

    def _load(self) -> "RemoteClient":
        self._prices.load()
        if self._prices.context_tokens and not self._access.context_tokens:
            self.info = replace(self.info, context_tokens=self._prices.context_tokens, window_assumed=False)
        if self._endpoint.provider == "gemini":
            from bot.adapters.models.remote.gemini import GeminiClient

            return GeminiClient(self._endpoint, self._access, self._prices)
        from bot.adapters.models.remote.openai import OpenAIClient

        return OpenAIClient(self._endpoint, self._access, self._prices, self.info.context_tokens)


def _stated_parameters(name: str) -> float | None:
    sizes = _STATED_SIZE.findall(name.lower())
    return max((float(b) * 1e9 if b else float(m) * 1e6 for b, m in sizes), default=None)
