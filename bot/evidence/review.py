"""Checks what one sentence claims to take from the sources, and marks it."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.core.sentences import split_sentences
from bot.core.sources import Citation
from bot.evidence.attribution import is_offered_as_quotation, is_part_of_the_grammar, names_a_source
from bot.evidence.figures import figures, numbers, written_numbers
from bot.evidence.library import Excerpt, Library
from bot.evidence.marks import PLAIN_CITATION, REMOVED, mark, with_plain_citations, without_links
from bot.evidence.quotes import QuoteFinder, is_quotable, quotation_spans
from bot.evidence.terms import terms

_NUMBERS = re.compile(r"(?: ?\[\d{1,3}\])+")
_NUMBERS_AFTER = re.compile(rf"[.,。、]?{_NUMBERS.pattern}")
# Without its partner, it would make words that were never checked look quoted.
_STRAY_QUOTE = re.compile(r'[“”「」『』]|(?<!\d)"')


@dataclass(frozen=True, slots=True)
class Reviewed:
    text: str
    citations: tuple[Citation, ...]
    has_unsourced_figure: bool
    invented: bool
    """It had a link, a source number or a quotation that does not hold up."""


class Reviewer:
    def __init__(self, library: Library, excerpts: Sequence[Excerpt], given: str, spoken: str) -> None:
        """`excerpts` are what the model was shown, `given` is what people wrote, `spoken` is the agents'."""
        self._library = library
        self._excerpts = excerpts
        self._given = given
        self._spoken = spoken

    def review(self, sentence: str) -> Reviewed:
        unlinked = without_links(sentence)
        text = with_plain_citations(unlinked).strip()
        cited = _numbers_in(text)
        checks = [(start, end, self._check(text, start, end)) for start, end in quotation_spans(text)]
        quotations = [citation for _, _, citation in checks if citation]
        unquoted = text
        for start, end, citation in reversed(checks):
            if citation and citation.result == "found":
                unquoted = f"{unquoted[:start]} {unquoted[end:]}"
        unsourced, supports = self._check_figures(unquoted, self._known(cited), quotations)
        # A number alone stands only for a source that the model had before it, and for all the figures.
        shown = {e.source: self._closest(e.source, text) for e in self._excerpts if e.source in cited}
        plain = {} if unsourced else shown | supports
        marked = {citation.source for citation in quotations}
        others = [_citation_of(excerpt) for number, excerpt in plain.items() if number not in marked]
        written = _with_quotations_marked(text, checks, {*plain, *marked})
        in_place = _numbers_in(written)
        return Reviewed(
            with_final_marks(written, [mark(c) for c in others if c.source not in in_place]),
            (*quotations, *others),
            unsourced,
            unlinked != sentence
            or self._known(cited) != cited
            or any(citation.result == "not_found" for citation in quotations),
        )

    def _known(self, cited: list[int]) -> list[int]:
        return [number for number in cited if number in self._library.numbers]

    def _check(self, text: str, start: int, end: int) -> Citation | None:
        """None for quotation marks that claim nothing of a source."""
        inside, after = text[start + 1 : end - 1], _NUMBERS_AFTER.match(text, end)
        adjacent = _numbers_in(after[0] if after else inside)
        in_sentence = self._known(_numbers_in(text))
        quote = PLAIN_CITATION.sub("", inside)
        if not (adjacent or is_quotable(quote)):
            return None
        sources = self._known(adjacent) if adjacent else in_sentence or self._library.numbers
        citation = self._library.check(quote, sources)
        if citation.result != "found" and quote != inside:
            # The number may be the source's own footnote mark.
            with_footnote = self._library.check(inside, sources)
            citation = with_footnote if with_footnote.result == "found" else citation
        if citation.result == "found":
            return citation
        if any(e.source in sources and _is_title(quote, e.title) for e in self._excerpts):
            return None
        if citation.result == "too_short":
            # Without a number, its mark would read as that of an unsourced figure.
            return citation.model_copy(update={"source": sources[0]}) if sources else None
        if adjacent:
            return citation
        is_from_the_floor = not names_a_source(text[:start]) and self._floor.find(quote)
        if is_from_the_floor or not is_offered_as_quotation(text, start, end):
            return None
        return citation if in_sentence else citation.model_copy(update={"source": 0})

    @cached_property
    def _floor(self) -> QuoteFinder:
        return QuoteFinder(f"{self._given}\n{self._spoken}")

    @cached_property
    def _given_figures(self) -> set[str]:
        return figures(self._given)

    def _check_figures(
        self, text: str, cited: list[int], quotations: Sequence[Citation]
    ) -> tuple[bool, dict[int, Excerpt]]:
        """Whether some figure has no source, and the passages that hold the others.

        People's own figures may be discussed, but not under a source's number.
        """
        wanted = figures(text)
        if cited:
            wanted |= written_numbers(text)
        elif wanted:
            wanted -= self._given_figures
        for citation in quotations:
            wanted -= numbers(citation.context)
        supports: dict[int, Excerpt] = {}
        for excerpt in self._excerpts:
            if wanted and (not cited or excerpt.source in cited):
                there = numbers(f"{excerpt.title}\n{excerpt.text}") if cited else _echoed(excerpt.text, text)
                if held := wanted & there:
                    supports.setdefault(excerpt.source, excerpt)
                    wanted -= held
        return bool(wanted), supports

    def _closest(self, number: int, text: str) -> Excerpt:
        words = set(terms(text))
        shown = (excerpt for excerpt in self._excerpts if excerpt.source == number)
        return max(shown, key=lambda excerpt: len(words.intersection(terms(excerpt.text))))


def with_final_marks(sentence: str, marks: Sequence[str]) -> str:
    """Before the full stop, so that the sentence still ends as one."""
    body = sentence.rstrip(".。!！?？")
    return f"{body} {''.join(marks)}{sentence[len(body) :]}" if marks else sentence


def _with_quotations_marked(
    text: str, checks: Sequence[tuple[int, int, Citation | None]], standing: Container[int]
) -> str:
    """The model's own numbers go, except where the sentence needs them."""

    def prose(start: int, end: int) -> str:
        def renumber(run: re.Match[str]) -> str:
            if not is_part_of_the_grammar(text[: start + run.start()]):
                return ""
            kept = "".join(f"[{number}]" for number in _numbers_in(run[0]) if number in standing)
            return f" {kept or REMOVED}"

        return _STRAY_QUOTE.sub("", _NUMBERS.sub(renumber, text[start:end]))

    written, position = "", 0
    for start, end, citation in checks:
        written += prose(position, start) + PLAIN_CITATION.sub("", text[start:end])
        written += f" {mark(citation)}" if citation else ""
        position = end
    return (written + prose(position, len(text))).strip()


def _numbers_in(text: str) -> list[int]:
    return list(dict.fromkeys(map(int, PLAIN_CITATION.findall(text))))


def _is_title(quote: str, title: str) -> bool:
    words = terms(quote)
    return bool(words) and terms(title)[: len(words)] == words


def _echoed(passage: str, claim: str) -> set[str]:
    """The figures that code may give a source's number. A bare 15, or 15% of something else, is chance."""
    words = {word for word in terms(claim) if not word[0].isdigit()} - set(terms("percent million billion"))
    alike = (sentence for sentence in split_sentences(passage) if words.intersection(terms(sentence)))
    return {figure for figure in numbers("\n".join(alike)) if len(figure) > 2 or not figure.isdigit()}


def _citation_of(excerpt: Excerpt) -> Citation:
    return Citation(source=excerpt.source, page=excerpt.page, offset=excerpt.offset)
