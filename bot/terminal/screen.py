"""Draws posts and progress bars in a terminal."""

import errno
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

from rich.console import Console, Group
from rich.padding import Padding
from rich.panel import Panel
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from rich.text import Text

from bot.core.cast import Persona
from bot.core.sources import OnProgress
from bot.engine.outbox import PlaceClosed
from bot.views.post import Card, Line, Post, display_name
from bot.views.strings import say

_WIDEST = 100
_STYLES = {"text": "", "heading": "bold", "note": "dim", "quote": "italic"}
# Text from pages and models must not be able to send the terminal commands.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class OutputClosed(PlaceClosed):
    """The reader has gone, or the disk is full."""


class _Console(Console):
    def print(self, *objects: Any, **options: Any) -> None:
        with _writing():
            super().print(*objects, **options)

    def on_broken_pipe(self) -> None:
        """Raise, where Rich would exit from the middle of whichever task was printing."""
        raise BrokenPipeError(errno.EPIPE, "")


class Screen:
    """Prints posts. It looks its stream up at each write, so that it prints above an open prompt."""

    def __init__(self, stderr: bool = False) -> None:
        self.console = _Console(stderr=stderr, highlight=False)

    def post(self, post: Post) -> None:
        if post.speaker:
            self.speaker(post.speaker, post.lines)
        else:
            self.lines(post.lines)
        if post.card:
            self.card(post.card)

    def speaker(self, persona: Persona, lines: Iterable[Line]) -> None:
        self.console.print(_text(display_name(persona), f"bold {persona.colour}"))
        self.lines(lines, indent=3)

    def lines(self, lines: Iterable[Line], indent: int = 0) -> None:
        for line in lines:
            # Wrapping between words would break a link, which the terminal can wrap by itself.
            if self.console.is_terminal and (indent or "://" not in line.text + line.url):
                self.console.print(Padding.indent(_line(line), indent), width=self._width)
            else:
                self.console.print(" " * indent, _line(line), sep="", soft_wrap=True)

    def say(self, text: str, style: str = "") -> None:
        self.console.print(_text(text, style), soft_wrap=True)

    def card(self, card: Card) -> None:
        lines = (Line(card.title, "heading"), *([Line(card.url, "note")] if card.url else []), *card.lines)
        panel = Panel(Group(*map(_line, lines)), border_style=card.colour or "dim", expand=False)
        self.console.print(panel, width=self._width)

    @property
    def _width(self) -> int:
        return min(self.console.width, _WIDEST)


def print_json(line: Mapping[str, object]) -> None:
    # These three end a line for some readers, such as Python's splitlines.
    text = re.sub("[\x85\u2028\u2029]", lambda m: f"\\u{ord(m[0]):04x}", json.dumps(line, ensure_ascii=False))
    with _writing():
        sys.stdout.write(f"{text}\n")
        sys.stdout.flush()


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise OutputClosed("terminal.closed") from None
    except OSError as error:
        raise OutputClosed("terminal.unwritable", cause=error.strerror or "") from None


def _line(line: Line) -> Text:
    prefix = "> " if line.style == "quote" else ""
    return _text(f"{prefix}{line.text} {line.url}".rstrip(), _STYLES[line.style])


def _text(text: str, style: str) -> Text:
    return Text(_CONTROL.sub("", text), style)


class ModelProgress:
    """Shows a model's download and loading, from any thread: as bars inside `with`, else as lines."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._console = Console(stderr=True)
        columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        self._bars = Progress(*columns, console=self._console, transient=True, redirect_stdout=False)
        self._stages: dict[tuple[str, int], TaskID] = {}

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bars.live.is_started:
            self._bars.stop()

    def __call__(self, stage: str, done: int, total: int) -> None:
        # With the total, since a second download follows one that the hub refused.
        if (stage, total) not in self._stages:
            size = f"{total / 1e9:.1f} GB" if total >= 1e9 else f"{total / 1e6:.0f} MB"
            description = say(self._language, f"terminal.{stage}", size=size)
            self._stages[stage, total] = self._bars.add_task(description, visible=total > 0)
            # A stage without a total is a notice, which must outlast the bars.
            if not total or not self._bars.live.is_started:
                self._console.print(f"{description}…" if total else description, soft_wrap=True)
        self._bars.update(self._stages[stage, total], completed=done, total=total)


@contextmanager
def pages_bar(language: str) -> Iterator[OnProgress]:
    """A bar of the pages read so far, if standard error is a terminal. It goes when the read ends."""
    console = Console(stderr=True)
    columns = say(language, "sources.reading_pages"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("", visible=False)
        yield lambda done, total: bars.update(task, completed=done, total=total, visible=True)
