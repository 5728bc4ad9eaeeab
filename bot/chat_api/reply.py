"""One reply, as it is written: a discussion's events and signals become pieces of Markdown."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from bot.chat_api.markdown import escape, paragraphs, post_markdown, speaker_line, with_inert_numbers
from bot.core.cast import Persona
from bot.core.discussion import Receipt
from bot.core.errors import MoothallError
from bot.core.events import Paused, Record, Statement
from bot.core.feature import format_of
from bot.core.language import Language
from bot.core.model import Usage
from bot.core.state import State
from bot.core.steps import Retracted, Sentence, Signal, Waiting
from bot.views.post import Line, Post
from bot.views.posts import post_for
from bot.views.status import describe_wait
from bot.views.strings import say


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    field: str = "content"


class ChatReply:
    def __init__(self, language: Language, has_files: bool = False) -> None:
        self.language = language
        self._has_files = has_files
        self.pieces: list[Piece] = []
        self.changed = asyncio.Event()
        self.abandoned = asyncio.Event()
        """The client has gone."""
        self.after = 0
        """Events up to this one belong to earlier replies."""
        self.has_speech = False
        self.has_statement = False
        self.failure: MoothallError | None = None
        self.usage = Usage()
        self.is_done = False
        self._speaking = ""

    def text(self, field: str = "content") -> str:
        return "".join(piece.text for piece in self.pieces if piece.field == field)

    def write(self, text: str, field: str = "content") -> None:
        if text:
            self.pieces.append(Piece(with_inert_numbers(text) if self._has_files else text, field))
            self.changed.set()

    def note(self, text: str) -> None:
        self.write(paragraphs([Line(text, "note")]))

    def finish(self) -> None:
        self.is_done = True
        self.changed.set()

    def show(self, state: State, record: Record) -> None:
        event, post = record.event, post_for(state, record)
        if record.seq <= self.after or post is None:
            return
        if isinstance(event, Statement):
            self._statement(event, post)
            return
        self._break_off()
        if isinstance(event, Paused) and event.cause:
            self.failure = MoothallError(event.cause.key, **event.cause.values)
        else:
            if post.speaker:
                self.has_speech = self.has_statement = True
            self.write(post_markdown(post))

    def signal(self, state: State, signal: Signal) -> None:
        match signal:
            case Sentence(turn, text):
                if not self._speaking:
                    self._introduce(turn.speaker, format_of(state).turn_head(state, turn))
                self._speak(text)
            case Retracted():
                self._break_off()
            case Waiting():
                self.write(paragraphs([Line(describe_wait(state.language, signal))]), "reasoning_content")

    def _statement(self, statement: Statement, post: Post) -> None:
        assert post.speaker
        words = post.lines.index(Line(statement.text))
        if not statement.text.startswith(self._speaking):
            self._break_off()
        if post.card:
            self.write(speaker_line(post.speaker) + paragraphs(post.card.lines), "reasoning_content")
        if not self._speaking:
            self._introduce(post.speaker, post.lines[:words])
        self._speak(statement.text.removeprefix(self._speaking))
        self._speaking, self.has_statement = "", True
        self.write("\n\n" + paragraphs(post.lines[words + 1 :]))

    def _introduce(self, speaker: Persona, head: Sequence[Line]) -> None:
        notes = [line for line in head if line.style == "note"]
        self.write(speaker_line(speaker, notes) + paragraphs(line for line in head if line not in notes))

    def _speak(self, text: str) -> None:
        sent = len(escape(self._speaking))
        self._speaking, self.has_speech = self._speaking + text, True
        self.write(escape(self._speaking)[sent:])

    def _break_off(self) -> None:
        """Mark a half-streamed statement as void, since it cannot be taken back."""
        if self._speaking:
            self._speaking = ""
            self.write("\n\n")
            self.note(say(self.language, "endpoint.broke_off"))


class ChatOutput:
    """Passes each discussion's events and signals to the reply that is being written for it."""

    streams = True
    burst_seconds = 0.0

    def __init__(self) -> None:
        self.replies: dict[str, ChatReply] = {}

    async def reading_seconds(self, state: State, record: Record) -> float:
        return 0

    async def show(self, state: State, record: Record, doubtful: bool) -> Sequence[Receipt]:
        if reply := self.replies.get(state.id):
            reply.show(state, record)
        return ()

    def signal(self, state: State, signal: Signal) -> None:
        if reply := self.replies.get(state.id):
            reply.signal(state, signal)

    async def close(self) -> None:
        pass
