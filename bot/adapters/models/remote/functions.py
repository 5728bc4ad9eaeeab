"""Function calls and their results, to and from pydantic-ai's messages."""

import json
from collections.abc import Iterator, Sequence

from pydantic_ai import messages
from pydantic_ai.models import Model

from bot.core.model import ToolCall, ToolExchange

_SIGNATURE = "thought_signature"


def history(exchanges: Sequence[ToolExchange], model: Model) -> Iterator[messages.ModelMessage]:
    for exchange in exchanges:
        calls = [_part(call) for call, _ in exchange]
        # A signature goes back only to the provider that the response names.
        yield messages.ModelResponse(calls, provider_name=model.system, provider_url=model.base_url)
        yield messages.ModelRequest([messages.ToolReturnPart(c.name, result, c.id) for c, result in exchange])


def calls_in(response: messages.ModelResponse) -> tuple[ToolCall, ...] | None:
    """None if any has arguments that are not a JSON object."""
    calls = []
    for part in response.tool_calls:
        try:
            arguments = (
                json.loads(part.args or "{}", strict=False) if isinstance(part.args, str) else part.args
            )
        except (ValueError, RecursionError):
            return None
        if not isinstance(arguments, dict | None):
            return None
        signature = (part.provider_details or {}).get(_SIGNATURE, "")
        calls.append(ToolCall(part.tool_name, arguments or {}, part.tool_call_id, signature))
    return tuple(calls)


def is_malformed(finish_reason: str) -> bool:
    return any(word in finish_reason for word in ("MALFORMED", "TOOL_CALL", "SIGNATURE"))


def _part(call: ToolCall) -> messages.ToolCallPart:
    details = {_SIGNATURE: call.signature} if call.signature else None
    return messages.ToolCallPart(call.name, dict(call.arguments), call.id, provider_details=details)
