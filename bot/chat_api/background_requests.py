"""Open WebUI's background requests, answered by code: no model is called and no debate moves."""

import json
import re

from bot.chat_api.request import ChatRequest
from bot.core.language import Language, language_of, shorten
from bot.views.strings import say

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
    """None for a message that a person wrote. `task` is the value of `TASK_HEADER`."""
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
