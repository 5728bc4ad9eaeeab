"""The endpoint in this process, between the real `openai` client and a loopback model server."""

import contextlib
import os
from dataclasses import dataclass

import openai

from bot.chat_api.routes import serving
from bot.config import load_settings
from bot.core.feature import replay
from bot.startup import open_dependencies

TOPIC = "Should universities allow AI tools in exams?"


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


@dataclass
class Answer:
    text: str = ""
    reasoning: str = ""
    usage: object = None
    finish_reason: str = ""


class Chat:
    """Keeps the history and resends it, as a chat client does."""

    def __init__(self, endpoint, model="ai-debate", messages=()):
        self.endpoint, self.model, self.messages = endpoint, model, list(messages)

    def up_to(self, count):
        return Chat(self.endpoint, self.model, self.messages[:count])

    def send(self, **options):
        return self.endpoint.client.chat.completions.create(
            model=self.model, messages=self.messages, **options
        )

    async def say(self, text=None, stream=False, **options):
        """Without `text` it regenerates. What a broken stream had delivered stays in the history."""
        self.messages += [] if text is None else [user(text)]
        answer = Answer()
        try:
            if stream:
                async for chunk in await self.send(stream=True, stream_options={"include_usage": True}):
                    _add(answer, chunk, "delta")
            else:
                _add(answer, await self.send(**options), "message")
        finally:
            self.messages.append(assistant(answer.text))
        return answer


def _add(answer, completion, field):
    answer.usage = completion.usage
    for choice in completion.choices:
        answer.text += getattr(choice, field).content or ""
        answer.reasoning += getattr(getattr(choice, field), "reasoning_content", "")
        answer.finish_reason = choice.finish_reason


class Endpoint:
    def __init__(self, model):
        self.model = model
        self.environment = {
            "MOOTHALL_MODEL": "openai:scripted",
            "OPENAI_BASE_URL": model.url,
            "MOOTHALL_SEARCH": "none",
        }
        self._stack = contextlib.AsyncExitStack()

    async def start(self, **variables):
        """Again, if it is running. Keyword arguments are settings."""
        await self.stop()
        self.environment |= variables
        settings = load_settings(environ=dict(os.environ) | self.environment)
        enter = self._stack.enter_async_context
        self.deps = await enter(open_dependencies(settings))
        await self.deps.speaker.prepare()
        self.url = await enter(serving(self.deps, "127.0.0.1", 0, settings.api_key, "en"))
        self.client = await enter(openai.AsyncOpenAI(base_url=self.url, api_key=settings.api_key or "none"))

    async def stop(self):
        await self._stack.aclose()

    def chat(self, *arguments, **options):
        return Chat(self, *arguments, **options)

    async def states(self):
        """Of every stored discussion, the most recently active first."""
        store = self.deps.store
        headers = await store.catalogue.history(None, 1000)
        return [replay(header.id, (await store.log.load(header.id)).records) for header in headers]
