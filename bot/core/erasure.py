"""Blanks members' words in a log. Order and control fields stay, so the discussion still folds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.core.events import (
    Authored,
    Contributed,
    Evaluated,
    Event,
    Framed,
    Opened,
    Record,
    ReferenceAdded,
    Spoke,
)

GAP = "[…]"
_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
# Shorter runs are the topic's ordinary phrases, which agents use whether or not a member did.
_ECHO_WORDS = 4
_ECHO_CHARACTERS = 8


def erase(records: Sequence[Record], chosen: Callable[[Authored], bool], topic: bool = False) -> list[Record]:
    """The records that change when the chosen events lose their author and words.

    Agents' word-for-word echoes of those words, and the authors' names, go too. With `topic`, a chosen
    opening also loses the topic and the motion made from it.
    """
    echoes = Echoes()
    changed = []
    topic_erased = False
    for record in records:
        event = record.event
        if isinstance(event, Authored) and chosen(event):
            blanks: dict[str, object] = {"author": None}
            if isinstance(event, Contributed):
                echoes.add(event.text, event.author.name if event.author else "")
                blanks |= {"text": "", "link": ""}
            elif isinstance(event, ReferenceAdded) and event.message_id:
                # An attachment is part of the member's message, unlike a public page.
                blanks |= {"title": "", "text": "", "url": ""}
            elif isinstance(event, Opened) and topic:
                echoes.add(event.topic)
                blanks["topic"], topic_erased = "", True
            event = event.model_copy(update=blanks)
        elif isinstance(event, Framed) and topic_erased:
            event = Framed(motion=GAP, position_for=GAP, position_against=GAP)
        else:
            event = echoes.removed_from(event)
            echoes.allow(_agents_words(event))
        if event != record.event:
            changed.append(replace(record, event=event))
    return changed


def amend(records: Sequence[Record], seq: int, edited: Contributed) -> list[Record]:
    """The records that change when a contribution is edited: echoes of what was taken out go too."""
    before = records[seq - 1].event
    assert isinstance(before, Contributed)
    echoes = Echoes()
    for text in (edited.text, *(_agents_words(record.event) for record in records[:seq])):
        echoes.allow(text)
    echoes.add(before.text)
    later = (replace(record, event=echoes.removed_from(record.event)) for record in records[seq:])
    return [replace(records[seq - 1], event=edited), *(r for r in later if r != records[r.seq - 1])]


class Echoes:
    """Runs of words, and names, that must no longer stand in agents' text."""

    def __init__(self) -> None:
        self._runs: set[tuple[str, ...]] = set()
        self._allowed: set[tuple[str, ...]] = set()
        self._names: set[str] = set()

    def add(self, text: str, name: str = "") -> None:
        self._runs |= _runs_in(text) - self._allowed
        if len(name) > 1:
            self._names.add(name)

    def allow(self, text: str) -> None:
        """Words that were there first are no echo of a member who repeats them."""
        self._allowed |= _runs_in(text)

    def removed_from(self, event: Event) -> Event:
        if isinstance(event, Spoke):
            return event.model_copy(
                update={"text": self.strip(event.text), "reasons": self.strip(event.reasons)}
            )
        if isinstance(event, Evaluated):
            return event.model_copy(update={"problem": self.strip(event.problem)})
        return event

    def strip(self, text: str) -> str:
        if self._runs:
            text = self._without_runs(text)
        for name in self._names:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", GAP, text)
        return text

    def _without_runs(self, text: str) -> str:
        tokens = list(_TOKEN.finditer(text))
        words = [token[0].casefold() for token in tokens]
        lengths = {len(run) for run in self._runs}
        spans: list[list[int]] = []
        for first in range(len(words)):
            for length in lengths:
                if first + length > len(words) or tuple(words[first : first + length]) not in self._runs:
                    continue
                start, end = tokens[first].start(), tokens[first + length - 1].end()
                if spans and start <= spans[-1][1] + 1:
                    spans[-1][1] = max(end, spans[-1][1])
                else:
                    spans.append([start, end])
        for start, end in reversed(spans):
            text = text[:start] + GAP + text[end:]
        return text


def _runs_in(text: str) -> set[tuple[str, ...]]:
    words = [token.casefold() for token in _TOKEN.findall(text)]
    runs = set()
    for first in range(len(words)):
        is_japanese = any(
            not word.isascii() and len(word) == 1 for word in words[first : first + _ECHO_WORDS]
        )
        length = _ECHO_CHARACTERS if is_japanese else _ECHO_WORDS
        if first + length <= len(words):
            runs.add(tuple(words[first : first + length]))
    # A message shorter than a run is matched whole, unless it is as common as "yes".
    if not runs and len("".join(words)) >= _ECHO_CHARACTERS:
        runs.add(tuple(words))
    return runs


def _agents_words(event: Event) -> str:
    if isinstance(event, Framed):
        return f"{event.motion} {event.position_for} {event.position_against}"
    return event.text if isinstance(event, Spoke) else ""
