"""Gemini, by API key or on Vertex AI."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from google.genai import Client, types
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.google_cloud import GoogleCloudProvider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from bot.adapters.models.access import ModelAccess
from bot.adapters.models.remote.client import RemoteClient
from bot.adapters.models.remote.endpoint import Endpoint
from bot.adapters.models.remote.faults import CannotGround, refuses_grounding
from bot.adapters.models.remote.gemini_schema import for_gemini
from bot.adapters.models.remote.prices import PriceList
from bot.adapters.models.remote.transport import http_client
from bot.core.errors import ModelError
from bot.core.model import ModelRequest, Tool

# Thinking spends the output limit, and a limit that it uses up leaves no text.
_THINKING_TOKENS = 4096


class GeminiClient(RemoteClient):
    def __init__(self, endpoint: Endpoint, access: ModelAccess, prices: PriceList) -> None:
        http = http_client(endpoint)
        options = types.HttpOptions(base_url=endpoint.base_url or None, httpx_async_client=http)
        if not access.vertex:
            # Aliases such as gemini-flash-latest exist only in this version.
            options.api_version = "v1beta"
            client = Client(vertexai=False, api_key=endpoint.key, http_options=options)
        elif access.vertex_project:
            location = access.vertex_location or "global"
            client = Client(
                vertexai=True, project=access.vertex_project, location=location, http_options=options
            )
        else:
            client = Client(vertexai=True, api_key=endpoint.key, http_options=options)
        for name in ("generate_content", "generate_content_stream"):
            setattr(client.aio.models, name, _single_request(getattr(client.aio.models, name)))
        provider = GoogleCloudProvider(client=client) if access.vertex else GoogleProvider(client=client)
        model = GoogleModel(endpoint.model, provider=provider)
        super().__init__(endpoint, model, http, access.timeout, prices)
        self._vertex = access.vertex

    def classify(self, error: Exception, request: ModelRequest, *, mid_reply: bool) -> ModelError:
        if request.grounded and not mid_reply and refuses_grounding(error, vertex=self._vertex):
            return CannotGround(self._label)
        return super().classify(error, request, mid_reply=mid_reply)

    def declare(self, tool: Tool) -> ToolDefinition:
        return super().declare(replace(tool, parameters=for_gemini(tool.parameters)))

    def settings(self, request: ModelRequest) -> ModelSettings:
        return {
            "max_tokens": request.max_tokens + _THINKING_TOKENS,
            "thinking": "low",
            "thinking_summary": False,
        }


def _single_request(generate: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    """Wraps a call of google-genai, to reach things for which pydantic-ai has no setting."""

    async def call(*, config: types.GenerateContentConfigDict, **request: Any) -> Any:
        # Either would let google-genai make further billed requests on its own.
        config["automatic_continuation"] = False
        config["automatic_function_calling"] = {"disable": True}
        # With search as the only tool, its invocations would just split the text and repeat the metadata.
        config["tool_config"] = None
        reply = await generate(config=config, **request)
        if (
            isinstance(reply, types.GenerateContentResponse)
            and reply.prompt_feedback
            and not reply.candidates
        ):
            # A blocked prompt does not always come with a reason, and pydantic-ai needs one.
            feedback = reply.prompt_feedback
            feedback.block_reason = feedback.block_reason or types.BlockedReason.BLOCKED_REASON_UNSPECIFIED
        return reply

    return call
