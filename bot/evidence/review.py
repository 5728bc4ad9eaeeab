"""Checks what one sentence claims to take from the sources, and marks it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.sources import Citation
from bot.evidence.figures import figures
from bot.evidence.library import Excerpt, Library
from bot.evidence.marks import PLAIN_CITATION, mark, with_plain_citations, without_links
from bot.evidence.quotes import QuoteFinder, is_quotable, quotation_spans
from bot.evidence.terms import terms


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
        cited = [int(number) for number in PLAIN_CITATION.findall(text)]
        known = [number for number in dict.fromkeys(cited) if number in self._library.numbers]
        pieces, quotations, unquoted = self._check_quotations(text, known)
        unsourced, supports = self._check_figures(unquoted, known, quotations)
        # A number alone stands only for a source that the model had before it.
        marked = {citation.source for citation in quotations}
        plain = {
            e.source: self._closest(e.source, text) for e in self._excerpts if e.source in known
        } | supports
        others = [_citation_of(excerpt) for number, excerpt in plain.items() if number not in marked]
        return Reviewed(
            with_final_marks("".join(pieces), [mark(citation) for citation in others]),
            (*quotations, *others),
            unsourced,
            unlinked != sentence
            or len(known) < len(set(cited))
            or any(citation.result == "not_found" for citation in quotations),
        )

    def _check_quotations(self, text: str, cited: list[int]) -> tuple[list[str], list[Citation], str]:
        """The pieces of the marked text, the citations, and the words that no source vouches for."""
        pieces, citations, unquoted, position = [], [], [], 0
        for start, end in quotation_spans(text):
            before, quotation = (
                PLAIN_CITATION.sub("", part) for part in (text[position:start], text[start:end])
            )
            citation = self._check(text[start + 1 : end - 1], _numbers_after(text, end), cited)
            pieces += [before, quotation, f" {mark(citation)}" if citation else ""]
            unquoted += [before, "" if citation and citation.result == "found" else quotation]
            citations += [citation] if citation else []
            position = end
        rest = PLAIN_CITATION.sub("", text[position:])
        return [*pieces, rest], citations, " ".join((*unquoted, rest))

    def _check(self, quote: str, adjacent: list[int], in_sentence: list[int]) -> Citation | None:
        """None for quotation marks that claim nothing of a source."""
        if adjacent:
            return self._library.check(quote, [number for number in adjacent if number in in_sentence])
        if not is_quotable(quote):
            return None
        citation = self._library.check(quote, in_sentence or self._library.numbers)
        if citation.result == "found":
            return citation
        if QuoteFinder(f"{self._given}\n{self._spoken}").find(quote):
            return None
        return citation if in_sentence else citation.model_copy(update={"source": 0})

    def _check_figures(
        self, text: str, cited: list[int], quotations: Sequence[Citation]
    ) -> tuple[bool, dict[int, Excerpt]]:
        """Whether some figure has no source, and the passages that hold the others.

        People's own figures may be discussed, but not under a source's number.
        """
        wanted = figures(text)
        if not wanted:
            return False, {}
        for citation in quotations:
            wanted -= figures(citation.context)
        supports: dict[int, Excerpt] = {}
        for excerpt in self._excerpts:
            if (not cited or excerpt.source in cited) and (held := wanted & figures(excerpt.text)):
                supports.setdefault(excerpt.source, excerpt)
                wanted -= held
        return bool(wanted if cited else wanted - figures(self._given)), supports

    def _closest(self, number: int, text: str) -> Excerpt:
        words = set(terms(text))
        shown = (excerpt for excerpt in self._excerpts if excerpt.source == number)
        return max(shown, key=lambda excerpt: len(words.intersection(terms(excerpt.text))))


def with_final_marks(sentence: str, marks: Sequence[str]) -> str:
    """Before the full stop, so that the sentence still ends as one."""
    body = sentence.rstrip(".。!！?？")
    return f"{body} {''.join(marks)}{sentence[len(body) :]}" if marks else sentence


def _numbers_after(text: str, position: int) -> list[int]:
    run = re.match(r"[.,。、]?(?: ?\[\d{1,3}\])*", text[position:])
    return [int(number) for number in PLAIN_CITATION.findall(run[0] if run else "")]


def _citation_of(excerpt: Excerpt) -> Citation:
    return Citation(source=excerpt.source, page=excerpt.page, offset=excerpt.offset)
