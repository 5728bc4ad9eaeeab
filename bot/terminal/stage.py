"""Shows a discussion in the terminal, for people or as JSON Lines."""

from collections.abc import Sequence
from dataclasses import replace

from bot.core.discussion import Receipt
from bot.core.events import Contributed, Paused, Record, Rested, Spoke
from bot.core.sentences import split_sentences
from bot.core.signals import Retracted, Sentence, Signal, Waiting
from bot.core.state import State
from bot.engine.stage import PlaceClosed
from bot.terminal.screen import Screen, print_json
from bot.views.debate import author_name, post_for, statement_head
from bot.views.lines import json_line
from bot.views.post import Line, Post
from bot.views.status import describe_wait
from bot.views.strings import say


class TerminalStage:
    burst_seconds = 0.2

    def __init__(self, *, as_json: bool, interactive: bool, pace: float) -> None:
        self.streams = not as_json and not pace
        self.out = Screen(stderr=as_json)
        """For what is not the discussion itself."""
        self.errors = Screen(stderr=True)
        self._as_json = as_json
        self._interactive = interactive
        self._pace = pace
        self._streamed = ""
        self._interjections: list[Post] = []

    async def reading_seconds(self, state: State, record: Record) -> float:
        return self._pace if isinstance(record.event, Spoke) else 0

    async def show(self, state: State, record: Record, doubtful: bool) -> Sequence[Receipt]:
        try:
            if not self._as_json:
                self.draw(state, record)
            elif line := json_line(state, record):
                print_json(line)
        except (BrokenPipeError, SystemExit):  # Rich answers a broken pipe by exiting.
            raise PlaceClosed("terminal.closed") from None
        return ()

    def draw(self, state: State, record: Record) -> None:
        event = record.event
        post = post_for(
            state, record, say(state.language, "terminal.how_to_join") if self._interactive else ""
        )
        if isinstance(event, Spoke) and post:
            self._draw_statement(state, event, post)
        elif isinstance(event, Contributed) and event.text:
            self._draw_between_statements(
                Post((Line(author_name(state, event), "heading"), Line(event.text)))
            )
        elif isinstance(event, Paused) and event.cause and not self._interactive:
            self._end_stream()  # The command reports it on standard error, and fails.
        elif post:
            if self._interactive and isinstance(event, Rested | Paused):
                post = replace(
                    post, lines=(*post.lines, Line(say(state.language, "terminal.at_rest"), "note"))
                )
            if state.status != "running" or event.kind == "passed":
                self._end_stream()
            self._draw_between_statements(post)

    def signal(self, state: State, signal: Signal) -> None:
        match signal:
            case Sentence(turn, text):
                if not self._streamed:
                    self.out.speaker(turn.speaker, statement_head(state, turn.round, turn.answers))
                self._streamed += text
                self._draw_sentences(text)
            case Retracted():
                self._end_stream()
            case Waiting():
                self.errors.say(f"⏳ {describe_wait(state.language, signal)}", "dim")

    async def close(self) -> None:
        self._end_stream()

    def _draw_statement(self, state: State, statement: Spoke, post: Post) -> None:
        assert post.speaker
        head = statement_head(state, statement.round, statement.answers)
        if not statement.text.startswith(self._streamed):
            self._end_stream()
        if not self._streamed:
            self.out.speaker(post.speaker, head)
        self._draw_sentences(statement.text.removeprefix(self._streamed))
        self._streamed = ""
        self.out.lines(post.lines[len(head) + 1 :], indent=3)
        if post.card:
            self.out.card(post.card)
        self.out.say("")
        self._end_stream()

    def _draw_sentences(self, text: str) -> None:
        """A line each: a half-written line cannot stand above the prompt."""
        self.out.lines(map(Line, split_sentences(text)), indent=3)

    def _draw_between_statements(self, post: Post) -> None:
        self._interjections.append(post)
        if not self._streamed:
            self._end_stream()

    def _end_stream(self) -> None:
        if self._streamed:
            self.out.lines([Line("[…]", "note"), Line("")], indent=3)
            self._streamed = ""
        for post in self._interjections:
            self.out.post(post)
            self.out.say("")
        self._interjections.clear()
