"""Checks a statement sentence by sentence, so that a streamed one meets the same rules as a whole one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bot.core.language import Language, length_of
from bot.core.sentences import is_complete, sentence_spans
from bot.evidence.figures import figures
from bot.formats.rounds.labels import plain, split_label
from bot.formats.rounds.repetition import Said, is_courtesy, substance

Flaw = Literal["empty", "stalled", "too_long", "unsourced"]
_LEAST_SUBSTANCE = 3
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
    figures: set[str]
    """Those in the sources at hand."""


@dataclass(frozen=True, slots=True)
class Checked:
    text: str
    """Empty when nothing was fit to show."""
    flaw: Flaw | None
    """Why it is empty, or why a second try might be better."""


class Gate:
    def __init__(self, standards: Standards, on_sentence: Callable[[str], None] | None = None) -> None:
        self._standards = standards
        self._on_sentence = on_sentence
        self._names = (standards.speaker, *standards.other_agents, *standards.members)
        self._buffer = ""
        self._accepted: list[str] = []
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
        spans = sentence_spans(self._buffer)
        # Whether a full stop ends a sentence depends on the whole word after it.
        if len(spans) > 1 and not _has_whole_word(self._buffer[spans[-1][0] :]):
            spans.pop()
        for start, end in spans[:-1]:
            self._consider(self._buffer[start:end])
        if len(spans) > 1:
            self._buffer = self._buffer[spans[-1][0] :]

    def end_reply(self, truncated: bool) -> None:
        sentences = [self._buffer[start:end] for start, end in sentence_spans(self._buffer)]
        self._buffer = ""
        if truncated and sentences and not is_complete(sentences[-1]):
            sentences.pop()
            self._flaws.add("too_long")
        for sentence in sentences:
            self._consider(sentence)

    def result(self) -> Checked:
        if self._released:
            return Checked(self._joined(self._accepted), "unsourced" if "unsourced" in self._flaws else None)
        worst_first: tuple[Flaw, ...] = ("unsourced", "too_long", "stalled")
        flaw = next((flaw for flaw in worst_first if flaw in self._flaws), None)
        return Checked("", flaw or ("stalled" if self._accepted else "empty"))

    def _consider(self, raw: str) -> None:
        sentence = "" if self._closed else self._own_words(plain(raw))
        if not any(character.isalnum() for character in sentence):
            return
        if is_courtesy(sentence) or self._standards.said.repeats(sentence) or self._own.repeats(sentence):
            self._flaws.add("stalled")
        elif figures(sentence) - self._standards.figures:
            self._flaws.add("unsourced")
        elif self._too_long(self._joined([*self._accepted, sentence])):
            self._flaws.add("too_long")
            self._closed = True
        else:
            self._accept(sentence)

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

    def _accept(self, sentence: str) -> None:
        self._accepted.append(sentence)
        self._own.add(sentence)
        self._substance |= substance(sentence)
        if len(self._substance) < _LEAST_SUBSTANCE:
            return
        if self._on_sentence:
            shown = self._joined(self._accepted[: self._released])
            self._on_sentence(self._joined(self._accepted).removeprefix(shown))
        self._released = len(self._accepted)

    def _joined(self, sentences: list[str]) -> str:
        text = ""
        for sentence in sentences:
            text += sentence if not text or text[-1] in "。！？」" else f" {sentence}"
        return text


def _has_whole_word(text: str) -> bool:
    return len(text) > 24 or any(character.isspace() or not character.isascii() for character in text[1:])
