"""Checks a statement sentence by sentence, so that a streamed one meets the same rules as a whole one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bot.core.language import Language, length_of
from bot.core.sentences import is_complete, sentence_spans
from bot.core.sources import Citation
from bot.evidence.figures import figures
from bot.evidence.marks import UNSOURCED, without_marks
from bot.evidence.quotes import has_open_quotation
from bot.evidence.review import Reviewed, Reviewer, with_final_marks
from bot.formats.rounds.labels import plain, split_label
from bot.formats.rounds.repetition import Said, is_courtesy, substance

Flaw = Literal["empty", "stalled", "too_long", "unsourced", "invented"]
_LEAST_SUBSTANCE = 3
_LONGEST_QUOTATION = 400
_PLAINLY_FINISHED = re.compile(r"""[^"“”«「『（(\[*/]*(?:(?<![\w.])[a-z]{2,}\.|[!?。！？])\s*""")
# Bounds a "word" count's blind spot: text with hardly any spaces.
_MOST_CHARACTERS_PER_WORD = 14


@dataclass(frozen=True, slots=True)
class Standards:
    language: Language
    max_length: int
    speaker: str
    other_agents: tuple[str, ...]
    members: tuple[str, ...]
    said: Said
    reviewer: Reviewer
    marks_unsourced: bool = False
    """Keep a sentence whose figure has no source, and mark it."""


@dataclass(frozen=True, slots=True)
class Checked:
    text: str
    """Empty when nothing was fit to show."""
    flaw: Flaw | None
    """Why it is empty, or why a second try might be better."""
    citations: tuple[Citation, ...] = ()


class Gate:
    def __init__(self, standards: Standards, on_sentence: Callable[[str], None] | None = None) -> None:
        self._standards = standards
        self._on_sentence = on_sentence
        self._names = (standards.speaker, *standards.other_agents, *standards.members)
        self._buffer = ""
        self._accepted: list[str] = []
        self._citations: list[Citation] = []
        self._own = Said()
        self._substance: set[str] = set()
        self._released = 0
        self._in_own_voice = True
        self._closed = False
        self._flaws: set[Flaw] = set()

    def feed(self, text: str) -> None:
        if self._closed:
            return
        self._buffer += text
        spans = _units(self._buffer)
        # Whether a full stop ends a sentence depends on the whole word, or source number, after it.
        if len(spans) > 1 and not _has_whole_word(self._buffer[spans[-1][0] :]):
            spans.pop()
        for start, end in spans[:-1]:
            self._consider(self._buffer[start:end])
        if len(spans) > 1:
            self._buffer = self._buffer[spans[-1][0] :]

    def pause(self) -> None:
        """The model has gone quiet. A finished sentence that needs no source number can go now."""
        if (
            _PLAINLY_FINISHED.fullmatch(self._buffer)
            and is_complete(self._buffer)
            and not figures(self._buffer)
        ):
            self.end_reply(truncated=False)

    def end_reply(self, truncated: bool) -> None:
        sentences = [self._buffer[start:end] for start, end in _units(self._buffer)]
        self._buffer = ""
        if truncated and sentences and not is_complete(sentences[-1]):
            sentences.pop()
            self._flaws.add("too_long")
        for sentence in sentences:
            self._consider(sentence)

    def result(self) -> Checked:
        worst_first: tuple[Flaw, ...] = ("unsourced", "invented", "too_long", "stalled")
        flaws = [flaw for flaw in worst_first if flaw in self._flaws]
        if self._released:
            flaw = next((flaw for flaw in flaws if flaw in ("unsourced", "invented")), None)
            return Checked(_joined(self._accepted), flaw, tuple(dict.fromkeys(self._citations)))
        return Checked("", next(iter(flaws), "stalled" if self._accepted else "empty"))

    def _consider(self, raw: str) -> None:
        own_words = "" if self._closed else self._own_words(plain(raw))
        if not own_words:
            return
        reviewed = self._standards.reviewer.review(own_words)
        if reviewed.invented:
            self._flaws.add("invented")
        sentence = without_marks(reviewed.text)
        if not any(character.isalnum() for character in sentence):
            return
        if is_courtesy(sentence) or self._standards.said.repeats(sentence) or self._own.repeats(sentence):
            self._flaws.add("stalled")
        elif reviewed.has_unsourced_figure and not self._standards.marks_unsourced:
            self._flaws.add("unsourced")
        elif self._too_long(without_marks(_joined([*self._accepted, sentence]))):
            self._flaws.add("too_long")
            self._closed = True
        else:
            self._accept(sentence, reviewed)

    def _own_words(self, sentence: str) -> str:
        """Drops the speaker's own label, and everything under another's."""
        label, rest = split_label(sentence, self._names)
        if label == self._standards.speaker.casefold():
            self._in_own_voice = True
        elif label and not self._accepted and label in map(str.casefold, self._standards.members):
            return sentence  # "Mika: you are right" opens by addressing her.
        elif label:
            self._in_own_voice = False
            self._closed = bool(self._accepted)
        return rest if self._in_own_voice else ""

    def _too_long(self, text: str) -> bool:
        limit = self._standards.max_length
        return (
            length_of(text, self._standards.language) > limit or len(text) > limit * _MOST_CHARACTERS_PER_WORD
        )

    def _accept(self, sentence: str, reviewed: Reviewed) -> None:
        self._accepted.append(with_final_marks(reviewed.text, [UNSOURCED] * reviewed.has_unsourced_figure))
        self._citations += reviewed.citations
        self._own.add(sentence)
        self._substance |= substance(sentence)
        if len(self._substance) < _LEAST_SUBSTANCE:
            return
        if self._on_sentence:
            self._on_sentence(_joined(self._accepted).removeprefix(_joined(self._accepted[: self._released])))
        self._released = len(self._accepted)


def _units(text: str) -> list[tuple[int, int]]:
    """Sentences, except that a quotation of several stays in one piece to be checked."""
    units: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        open_from = units[-1][0] if units and has_open_quotation(text[slice(*units[-1])]) else None
        # A stray quotation mark must not swallow the rest of the reply.
        if (
            open_from is not None
            and start - open_from < _LONGEST_QUOTATION
            and "\n" not in text[open_from:start]
        ):
            units[-1] = (open_from, end)
        else:
            units.append((start, end))
    return units


def _joined(sentences: list[str]) -> str:
    text = ""
    for sentence in sentences:
        text += sentence if not text or text[-1] in "。！？」" else f" {sentence}"
    return text


def _has_whole_word(text: str) -> bool:
    if text.startswith("["):
        return len(text) > 24
    return len(text) > 24 or any(character.isspace() or not character.isascii() for character in text[1:])
