"""Turns the new messages of a chat into the chair's inputs."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from bot.core.document import Document
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Event, Member, Ordered, Resumed
from bot.core.language import Language
from bot.core.state import State
from bot.engine.discussions import Actor
from bot.engine.service import Service
from bot.formats.controls import MAX_CONTRIBUTION, MAX_TOPIC
from bot.formats.rounds.state import DebateState
from bot.formats.rules import format_of
from bot.server.history import without_labels
from bot.server.reply import Reply
from bot.server.request import Message
from bot.views.strings import explain, say

FRONT = "endpoint"
_THINKING = re.compile(r"/thinking|(?:show|reveal) thinking\.?|思考を表示。?")
_STOP = "/stop"
_MOST_UNANSWERED = 3
_MOST_CONTEXT = 200_000
_ABRIDGED = 1000


def chair(language: Language) -> Member:
    return Member(id=FRONT, name=say(language, "endpoint.chair"))


class Chair:
    """Use it while the discussion is held, so that nothing runs until every input is in."""

    def __init__(self, service: Service, discussion: str, reply: Reply) -> None:
        self._service = service
        self._submit = partial(service.discussions.submit, discussion)
        self._id = discussion
        self._reply = reply
        self._member = chair(reply.language)

    async def open(self, messages: Sequence[Message], attached: str) -> None:
        """The first of the user's messages has become the topic, or as much of it as fits."""
        topic = next(message for message in messages if message.role == "user")
        if len(" ".join(topic.text.split())) > MAX_TOPIC:
            await self._refer("endpoint.whole_message", topic.text)
            if len(messages) == 1:
                await self._submit(lambda _: self._line(topic.text).model_copy(update={"from_chair": True}))
        await self._hear(messages[1:] if messages[0] is topic else messages, attached, is_new=True)

    async def go_on(self, messages: Sequence[Message], attached: str) -> None:
        await self._hear(messages, attached, is_new=False)

    async def _hear(self, messages: Sequence[Message], attached: str, is_new: bool) -> None:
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
            await self._refer("endpoint.earlier", self._transcript(earlier))
        if len(line) > MAX_CONTRIBUTION:
            await self._refer("endpoint.whole_message", line)
        if attached:
            await self._refer("endpoint.attached", attached)

    async def _obey(self, line: str, is_new: bool) -> None:
        state = await self._service.state(self._id)
        command = unicodedata.normalize("NFKC", line[:40]).casefold()
        if command == _STOP and not is_new:
            await self._service.discussions.stop(self._id, Actor(self._member, manages=True))
            return
        if _THINKING.fullmatch(command):
            assert isinstance(state, DebateState)
            if state.rounds_begun + 1 not in state.thinking_rounds:
                await self._service.debates.reveal_thinking(self._id, self._member)
            line = "."
        record = await self._submit(partial(self._first_input if is_new else self._meaning, line))
        if record and isinstance(record.event, Contributed) and (state.paused or state.ended):
            await self._service.discussions.resume(self._id, Actor(self._member, manages=True))

    def _meaning(self, text: str, state: State) -> Event:
        return format_of(state).hear(state, self._line(text), True)

    def _words_only(self, text: str, state: State) -> Event | None:
        event = self._meaning(text, state)
        return event if isinstance(event, Contributed | Ordered) else None

    def _first_input(self, text: str, state: State) -> Event | None:
        """The opening rounds count towards those that are asked for."""
        event = self._meaning(text, state)
        if not isinstance(event, Resumed):
            return event
        assert isinstance(state, DebateState)
        asked = event.rounds - state.rounds
        return event.model_copy(update={"rounds": asked}) if asked > state.rounds else None

    def _line(self, text: str) -> Contributed:
        if len(text) > MAX_CONTRIBUTION:
            # The question is usually at one end.
            text = f"{text[:_ABRIDGED]} … {text[-_ABRIDGED:]}"
        return Contributed(author=self._member, text=text)

    def _transcript(self, messages: Sequence[Message]) -> str:
        names = {"user": self._member.name, "assistant": say(self._reply.language, "endpoint.assistant")}
        return "\n".join(f"{names[m.role]}: {without_labels(m.text)}" for m in messages)

    async def _refer(self, title: str, text: str) -> None:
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
