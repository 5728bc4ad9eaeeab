"""Checks what a sentence claims as evidence, and marks it. The sentence's own words never change."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from bot.core.language import language_of, length_of
from bot.core.sentences import split_sentences
from bot.core.sources import Citation
from bot.evidence.attribution import Claim, figure_claim, gives_to_reading, names_participant, quotation_claim
from bot.evidence.figures import SHARE, YEAR, Figure, figures
from bot.evidence.library import Excerpt, Library
from bot.evidence.marks import (
    PLAIN_CITATION,
    UNSOURCED,
    mark,
    with_plain_citations,
    without_links,
    without_marks,
)
from bot.evidence.quotes import QuoteFinder
from bot.evidence.spans import quotation_spans, unit_spans
from bot.evidence.support import SourceFigures, Support, worth_reading

_NUMBERS_AFTER = re.compile(r"[.,。、]? ?(?P<numbers>\[\d{1,3}\](?: ?\[\d{1,3}\])*)")
_DOUBT_AFTER = re.compile(r"[.,。、]? ?\[(?:\?|(?:\d+ )?✗)\]")
# Anything shorter is a term or a scare quote, unless a source's number follows it directly.
_SHORTEST_CLAIM = {"en": 3, "ja": 9}
_SHORTEST_JAPANESE_GIVEN_TO_A_SOURCE = 5
# These bound the time that one sentence takes on the event loop.
_FIGURE_PASSAGE_CHARS, _MOST_FIGURES = 12_000, 12
_MOST_OPERANDS = 6
# By how many shared words another figure must fit better, for a figure to be given to the wrong thing.
_RIVAL_LEAD = 0.9


@dataclass(frozen=True, slots=True)
class Miscited:
    """Something that is given to a source at hand, and is not there."""

    kind: Literal["quotation", "figure", "number"]
    words: str


@dataclass(slots=True)
class Reviewed:
    """A text with its marks, and what the checks found in it."""

    text: str
    citations: list[Citation] = field(default_factory=list)
    miscited: list[Miscited] = field(default_factory=list)
    untranslated: list[str] = field(default_factory=list)
    """Texts that can be checked only in their source's language. Review again with their translations."""

    def extend(self, gap: str, more: "Reviewed") -> None:
        self.text += gap + more.text
        self.citations += more.citations
        self.miscited += more.miscited
        self.untranslated += more.untranslated


@dataclass(frozen=True)
class Reviewer:
    library: Library
    given: str = ""
    """What people wrote: the topic, and members' points."""
    spoken: str = ""
    """The agents' recent statements, with their marks."""
    names: Sequence[str] = ()
    """The names of those who take part."""
    translations: Mapping[str, str] = field(default_factory=dict)
    checks_figures: bool = True

    def review(self, sentence: str, before: str = "") -> Reviewed:
        """Check and mark one sentence. `before` is the same speaker's text so far, with its marks."""
        return _SentenceReview(self, with_plain_citations(without_links(sentence)).strip(), before).run()

    def review_all(self, text: str) -> Reviewed:
        """Check and mark a whole text, as one paragraph."""
        text, whole = " ".join(text.split()), Reviewed("")
        for start, end in unit_spans(text):
            if (part := self.review(text[start:end], whole.text)).text:
                whole.extend(" " * bool(whole.text and text[start - 1] == " "), part)
        return whole

    @cached_property
    def earlier_words(self) -> QuoteFinder:
        return QuoteFinder(f"{self.given}\n{without_marks(self.spoken)}")

    @cached_property
    def earlier_figures(self) -> list[tuple[Figure, bool]]:
        """The figures that anyone has already given, each with whether it was marked as doubtful."""
        text = f"{self.given}\n{self.spoken}"
        return [(figure, _is_doubted(text, figure.end)) for figure in figures(text)]

    @cached_property
    def doubted_quotations(self) -> QuoteFinder:
        spans = (span for span in quotation_spans(self.spoken) if _is_doubted(self.spoken, span[1]))
        return QuoteFinder("\n".join(self.spoken[start:end] for start, end in spans))


class _SentenceReview:
    def __init__(self, reviewer: Reviewer, text: str, before: str) -> None:
        self._reviewer, self._library = reviewer, reviewer.library
        self._text, self._before = text, before
        self._cited = self._known(text)
        self._quotations = quotation_spans(text)
        self._prose = text
        for start, end in self._quotations:
            self._prose = self._prose[: start + 1] + "_" * (end - start - 2) + self._prose[end - 1 :]
        self._figures = figures(self._prose) if reviewer.checks_figures else []
        self._result = Reviewed(text)
        self._edits: dict[tuple[int, int], str] = {}
        """What replaces each span. Only marks are ever replaced or put in."""

    def run(self) -> Reviewed:
        for start, end in self._quotations:
            self._check_quotation(start, end)
        for figure in [figure for figure in self._figures if not figure.is_label][:_MOST_FIGURES]:
            self._check_figure(figure)
        self._check_numbers()
        for (start, end), written in sorted(self._edits.items(), reverse=True):
            self._result.text = self._result.text[:start] + written + self._result.text[end:]
        return self._result

    def _check_quotation(self, start: int, end: int) -> None:
        inside, after = self._text[start + 1 : end - 1], _NUMBERS_AFTER.match(self._text, end)
        quote, adjacent = PLAIN_CITATION.sub("", inside), after["numbers"] if after else inside
        language, is_numbered = language_of(quote) or "en", bool(PLAIN_CITATION.search(adjacent))
        if not (is_numbered or length_of(quote, language) >= _SHORTEST_CLAIM[language]):
            # Japanese puts a source's number after the verb, and says much in a few characters.
            is_japanese = language == "ja" and len(quote) >= _SHORTEST_JAPANESE_GIVEN_TO_A_SOURCE
            if not (is_japanese and self._claim_of(quote, start, end) == "source"):
                return
        named = self._known(adjacent) or self._cited
        # A true quotation under the wrong number gets the right one. One inside it may be a footnote's.
        everywhere = list(dict.fromkeys((*named, *self._library.numbers)))
        citation = self._library.find(quote, everywhere) or self._library.find(inside, named)
        if citation is None:
            claim = "source" if is_numbered else self._claim_of(quote, start, end)
            if claim == "outside":
                self._edits[end, end] = f" {UNSOURCED}"
            if claim != "source" or self._library.is_title(quote):
                return
            citation = self._not_found(quote, named)
        self._result.citations.append(citation)
        if after and (first := PLAIN_CITATION.search(self._text, after.start("numbers"))):
            self._edits[first.span()] = mark(citation)
        else:
            self._edits[end, end] = f" {mark(citation)}"

    def _claim_of(self, quote: str, start: int, end: int) -> Claim:
        reviewer, lead = self._reviewer, self._prose[:start]
        if reviewer.doubted_quotations.find(quote, in_speech=True):
            # It does not lose its mark by being repeated, but whoever disputes it is not at fault.
            return "speech" if names_participant(lead, reviewer.names) else "outside"
        if not gives_to_reading(lead, reviewer.names) and reviewer.earlier_words.find(quote, in_speech=True):
            return "speech"
        claim = quotation_claim(self._prose, start, end, self._before, reviewer.names)
        if claim in ("fact", "outside") and (
            self._library.resembles(quote) or self._library.near_scan(quote, self._library.numbers)
        ):
            return "source"
        return "outside" if claim == "source" and not self._library.numbers else claim

    def _not_found(self, quote: str, named: list[int]) -> Citation:
        candidates = named or self._library.numbers
        if misread := self._library.near_scan(quote, dict.fromkeys((*named, *self._library.numbers))):
            return misread
        if foreign := self._library.in_another_language(quote, candidates):
            original = self._library.original_of(self._translation(quote), foreign)
            if original or foreign == candidates:
                unchecked = Citation(source=foreign[0], result="translated")
                return (original or unchecked).model_copy(update={"quote": quote})
        self._result.miscited.append(Miscited("quotation", quote))
        return Citation(source=named[0] if len(named) == 1 else 0, quote=quote, result="not_found")

    def _check_figure(self, figure: Figure) -> None:
        claim = figure_claim(self._prose, figure, self._before, self._reviewer.names)
        if claim == "source" and not self._library.numbers:
            claim = "outside"
        is_theirs = names_participant(self._prose[: figure.start], self._reviewer.names)
        doubts = [
            is_doubted for other, is_doubted in self._reviewer.earlier_figures if figure.stands_for(other)
        ]
        # Someone else's figure may be disputed, and repeated unless it was doubted, but never cited.
        if claim == "speech" or (is_theirs and doubts):
            return
        is_repeated = claim == "fact" and not all(doubts)
        # A price, a count or a year from everyday knowledge needs no source, unless it is given to one.
        is_evidence = claim == "source" or figure.is_statistic or (claim == "outside" and figure.unit != YEAR)
        needs_source = is_evidence and not (figure.is_casual or is_repeated)
        if figure.unit == YEAR and not needs_source:
            return
        support = self._support(figure, translates=needs_source)
        lead = _RIVAL_LEAD if claim == "source" and needs_source else 2 * _RIVAL_LEAD
        if (support.rival_lead or 0) <= lead and not (support.is_reversed and needs_source):
            if support.passage and support.shares_words and figure.is_statistic and not self._cited:
                self._cite(support.passage)
            # A round share turns up in any text by chance, as other figures seldom do.
            is_chance = not support.shares_words and (figure.unit == SHARE or claim == "outside")
            if not needs_source or (support.passage and not is_chance):
                return
        if self._is_worked_out(figure, support):
            return
        self._edits[figure.end, figure.end] = f" {UNSOURCED}"
        if claim == "source":
            self._result.miscited.append(Miscited("figure", self._text[figure.start : figure.end]))

    def _is_worked_out(self, figure: Figure, support: Support) -> bool:
        """Whether it follows from a passage's figures, or the speaker's others, which are checked too."""
        earlier = [each for each in figures(self._before) if not _is_doubted(self._before, each.end)]
        # Two spellings of one false share must not vouch for each other.
        beside = [
            each
            for each in self._figures
            if (each.start < figure.start or each.unit != figure.unit)
            and (each.end, each.end) not in self._edits
        ]
        own = [
            each
            for each in earlier + beside
            if not (each.is_label or (each.is_casual and each.unit == SHARE))
        ]
        return figure.follows_from(own[-_MOST_OPERANDS:]) or (
            not support.passage and figure.follows_from(support.nearby)
        )

    @cached_property
    def _source_figures(self) -> SourceFigures:
        numbers, words = self._cited or self._library.numbers, without_marks(self._text)
        is_partial = sum(len(self._library[number].source.text) for number in numbers) > _FIGURE_PASSAGE_CHARS
        if is_partial and self._library.in_another_language(words, numbers):
            words += f" {self._translation(words)}"
        passages = self._library.excerpts(numbers, words, _FIGURE_PASSAGE_CHARS, fill=True)
        return SourceFigures(worth_reading(passages, words) if is_partial else passages)

    def _support(self, figure: Figure, translates: bool) -> Support:
        # Blanked, so that the figure keeps its place.
        sentence = PLAIN_CITATION.sub(lambda number: " " * len(number[0]), self._prose)
        before = "".join(split_sentences(without_marks(self._before))[-1:])
        context = " ".join((before, *(self._text[start:end] for start, end in self._quotations)))
        support = self._source_figures.support(figure, sentence, self._figures, context)
        if not (support.passage and self._library.in_another_language(sentence, [support.passage.source])):
            return support
        # Across languages the words can be compared only in translation, which is not worth a call
        # unless the figure could be mistaken for another.
        is_ambiguous = translates and support.rival_lead is not None
        translation = self._translation(without_marks(self._text)) if is_ambiguous else ""
        said = figures(translation)
        if (same := next((each for each in said if each.stands_for(figure)), None)) is None:
            return replace(support, shares_words=True, rival_lead=None)
        support = self._source_figures.support(same, translation, said, "")
        # A translation's words are not the speaker's own, so they count for half.
        return replace(support, shares_words=True, rival_lead=(support.rival_lead or 0) / 2)

    def _translation(self, text: str) -> str:
        if text not in self._reviewer.translations:
            self._result.untranslated.append(text)
        return self._reviewer.translations.get(text, "")

    def _cite(self, passage: Excerpt) -> None:
        """Add the number of the source that has a figure, so that members can open it."""
        # Beside a quotation's own mark, a plain number would seem to vouch for the quotation.
        if not (self._quotations or self._result.citations):
            self._result.citations.append(passage.citation())
            stop = len(self._text.rstrip(".。!！?？"))
            self._edits[stop, len(self._text)] = f" [{passage.source}]{self._text[stop:]}"

    def _check_numbers(self) -> None:
        """Check the sources' numbers that follow no quotation."""
        for written in PLAIN_CITATION.finditer(self._prose):
            number = int(written[1])
            if written.span() in self._edits:
                continue
            if number not in self._library.numbers:
                self._edits[written.span()] = UNSOURCED
                self._result.miscited.append(Miscited("number", written[0]))
            elif all(citation.source != number for citation in self._result.citations):
                self._result.citations.append(self._library.closest(number, self._text))

    def _known(self, text: str) -> list[int]:
        cited = dict.fromkeys(map(int, PLAIN_CITATION.findall(text)))
        return [number for number in cited if number in self._library.numbers]


def _is_doubted(text: str, end: int) -> bool:
    return bool(_DOUBT_AFTER.match(text, end))
