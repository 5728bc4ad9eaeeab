"""Separates what a model says from the reasoning that it writes between tags."""

import re
from collections.abc import Callable

_NAMES = ("think", "thinking", "thought", "reasoning")
_OPENING = (*(f"<{name}>" for name in _NAMES), "[think]")
_CLOSING = (*(f"</{name}>" for name in _NAMES), "[/think]")
_TAGS = _OPENING + _CLOSING
_LONGEST_TAG = max(map(len, _TAGS))
_TAG = re.compile("|".join(map(re.escape, _TAGS)), re.IGNORECASE | re.ASCII)


class ReasoningFilter:
    """Collects a reply piece by piece, and passes on to `on_text` what is known to be speech.

    Some chat templates put the opening tag in the prompt, so that the reply is reasoning up to a bare
    closing tag. Streamed text cannot be taken back: with `hold`, nothing is passed on until a tag has
    shown where reasoning ends, or the reply is finished. With `verbatim`, tags are speech like any other.
    """

    def __init__(
        self, on_text: Callable[[str], None] | None = None, *, hold: bool = False, verbatim: bool = False
    ) -> None:
        self._verbatim = verbatim
        self.seen_tag = False
        self.began_in_thought = False
        self._on_text = on_text
        self._holding = hold
        self._closing_tag = ""
        self._undecided = ""
        self._said = ""
        self._passed_on = 0

    def add(self, piece: str) -> None:
        rest = self._undecided + piece
        while not self._verbatim and (tag := _TAG.search(rest)):
            self._add_text(rest[: tag.start()])
            self._add_tag(tag.group().lower())
            rest = rest[tag.end() :]
        decided = _start_of_unfinished_tag(rest)
        self._add_text(rest[:decided])
        self._undecided = rest[decided:]
        self._pass_on()

    def release(self) -> None:
        """The server sends reasoning in a field of its own, so there is no need to hold."""
        self._holding = False

    def finish(self) -> str:
        self._add_text(self._undecided)
        self._undecided = ""
        self.release()
        self._pass_on()
        return self._said.strip()

    def _add_text(self, text: str) -> None:
        if not self._closing_tag:
            self._said += text

    def _add_tag(self, tag: str) -> None:
        if self._closing_tag:
            if tag == self._closing_tag:
                self._closing_tag = ""
        elif tag in _OPENING:
            self._closing_tag = _CLOSING[_OPENING.index(tag)]
        elif not self.seen_tag:
            self.began_in_thought = True
            self._said, self._passed_on = "", 0
        self.seen_tag = True
        self.release()

    def _pass_on(self) -> None:
        if self._on_text is None or self._holding:
            return
        if fresh := self._said.strip()[self._passed_on :]:
            self._passed_on += len(fresh)
            self._on_text(fresh)


def _start_of_unfinished_tag(text: str) -> int:
    start = max(text.rfind("<", -_LONGEST_TAG), text.rfind("[", -_LONGEST_TAG))
    if start >= 0 and any(tag.startswith(text[start:].lower()) for tag in _TAGS):
        return start
    return len(text)
