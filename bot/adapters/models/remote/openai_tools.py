"""Tool calls in OpenAI's protocol, and the reasoning that must go back with them."""

import json
import secrets
from collections.abc import Iterator, Mapping
from typing import Any

from bot.core.model import ToolCall, ToolExchange
from bot.core.replies import json_object

_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")
# Where Gemini's OpenAI-compatible API puts a call's sealed thought signature.
_SIGNATURE_FIELD = "extra_content"
_REPLIES_REMEMBERED = 500


class ToolCalls:
    """Reads calls from replies, and writes them back as messages.

    Reasoning can repeat members' words, so it stays in memory. The signature, which is stored, has its key.
    """

    def __init__(self) -> None:
        self._reasoning: dict[str, dict[str, Any]] = {}

    def read(self, message: Mapping[str, Any]) -> list[ToolCall] | None:
        """The message's calls, or None if any has arguments that are not a JSON object."""
        calls: list[ToolCall] = []
        for call in message.get("tool_calls") or ():
            if (arguments := _arguments(call["function"].get("arguments"))) is None:
                return None
            kept = _fields(call, _SIGNATURE_FIELD) | ({} if calls else self._remember(message))
            # Some chat templates demand an ID of nine letters and digits.
            name, identifier = str(call["function"]["name"]), str(call.get("id") or secrets.token_hex(5)[:9])
            calls.append(ToolCall(name, arguments, identifier, json.dumps(kept) if kept else ""))
        return calls

    def messages(self, exchange: ToolExchange, with_reasoning: bool) -> Iterator[dict[str, Any]]:
        calls = []
        for call, _ in exchange:
            function = {"name": call.name, "arguments": json.dumps(dict(call.arguments), ensure_ascii=False)}
            signature = _fields(json_object(call.signature), _SIGNATURE_FIELD)
            calls.append({"id": call.id, "type": "function", "function": function, **signature})
        reasoning = self.reasoning(exchange) if with_reasoning else {}
        yield {"role": "assistant", "content": "", "tool_calls": calls, **reasoning}
        for call, result in exchange:
            yield {"role": "tool", "tool_call_id": call.id, "content": result}

    def reasoning(self, exchange: ToolExchange) -> dict[str, Any]:
        """The fields of reasoning that came with the calls. After a restart they are blank."""
        kept = json_object(exchange[0][0].signature) if exchange else {}
        return self._reasoning.get(kept.get("key", "")) or _fields(kept, *_REASONING_FIELDS)

    def _remember(self, message: Mapping[str, Any]) -> dict[str, str]:
        if not (reasoning := _fields(message, *_REASONING_FIELDS)):
            return {}
        key = secrets.token_hex(8)
        self._reasoning[key] = reasoning
        if len(self._reasoning) > _REPLIES_REMEMBERED:
            del self._reasoning[next(iter(self._reasoning))]
        # Some servers refuse a call that comes back without the field.
        return {"key": key} | {name: "" for name, value in reasoning.items() if isinstance(value, str)}


def _arguments(given: object) -> dict[str, Any] | None:
    try:
        arguments = json.loads(given or "{}", strict=False) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        return None
    return arguments or {} if isinstance(arguments, dict | None) else None


def _fields(source: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: source[name] for name in names if source.get(name) is not None}
