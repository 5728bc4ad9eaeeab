"""Function calling for a model that has none: the tools are described, and the reply is JSON."""

import json
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace

from bot.core.errors import Fault, ModelError
from bot.core.model import ModelRequest, Reply, ToolCall, Usage
from bot.core.prompts import phrase
from bot.core.replies import json_object, object_schema, text_field

_NO_TOOL = "none"


class MalformedCall(ModelError):
    """The model's tool call could not be read. Asking again often helps."""

    def __init__(self, model: str, usage: Usage) -> None:
        super().__init__(Fault.EMPTY, model, usage=usage)
        self.key = "research.malformed_call"
        self.args = (self.key,)


async def call_by_prompt(
    request: ModelRequest, model: str, complete: Callable[[ModelRequest], Awaitable[Reply]]
) -> Reply:
    reply = await complete(_with_tools_in_prompt(request))
    found = json_object(reply.text)
    name, arguments = text_field(found, "tool"), found.get("arguments", {})
    if name not in ("", _NO_TOOL) and isinstance(arguments, dict):
        # Some chat templates demand an ID of nine letters and digits.
        return Reply("", reply.usage, calls=(ToolCall(name, arguments, secrets.token_hex(5)[:9]),))
    if text := text_field(found, "reply"):
        return replace(reply, text=text)
    raise MalformedCall(model, reply.usage)


def _with_tools_in_prompt(request: ModelRequest) -> ModelRequest:
    tools = "\n".join(f"- {t.name}: {t.description} {_json(dict(t.parameters))}" for t in request.tools)
    calls = (
        phrase("tools", "worded.call", name=call.name, arguments=_json(dict(call.arguments)), result=result)
        for exchange in request.exchanges
        for call, result in exchange
    )
    fields = {
        "tool": {"type": "string", "enum": [*(tool.name for tool in request.tools), _NO_TOOL]},
        "arguments": {"type": "object", "additionalProperties": True},
        "reply": {"type": "string"},
    }
    return replace(
        request,
        system=f"{request.system}\n\n{phrase('tools', 'worded.system', tools=tools, none=_NO_TOOL)}",
        user="\n\n".join((request.user, *calls)),
        schema=object_schema(fields),
        tools=(),
        exchanges=(),
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
