"""Reads a chat completion request, and keeps what a discussion can use.

Open WebUI's background requests, such as for a title, are answered here without a model.
"""

import json
import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from bot.core.errors import MoothallError
from bot.core.language import Language, language_of, shorten
from bot.views.strings import say

# Only the newest message has this, so it must not count when the history comes back.
_PASSAGES = re.compile(r"### Task:\s*Respond to the user query")
_SOURCE_TAG = re.compile(r"</?source\b[^<>]*>")
_PREAMBLE = re.compile(r"\s*<(user_query|attached_files)>.*?</\1>", re.DOTALL)
MAX_BYTES = 8 * 2**20
MAX_MESSAGES = 2000
MAX_OBJECTS = 10_000
MAX_VALUES = 50_000
MAX_DEPTH = 64
_DEPTH_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in _DEPTH_STEPS)


def unwrap(text: str) -> tuple[str, str]:
    """Split Open WebUI's prompt into the user's own words and the passages from their files."""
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
    content: str | Annotated[list[_Part], Field(fail_fast=True)] | None = None

    def text(self) -> str:
        parts = [part.text for part in self.content] if isinstance(self.content, list) else [self.content]
        return "\n".join(filter(None, parts)).encode(errors="replace").decode().strip()


class _Options(BaseModel):
    include_usage: bool | None = None


class _Body(BaseModel):
    model: str
    messages: Annotated[list[_Message], Field(min_length=1, max_length=MAX_MESSAGES, fail_fast=True)]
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
    """The user's and the assistant's messages, without the empty ones."""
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


def _check_shape(content: bytes) -> None:
    """Refuses JSON past the limits by counting bytes, since parsing can take a thousand times its size."""
    if not content.rstrip().endswith(b"}"):
        raise MoothallError("endpoint.not_json")
    too_many = MoothallError("endpoint.too_many_parts", objects=MAX_OBJECTS, values=MAX_VALUES)
    unescaped = content.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    # A value and its name have four quotation marks between them.
    if unescaped.count(b'"') > 4 * MAX_VALUES:
        raise too_many
    outside_strings = b"".join(unescaped.split(b'"')[::2])
    objects, lists, commas = map(outside_strings.count, (b"{", b"[", b","))
    if objects > MAX_OBJECTS or objects + lists + commas > MAX_VALUES:
        raise too_many
    brackets = outside_strings.translate(None, _NOT_BRACKETS)
    if len(brackets) != 2 * (objects + lists):
        raise MoothallError("endpoint.not_json")
    if max(accumulate(map(_DEPTH_STEPS.__getitem__, brackets)), default=0) > MAX_DEPTH:
        raise MoothallError("endpoint.too_deep", depth=MAX_DEPTH)


def _validated(content: bytes) -> _Body:
    _check_shape(content)
    try:
        # UTF-8 alone, as that is what was counted.
        fields = json.loads(content.decode("utf-8-sig", "surrogatepass"))
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise MoothallError("endpoint.not_json")
    try:
        return _Body.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        param = ".".join(map(str, first["loc"][:3]))
        raise MoothallError("endpoint.bad_field", param=param, cause=first["msg"]) from None


TASK_HEADER = "X-OpenWebUI-Task"
# By a word of the task's name, or of the first line of its prompt.
_KINDS = {
    "follow_ups": re.compile(r"follow.up|send next"),
    "tags": re.compile(r"\btags"),
    "title": re.compile(r"\btitle"),
    "queries": re.compile(r"\bquer(?:y|ies)"),
    "text": re.compile(r"autocomplet"),
    "prompt": re.compile(r"\bimage"),
    "emoji": re.compile(r"\bemoji"),
    "tool_calls": re.compile(r"function_calling"),
}
_TASK = re.compile(
    r"### Task:\s*(.*)|(Create a concise, 3-5 word .*|Your task is to reflect the speaker's .*)"
)
_ABOUT_THE_CHAT = re.compile(r"chat.history|autocompletion system", re.IGNORECASE)
_FIRST_QUESTION = re.compile(r"^(?:<chat_history>)?(?:USER|Prompt): *(.+)", re.MULTILINE)
_TITLE_LENGTH = {"en": 60, "ja": 30}


def answer_background_request(request: ChatRequest, task: str, locale: Language) -> str | None:
    """Answer a background request; None if a person wrote it. `task` is the value of `TASK_HEADER`."""
    prompt = request.messages[-1].text
    kind = _kind(task.lower()) or _kind(_task_in(request).lower())
    if not kind:
        return None
    asked = _FIRST_QUESTION.search(prompt)
    topic = asked[1] if asked else ""
    language = language_of(prompt.rpartition("ASSISTANT:")[2][:2000] if asked else "") or locale
    answers: dict[str, object] = {
        "title": shorten(topic, _TITLE_LENGTH[language]) or say(language, "endpoint.tag"),
        "tags": [say(language, "endpoint.tag")],
        "follow_ups": say(language, "endpoint.follow_ups").splitlines(),
        "queries": [],
        "tool_calls": [],
        "text": "",
        "prompt": topic,
    }
    return "💬" if kind == "emoji" else json.dumps({kind: answers[kind]}, ensure_ascii=False)


def _task_in(request: ChatRequest) -> str:
    if request.system.startswith("Available Tools:"):
        return "function_calling"
    prompt = request.messages[0].text
    task = _TASK.match(prompt) if len(request.messages) == 1 else None
    if not task:
        return ""
    # A person, too, may begin with "### Task:".
    return task[2] or (task[1] if not request.stream or _ABOUT_THE_CHAT.search(prompt) else "")


def _kind(task: str) -> str:
    return next((kind for kind, word in _KINDS.items() if word.search(task)), "")
