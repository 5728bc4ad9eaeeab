"""Takes the wrapping off a reply and marks its evidence, sentence by sentence, so that it can be streamed.

No sentence of the argument is removed, moved or reworded, unless the reply runs far past its length.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bot.core.language import Language, length_of
from bot.core.sentences import is_complete, is_question, split_sentences
from bot.core.sources import Citation
from bot.evidence.figures import figures
from bot.evidence.marks import REMOVED, without_marks
from bot.evidence.review import Reviewed, Reviewer
from bot.evidence.spans import has_open_quotation, quotation_spans, separator, unit_spans
from bot.features.debate.cleanup import Voice
from bot.features.debate.statement.repetition import Said, substance

LENGTH_MARGIN = 2
"""Nothing is cut until a statement is this many times the length that was asked for."""
_LEAST_SUBSTANCE = 3
_PLAINLY_FINISHED = re.compile(r"""[^"“”«「『（(\[*/]*(?:(?<![\w.])[a-z]{2,}\.|[!?。！？])\s*""")
# Bounds a "word" count's blind spot: text with hardly any spaces.
_MOST_CHARACTERS_PER_WORD = 14
# Checks run on the event loop, so a server that ignores the token limit is read only so far.
_MOST_READ_PER_WORD = 60


@dataclass(frozen=True, slots=True)
class Standards:
    language: Language
    max_length: int
    speaker: str
    other_agents: tuple[str, ...]
    members: tuple[str, ...]
    said: Said
    reviewer: Reviewer
    answering: tuple[str, ...] = ()
    """The members whose points it takes up. An answer may be as short as "I do not know"."""
    chairs: bool = False


@dataclass(frozen=True, slots=True)
class Flaw:
    """A fault in a statement, which a second try might mend."""

    kind: Literal["empty", "stalled", "repeat", "too_long", "quotation", "figure", "number"]
    words: str = ""


@dataclass(frozen=True, slots=True)
class Checked:
    text: str
    """The checked statement; empty when nothing was fit to show. The first flaw then says why."""
    flaws: tuple[Flaw, ...] = ()
    citations: tuple[Citation, ...] = ()
    untranslated: tuple[str, ...] = ()
    """The texts that need translating before they can be checked, as in `Reviewed`."""


class StatementChecker:
    def __init__(self, standards: Standards, on_sentence: Callable[[str], None] | None = None) -> None:
        self.released = ""
        """The text that has gone to `on_sentence`."""
        self._standards = standards
        self._on_sentence = on_sentence
        self._voice = Voice(
            standards.speaker,
            standards.other_agents,
            standards.members,
            standards.answering,
            standards.chairs,
        )
        self._room = standards.max_length * _MOST_READ_PER_WORD
        self._buffer = ""
        self._accepted = Reviewed("")
        self._overflow: list[str] = []
        self._broke_off = False
        self._fresh: set[str] = set()
        self._repeats: list[str] = []

    def feed(self, text: str) -> None:
        text = text[: self._room]
        self._room -= len(text)
        self._buffer += text
        spans = unit_spans(self._buffer) if text else []
        # Whether a full stop ends a sentence depends on the whole word, or source number, after it.
        if len(spans) > 1 and not _has_whole_word(self._buffer[spans[-1][0] :]):
            spans.pop()
        self._take(spans[:-1])

    def pause(self) -> None:
        """Releases a finished sentence that needs no source number, now that the model has gone quiet."""
        if (
            _PLAINLY_FINISHED.fullmatch(self._buffer)
            and is_complete(self._buffer)
            and not figures(self._buffer)
        ):
            self._take(unit_spans(self._buffer))

    def end_reply(self, truncated: bool) -> None:
        spans = unit_spans(self._buffer)
        if (truncated or not self._room) and spans and not is_complete(self._buffer[spans[-1][0] :]):
            spans.pop()
            self._broke_off = True
        self._take(spans)
        # A further reply continues the statement as a new line would.
        self._buffer = "\n"

    def result(self) -> Checked:
        whole = Reviewed("")
        whole.extend("", self._accepted)
        closing = _closing_question(self._overflow)
        closing = [] if self._is_over_length(" ".join(closing)) else closing
        is_cut = self._broke_off or len(closing) < len(self._overflow)
        if not whole.text:
            return Checked("", (self._too_long if is_cut or closing else Flaw("empty"),))
        if not self._has_substance:
            return Checked("", (Flaw("stalled"),))
        whole.text += f" {REMOVED}" * is_cut
        for sentence in closing:
            whole.extend(
                separator(whole.text, "\n" if not is_cut else " "), self._review(sentence, whole.text)
            )
        flaws = [Flaw(each.kind, each.words) for each in whole.miscited] + [self._too_long] * is_cut
        if 2 * len("".join(self._repeats)) > len(whole.text):
            flaws.append(Flaw("repeat", self._repeats[0]))
        return Checked(
            whole.text,
            tuple(dict.fromkeys(flaws)),
            tuple(dict.fromkeys(whole.citations)),
            tuple(whole.untranslated),
        )

    @property
    def _too_long(self) -> Flaw:
        return Flaw("too_long", str(self._standards.max_length))

    @property
    def _has_substance(self) -> bool:
        return len(self._fresh) >= _LEAST_SUBSTANCE or bool(self._standards.answering)

    def _take(self, spans: list[tuple[int, int]]) -> None:
        position = 0
        for start, end in spans:
            raw, gap, position = self._buffer[start:end], self._buffer[position:start], end
            if not self._voice.is_finished and (own := self._voice.own_words(raw, self._accepted.text)):
                for piece_gap, sentence in self._unwrapped(own):
                    self._accept(gap if piece_gap is None else piece_gap, sentence)
        self._buffer = self._buffer[position:]

    def _unwrapped(self, unit: str) -> list[tuple[str | None, str]]:
        """A unit's sentences, all but the first with a gap before it. Some models quote a whole speech."""
        is_speech = (
            not self._accepted.text and quotation_spans(unit) == [(0, len(unit))] and is_complete(unit)
        )
        if is_speech and not self._review(unit, "").citations:
            unit = unit[1:-1]
            sentences = [unit[start:end] for start, end in unit_spans(unit)]
        else:
            sentences = split_sentences(unit) if has_open_quotation(unit) else [unit]
        return [(" " * (f" {s}" in unit) if index else None, s) for index, s in enumerate(sentences)]

    def _accept(self, gap: str, sentence: str) -> None:
        so_far = self._accepted.text
        if self._overflow or self._is_over_length(without_marks(so_far + gap + sentence)):
            self._overflow.append(sentence)
            return
        reviewed = self._review(sentence, so_far)
        words = without_marks(reviewed.text)
        if words.strip(" .。") in ("", REMOVED):
            return
        self._accepted.extend(separator(so_far, gap), reviewed)
        new = substance(words, self._voice.names)
        # "I do not know" may be needed more than once in a debate.
        if len(new) >= _LEAST_SUBSTANCE and self._standards.said.repeats(words):
            self._repeats.append(words)
        else:
            self._fresh |= new
        self._release()

    def _release(self) -> None:
        """Streams accepted text. What is shown cannot be retried, so a reply that begins badly is held."""
        accepted = self._accepted
        is_held = accepted.untranslated or (not self.released and (accepted.miscited or self._repeats))
        if self._on_sentence and self._has_substance and not is_held:
            self._on_sentence(accepted.text.removeprefix(self.released))
            self.released = accepted.text

    def _review(self, sentence: str, before: str) -> Reviewed:
        return self._standards.reviewer.review(sentence, before)

    def _is_over_length(self, text: str) -> bool:
        limit = self._standards.max_length * LENGTH_MARGIN
        return (
            length_of(text, self._standards.language) > limit or len(text) > limit * _MOST_CHARACTERS_PER_WORD
        )


def _closing_question(sentences: list[str]) -> list[str]:
    """The question that ends the sentences, with any one after it, such as "Cautious first, please"."""
    ending = sentences[-2:]
    return ending[next((index for index, each in enumerate(ending) if is_question(each)), len(ending)) :]


def _has_whole_word(text: str) -> bool:
    if text.startswith("["):
        return len(text) > 24
    return len(text) > 24 or any(character.isspace() or not character.isascii() for character in text[1:])
