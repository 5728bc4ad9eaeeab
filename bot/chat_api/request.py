"""A chat completion request, reduced to what a debate can use."""

import json
import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from bot.core.errors import MoothallError

# Only the newest message has this, so it must not count when the history comes back.
_PASSAGES = re.compile(r"### Task:\s*Respond to the user query")
_SOURCE_TAG = re.compile(r"</?source\b[^<>]*>")
_PREAMBLE = re.compile(r"\s*<(user_query|attached_files)>.*?</\1>", re.DOTALL)
MAX_BYTES = 8 * 2**20
MAX_MESSAGES = 2000


def unwrap(text: str) -> tuple[str, str]:
    """The user's own words, and the passages from their files."""
    passages = ""
    if _PASSAGES.match(text) and "</context>" in text:
        wrapping, _, text = text.rpartition("</context>")
        passages = _SOURCE_TAG.sub("", wrapping.partition("<context>")[2])
    start = 0
    while preamble := _PREAMBLE.match(text, start):
        start = preamble.end()
    return text[start:].strip(), passages.strip()


class _Part(BaseModel):
    text: str | None = None


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[_Part] | None = None

    def text(self) -> str:
        parts = [part.text for part in self.content] if isinstance(self.content, list) else [self.content]
        return "\n".join(filter(None, parts)).encode(errors="replace").decode().strip()


class _Options(BaseModel):
    include_usage: bool | None = None


class _Body(BaseModel):
    model: str
    messages: Annotated[list[_Message], Field(min_length=1, max_length=MAX_MESSAGES)]
    stream: bool | None = None
    stream_options: _Options | None = None
    n: Literal[1] | None = None


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    text: str


@dataclass(frozen=True, slots=True)
class ChatRequest:
    model: str
    messages: tuple[Message, ...]
    """The user's and the assistant's. None is empty."""
    system: str = ""
    attached: str = ""
    stream: bool = False
    include_usage: bool = False


def read_request(content: bytes) -> ChatRequest:
    body, attached, messages, system = _validated(content), "", [], ""
    for message in body.messages:
        text, passages = message.text(), ""
        if message.role != "assistant":
            text, passages = unwrap(text)
            attached = passages or attached
        if message.role in ("system", "developer"):
            system = system or text
        elif message.role in ("user", "assistant") and text:
            messages.append(Message(message.role, text))
        elif message.role == "user" and message is body.messages[-1] and not passages:
            raise MoothallError("endpoint.no_text", param="messages")
    if not any(message.role == "user" for message in messages):
        raise MoothallError("endpoint.no_text", param="messages")
    usage = bool(body.stream_options and body.stream_options.include_usage)
    return ChatRequest(body.model, tuple(messages), system, attached, bool(body.stream), usage)


def _validated(content: bytes) -> _Body:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise MoothallError("endpoint.not_json")
    try:
        return _Body.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        param = ".".join(map(str, first["loc"][:3]))
        raise MoothallError("endpoint.bad_field", param=param, cause=first["msg"]) from None
