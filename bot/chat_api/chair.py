"""Turns the new messages of a chat into the chair's inputs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from bot.chat_api.history import without_labels
from bot.chat_api.reply import ChatReply
from bot.chat_api.request import Message
from bot.core.controls import MAX_CONTRIBUTION
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Event, Member, Opening
from bot.core.feature import format_of
from bot.core.language import Language
from bot.core.personas import name_key
from bot.core.sources import Document
from bot.core.state import State
from bot.engine.discussions import Actor
from bot.engine.service import Service
from bot.views.strings import explain, say

FRONT = "endpoint"
_GO_ON = (".", "。", "continue", "続けて")
_MOST_UNANSWERED = 3
_MOST_CONTEXT = 200_000
_ABRIDGED = 1000


def chair(language: Language) -> Member:
    return Member(id=FRONT, name=say(language, "endpoint.chair"))


class Chair(ABC):
    """Submits a chat's messages to its discussion, whose chair the chat's user is.

    A format is offered on the endpoint if its `chat_api` module names a subclass as `CHAIR`.
    Use it while the discussion is held, so that nothing runs until every input is in.
    """

    worded_events: tuple[type[Event], ...] = (Contributed,)
    """What an earlier message that got no reply may still become."""

    @classmethod
    @abstractmethod
    async def models(cls, service: Service) -> dict[str, str]:
        """The model names that it answers to, each with the name that it is an alias of, or itself."""

    @classmethod
    @abstractmethod
    async def plan(cls, service: Service, model: str, message: str, language: Language) -> Opening:
        """The opening for a chat that starts with this message."""

    @classmethod
    def model_of(cls, opened: Opening) -> str:
        return opened.format

    def __init__(self, service: Service, discussion: str, reply: ChatReply) -> None:
        self._service = service
        self._submit = partial(service.discussions.submit, discussion)
        self._id = discussion
        self._reply = reply
        self._member = chair(reply.language)

    async def open(self, messages: Sequence[Message], attached: str) -> None:
        """Submit a new chat's messages. The user's first has become the opening, as far as it fits."""
        first = next(message for message in messages if message.role == "user")
        await self._keep_overflow(first.text, is_alone=len(messages) == 1)
        await self.submit_messages(messages[1:] if messages[0] is first else messages, attached, is_new=True)

    async def finish(self) -> None:  # noqa: B027
        """Adds to the reply, once the discussion has stopped."""

    async def submit_messages(self, messages: Sequence[Message], attached: str, is_new: bool = False) -> None:
        # A client asks for a reply to be continued by sending nothing after it.
        has_line = bool(messages) and messages[-1].role == "user"
        earlier, line = (messages[:-1], messages[-1].text) if has_line else (messages, ".")
        is_foreign = len(earlier) > _MOST_UNANSWERED or any(
            message.role == "assistant" or len(message.text) > MAX_CONTRIBUTION for message in earlier
        )
        for message in () if is_foreign else earlier:
            # These got no reply, perhaps because they were refused. Only words and orders still matter.
            with suppress(MoothallError):
                await self._submit(partial(self._words_only, message.text))
        await self._obey(line, is_new)
        if is_foreign:
            await self._add_reference("endpoint.earlier", self._transcript(earlier))
        if len(line) > MAX_CONTRIBUTION:
            await self._add_reference("endpoint.whole_message", line)
        if attached:
            await self._add_reference("endpoint.attached", attached)

    async def _keep_overflow(self, first: str, is_alone: bool) -> None:
        if len(first) > MAX_CONTRIBUTION:
            await self._add_reference("endpoint.whole_message", first)

    async def _obey(self, line: str, is_new: bool) -> None:
        state, goes_on = await self._service.state(self._id), name_key(line) in _GO_ON
        if not goes_on:
            await self._submit(partial(self._meaning, line))
        if state.paused or state.ended or (goes_on and not is_new):
            await self._service.discussions.resume(self._id, Actor(self._member, manages=True))

    def _meaning(self, text: str, state: State) -> Event | None:
        return format_of(state).hear(state, self._line(text), True)

    def _words_only(self, text: str, state: State) -> Event | None:
        event = self._meaning(text, state)
        return event if isinstance(event, self.worded_events) else None

    def _line(self, text: str) -> Contributed:
        if len(text) > MAX_CONTRIBUTION:
            # The question is usually at one end.
            text = f"{text[:_ABRIDGED]} … {text[-_ABRIDGED:]}"
        return Contributed(author=self._member, text=text)

    def _transcript(self, messages: Sequence[Message]) -> str:
        names = {"user": self._member.name, "assistant": say(self._reply.language, "endpoint.assistant")}
        return "\n".join(f"{names[m.role]}: {without_labels(m.text)}" for m in messages)

    async def _add_reference(self, title: str, text: str) -> None:
        language = self._reply.language
        if len(text) > _MOST_CONTEXT:
            text = f"{text[: _MOST_CONTEXT // 2]}\n…\n{text[-_MOST_CONTEXT // 2 :]}"
            self._reply.note(say(language, "endpoint.abridged", most=_MOST_CONTEXT))
        try:
            document = Document(say(language, title), text)
            await self._service.discussions.add_reference(self._id, self._member, document)
        except MoothallError as error:
            if error.key == "errors.too_many_references":
                self._reply.note(explain(language, error))
            elif error.key != "errors.known_reference":
                raise
