"""Checks a statement sentence by sentence, so that a streamed one meets the same rules as a whole one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bot.core.language import Language, length_of
from bot.core.sentences import is_complete, split_sentences
from bot.core.sources import Citation
from bot.evidence.figures import figures
from bot.evidence.marks import UNSOURCED, without_marks
from bot.evidence.quotes import has_open_quotation, quotation_spans
from bot.evidence.review import Reviewed, Reviewer, with_final_marks
from bot.formats.rounds.repetition import Said, is_courtesy, substance
from bot.formats.rounds.units import joined, unit_spans
from bot.formats.rounds.voice import Voice

Flaw = Literal["empty", "stalled", "too_long", "unsourced", "invented"]
_LEAST_SUBSTANCE = 3
_PLAINLY_FINISHED = re.compile(r"""[^"“”«「『（(\[*/]*(?:(?<![\w.])[a-z]{2,}\.|[!?。！？])\s*""")
# Bounds a "word" count's blind spot: text with hardly any spaces.
_MOST_CHARACTERS_PER_WORD = 14
# Checks run on the event loop, so a server that ignores the token limit is read only so far.
_MOST_READ_PER_WORD = 30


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
    answering: tuple[str, ...] = ()
    """The members whose points it takes up. An answer may be as short as "I do not know"."""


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
        self._voice = Voice(standards.speaker, standards.other_agents, standards.members, standards.answering)
        self._room = standards.max_length * _MOST_READ_PER_WORD
        self._buffer = ""
        self._accepted: list[str] = []
        self._citations: list[Citation] = []
        self._own = Said()
        self._substance: set[str] = set()
        self._released = 0
        self._closed = False
        self._flaws: set[Flaw] = set()

    def feed(self, text: str) -> None:
        text = text[: self._room]
        if self._closed or not text:
            return
        self._room -= len(text)
        self._buffer += text
        spans = unit_spans(self._buffer)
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
        sentences = [self._buffer[start:end] for start, end in unit_spans(self._buffer)]
        self._buffer = ""
        if (truncated or not self._room) and sentences and not is_complete(sentences[-1]):
            sentences.pop()
            self._flaws.add("too_long")
        for sentence in sentences:
            self._consider(sentence)

    def result(self) -> Checked:
        worst_first: tuple[Flaw, ...] = ("unsourced", "invented", "too_long", "stalled")
        flaws = [flaw for flaw in worst_first if flaw in self._flaws]
        if self._released:
            flaw = next((flaw for flaw in flaws if flaw in ("unsourced", "invented")), None)
            return Checked(joined(self._accepted), flaw, tuple(dict.fromkeys(self._citations)))
        return Checked("", next(iter(flaws), "stalled" if self._accepted else "empty"))

    def _consider(self, raw: str) -> None:
        if self._closed or self._voice.is_finished:
            return
        if own_words := self._voice.own_words(raw, joined(self._accepted)):
            for sentence in self._unwrapped(own_words):
                if not self._closed:
                    self._weigh(sentence)

    def _unwrapped(self, unit: str) -> list[str]:
        """Some models put their whole speech in quotation marks."""
        if not self._accepted and quotation_spans(unit) == [(0, len(unit))] and is_complete(unit):
            citations = self._standards.reviewer.review(unit).citations
            if [citation.source for citation in citations] == [0]:
                return [unit[1:-1][start:end] for start, end in unit_spans(unit[1:-1])]
        return split_sentences(unit) if has_open_quotation(unit) else [unit]

    def _weigh(self, own_words: str) -> None:
        reviewed = self._standards.reviewer.review(own_words)
        if reviewed.invented:
            self._flaws.add("invented")
        sentence = without_marks(reviewed.text)
        if not any(character.isalnum() for character in sentence):
            return
        if self._adds_nothing(sentence):
            self._flaws.add("stalled")
        elif reviewed.has_unsourced_figure and not self._standards.marks_unsourced:
            self._flaws.add("unsourced")
        elif self._too_long(without_marks(joined([*self._accepted, sentence]))):
            self._flaws.add("too_long")
            self._closed = True
        else:
            self._accept(sentence, reviewed)

    def _adds_nothing(self, sentence: str) -> bool:
        if is_courtesy(sentence, self._voice.names) or self._own.repeats(sentence):
            return True
        # "I do not know" may be needed more than once in a debate.
        is_a_point = len(substance(sentence, self._voice.names)) >= _LEAST_SUBSTANCE
        return is_a_point and self._standards.said.repeats(sentence)

    def _too_long(self, text: str) -> bool:
        limit = self._standards.max_length
        return (
            length_of(text, self._standards.language) > limit or len(text) > limit * _MOST_CHARACTERS_PER_WORD
        )

    def _accept(self, sentence: str, reviewed: Reviewed) -> None:
        self._accepted.append(with_final_marks(reviewed.text, [UNSOURCED] * reviewed.has_unsourced_figure))
        self._citations += reviewed.citations
        self._own.add(sentence)
        self._substance |= substance(sentence, self._voice.names)
        if len(self._substance) < _LEAST_SUBSTANCE and not self._standards.answering:
            return
        if self._on_sentence:
            self._on_sentence(joined(self._accepted).removeprefix(joined(self._accepted[: self._released])))
        self._released = len(self._accepted)


def _has_whole_word(text: str) -> bool:
    if text.startswith("["):
        return len(text) > 24
    return len(text) > 24 or any(character.isspace() or not character.isascii() for character in text[1:])
