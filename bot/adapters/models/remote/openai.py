"""Any server that speaks OpenAI's chat completions."""

from collections.abc import Callable

from openai import AsyncOpenAI, Omit
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

from bot.adapters.models.access import ModelAccess
from bot.adapters.models.reasoning import ReasoningFilter
from bot.adapters.models.remote.client import RemoteClient
from bot.adapters.models.remote.endpoint import Endpoint
from bot.adapters.models.remote.prices import PriceList
from bot.adapters.models.remote.transport import http_client
from bot.adapters.models.tokens import typical_prompt_tokens
from bot.core.errors import ModelError
from bot.core.model import ModelRequest, Reply

_THINKING_TOKENS = 2048
# These refuse `max_tokens` for their reasoning models. Ollama ignores the newer name.
_HOSTS_WITH_NEWER_LIMIT = ("api.openai.com", ".openai.azure.com")


class _NamedServerClient(AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | Omit]:
        # The SDK's own include OPENAI_… variables, which are meant for the server at OPENAI_BASE_URL.
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
        }


class OpenAIClient(RemoteClient):
    """A client that learns from replies whether and how its model thinks, as a name does not tell."""

    def __init__(
        self, endpoint: Endpoint, access: ModelAccess, prices: PriceList, context_tokens: int
    ) -> None:
        http = http_client(endpoint)
        client = (_NamedServerClient if endpoint.server else AsyncOpenAI)(
            base_url=endpoint.base_url,
            # Without one the SDK would take whatever key the environment holds for another server.
            api_key=endpoint.key or "none",
            http_client=http,
            max_retries=0,
            timeout=None,
        )
        profile = OpenAIModelProfile(
            openai_chat_supports_max_completion_tokens=endpoint.host.endswith(_HOSTS_WITH_NEWER_LIMIT),
            supports_json_schema_output=True,
            # Tags that never occur. pydantic-ai takes unclosed reasoning for speech, so we filter it.
            thinking_tags=("\0<think>", "\0</think>"),
        )
        provider = OpenAICompatibleProvider("openai-compatible", openai_client=client, profile=profile)
        super().__init__(
            endpoint, OpenAIChatModel(endpoint.model, provider=provider), http, access.timeout, prices
        )
        self._context_tokens = context_tokens
        self._has_spoken = False
        self._thinks = False
        self._begins_in_thought = False

    async def call(self, request: ModelRequest, on_text: Callable[[str], None] | None) -> Reply:
        try:
            return await super().call(request, on_text)
        except ModelError as error:
            # Otherwise the room for thinking would make a shortened prompt overflow again.
            self._context_tokens = error.context_tokens or self._context_tokens
            raise

    def settings(self, request: ModelRequest) -> ModelSettings:
        room = 0
        # A model that does not think would spend the room on rambling.
        if self._thinks or not self._has_spoken:
            # vLLM refuses a limit that does not fit beside the prompt, whose size is only an estimate.
            spare = self._context_tokens - typical_prompt_tokens(request) * 3 // 2 - request.max_tokens
            room = max(0, min(spare, _THINKING_TOKENS))
        return {"max_tokens": request.max_tokens + room, "thinking": "low"}

    def may_begin_in_thought(self) -> bool:
        return self._begins_in_thought or not self._has_spoken

    def observe(self, request: ModelRequest, response: ModelResponse, answer: ReasoningFilter) -> None:
        unseen_thought = response.usage.details.get("reasoning_tokens") or (
            response.finish_reason == "length" and not response.text
        )
        self._thinks |= bool(response.thinking or answer.seen_tag or unseen_thought)
        self._begins_in_thought |= answer.began_in_thought
        # A schema can keep a model from thinking, and a reply cut short may be all thought.
        self._has_spoken |= request.schema is None and response.finish_reason == "stop"
