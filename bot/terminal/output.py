"""Shows a discussion in the terminal, for people or as JSON Lines."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from bot.core.cast import Persona
from bot.core.causes import Cause
from bot.core.discussion import Receipt
from bot.core.events import Contributed, Passed, Paused, Record, Rested, Statement
from bot.core.feature import format_of
from bot.core.sentences import split_sentences
from bot.core.state import State
from bot.core.steps import Idle, Retracted, Sentence, Signal, Waiting, Working
from bot.terminal.screen import OutputClosed, Screen, print_json
from bot.views.post import Line, Post
from bot.views.posts import author_name, json_line, post_for
from bot.views.status import describe_wait
from bot.views.strings import say


class TerminalOutput:
    burst_seconds = 0.2

    def __init__(self, *, as_json: bool, interactive: bool, pace: float) -> None:
        self.streams = not as_json and not pace
        self.out = Screen(stderr=as_json)
        """The screen for people, which is standard error while standard output carries JSON."""
        self.failure: Cause | None = None
        """Why the output cannot be written."""
        self.at_rest = "terminal.at_rest"
        """The string that says what can be typed once the discussion waits."""
        self.failed = asyncio.Event()
        self._errors = Screen(stderr=True)
        self._as_json = as_json
        self._interactive = interactive
        self._pace = pace
        self._streamed = ""
        self._speaker: Persona | None = None
        self._is_broken_into = False
        self._interjections: list[Post] = []
        self._language = "en"
        self._is_working = False

    def hint(self) -> str:
        """The text of the empty prompt, which shows that the model is writing or a line was received."""
        if self._interjections:
            return say(self._language, "terminal.heard")
        return say(self._language, "terminal.writing") if self._is_working else ""

    def answer(self, post: Post) -> None:
        """Show the answer to a command at once, even in the middle of a statement."""
        self._is_broken_into = bool(self._streamed)
        self.out.post(post)
        self.out.say("")

    def warn(self, text: str, style: str) -> None:
        self._is_broken_into = bool(self._streamed) and self._interactive
        with suppress(OutputClosed):
            self._errors.say(text, style)

    def replay(self, state: State, delivered: int) -> None:
        for record in () if self._as_json else state.records[:delivered]:
            if not isinstance(record.event, Paused | Rested):
                self._draw(state, record)
        if state.status == "resting":
            self._offer_commands(state)

    async def reading_seconds(self, state: State, record: Record) -> float:
        return self._pace if isinstance(record.event, Statement) else 0

    async def show(self, state: State, record: Record, doubtful: bool) -> Sequence[Receipt]:
        try:
            if not self._as_json:
                self._draw(state, record)
            elif line := json_line(state, record):
                print_json(line)
        except OutputClosed as error:
            self.failure = Cause.of(error)
            self.failed.set()
            raise
        if record.event.hands_over and not state.ended:
            self._offer_commands(state)
        return ()

    def _offer_commands(self, state: State) -> None:
        if self._interactive:
            # On standard error, since with the output in a file nothing else shows that we are waiting.
            self.warn(say(state.language, self.at_rest) + "\n", "dim")

    def _draw(self, state: State, record: Record) -> None:
        event = record.event
        post = post_for(
            state, record, say(state.language, "terminal.how_to_join") if self._interactive else ""
        )
        if isinstance(event, Statement) and post:
            self._draw_statement(event, post)
        elif isinstance(event, Contributed) and event.text:
            self._draw_between_statements(
                Post((Line(author_name(state, event), "heading"), Line(event.text)))
            )
        elif isinstance(event, Paused | Rested) and not self._interactive:
            self._end_stream()  # The command is about to exit, and says why on standard error.
        elif post:
            if state.status != "running" or isinstance(event, Passed):
                self._end_stream()
            self._draw_between_statements(post)

    def signal(self, state: State, signal: Signal) -> None:
        self._language = state.language
        with suppress(OutputClosed):  # `show` will meet it too, and can pause the debate.
            match signal:
                case Sentence(turn, text):
                    if not self._streamed:
                        self._speaker = turn.speaker
                        self.out.speaker(turn.speaker, format_of(state).turn_head(state, turn))
                    self._streamed += text
                    self._draw_sentences(text)
                case Retracted():
                    self._end_stream()
                case Waiting():
                    self.warn(f"⏳ {describe_wait(state.language, signal)}", "dim")
                case Working() | Idle():
                    self._is_working = isinstance(signal, Working)

    async def close(self) -> None:
        with suppress(OutputClosed):
            self._end_stream()

    def _draw_statement(self, statement: Statement, post: Post) -> None:
        assert post.speaker
        words = post.lines.index(Line(statement.text))
        if not statement.text.startswith(self._streamed):
            self._end_stream()
        if not self._streamed:
            self.out.speaker(post.speaker, post.lines[:words])
        self._draw_sentences(statement.text.removeprefix(self._streamed))
        self._streamed = ""
        self.out.lines(post.lines[words + 1 :], indent=3)
        if post.card:
            self.out.card(post.card)
        self.out.say("")
        self._end_stream()

    def _draw_sentences(self, text: str) -> None:
        """Print a sentence a line, since a half-written line cannot stand above the prompt."""
        if self._is_broken_into and self._speaker and text:
            self.out.speaker(self._speaker, ())
        self._is_broken_into = False
        self.out.lines(map(Line, split_sentences(text)), indent=3)

    def _draw_between_statements(self, post: Post) -> None:
        self._interjections.append(post)
        if not self._streamed:
            self._end_stream()

    def _end_stream(self) -> None:
        if self._streamed:
            self.out.lines([Line("[…]", "note"), Line("")], indent=3)
            self._streamed, self._is_broken_into = "", False
        for post in self._interjections:
            self.out.post(post)
            self.out.say("")
        self._interjections.clear()
