"""Replies that call functions, in each provider's form."""

import json

from tests.standins.models.script import Raw


def openai_calls(*calls):
    """Each is a name and its arguments: a dictionary, or the text that stands for it."""
    made = [
        {
            "id": f"call_{n}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for n, (name, given) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": None, "tool_calls": made}
    choices = [{"index": 0, "message": message, "finish_reason": "tool_calls"}]
    usage = {"prompt_tokens": 120, "completion_tokens": 30, "total_tokens": 150}
    body = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "scripted"}
    return Raw(200, body | {"choices": choices, "usage": usage})


def gemini_malformed_call():
    candidate = {"content": {}, "finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": "Malformed call"}
    return Raw(200, {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 40}})
