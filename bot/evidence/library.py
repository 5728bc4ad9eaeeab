"""A discussion's sources, indexed for choosing passages and for finding quotations."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.core.language import estimate_tokens, language_of
from bot.core.sentences import sentence_spans
from bot.core.sources import Citation, Source
from bot.evidence.folding import skeleton
from bot.evidence.passages import Passage, PassageIndex, choose_passages
from bot.evidence.quotes import QuoteFinder, is_quotable
from bot.evidence.terms import terms

_LEAST_RESEMBLING_WORDS = {"en": 4, "ja": 8}
_LANGUAGE_SAMPLE = 5000
_ORIGINAL_CANDIDATE_CHARS = 1500
# Of a translated quotation's words, once they are translated back.
_SHARE_IN_ORIGINAL = 0.5
# Of a quotation's runs of letters. One misread letter in ten leaves about this many whole.
_SHARE_IN_SCAN = 0.65


@dataclass(frozen=True, slots=True)
class Excerpt:
    source: int
    """Its number, from 1."""
    title: str
    text: str
    offset: int
    page: int | None

    def citation(self) -> Citation:
        return Citation(source=self.source, page=self.page, offset=self.offset)


class IndexedSource:
    """One source with its indexes. Building it takes time in proportion to the text: use a thread."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.passages = PassageIndex(source.text)
        self.quotes = QuoteFinder(source.text)
        self.language = language_of(source.text[:_LANGUAGE_SAMPLE])
        self.tokens = estimate_tokens(source.text)


class Library:
    def __init__(self, sources: Sequence[IndexedSource] = (), numbers: Iterable[int] | None = None) -> None:
        self._sources = sources
        wanted = range(1, len(sources) + 1) if numbers is None else numbers
        self.numbers = [number for number in wanted if self[number].source.text]
        self.readings = [number for number in self.numbers if not self[number].source.credit]
        """The numbers of the sources that members gave, and that no search found."""

    def __getitem__(self, number: int) -> IndexedSource:
        return self._sources[number - 1]

    def only(self, numbers: Iterable[int]) -> "Library":
        return Library(self._sources, numbers)

    def excerpts(
        self,
        numbers: Sequence[int],
        query: str,
        budget_chars: int,
        without: Iterable[Excerpt] = (),
        fill: bool = False,
    ) -> list[Excerpt]:
        """The passages of these sources that bear on the query, best first. `fill` adds others after them."""
        skip = {(numbers.index(each.source), each.offset) for each in without if each.source in numbers}
        chosen = choose_passages(
            [self[number].passages for number in numbers], query, budget_chars, skip, fill
        )
        return [self._excerpt(numbers[position], passage) for position, passage in chosen]

    def cited(self, citations: Iterable[Citation]) -> list[Excerpt]:
        """The passages that these citations point to, each once."""
        found = []
        for citation in citations:
            if citation.source and citation.offset is not None:
                passages = self[citation.source].passages.passages
                if after := bisect_right(passages, citation.offset, key=lambda passage: passage.start):
                    found.append(self._excerpt(citation.source, passages[after - 1]))
        return list(dict.fromkeys(found))

    def closest(self, number: int, sentence: str) -> Citation:
        """Cite a source for a sentence that only gives its number, at a passage that shares its words."""
        words = set(terms(sentence))
        best = self.excerpts([number], sentence, _ORIGINAL_CANDIDATE_CHARS)[:1]
        return next(
            (e.citation() for e in best if len(words & set(terms(e.text))) > 1), Citation(source=number)
        )

    def find(self, quote: str, numbers: Iterable[int]) -> Citation | None:
        """Find a quotation, however short, in the first of these sources that holds it."""
        for number in numbers:
            if match := self[number].quotes.find(quote, in_speech=True):
                fields = {"context": match.context, "page": match.page, "offset": match.start}
                return Citation(source=number, quote=quote, result="found").model_copy(update=fields)
        return None

    def check(self, quote: str, numbers: Collection[int]) -> Citation:
        """Look for a quotation, and say the result. A miss names a source only if just one was searched."""
        only = next(iter(numbers)) if len(numbers) == 1 else 0
        if not is_quotable(quote):
            return Citation(source=only, quote=quote, result="too_short")
        found = self.find(quote, numbers) or self.near_scan(quote, numbers)
        return found or Citation(source=only, quote=quote, result="not_found")

    def near_scan(self, quote: str, numbers: Iterable[int]) -> Citation | None:
        """An `unchecked` citation, if the quotation nearly matches text that OCR may have misread."""
        scans = [number for number in numbers if self[number].source.pages.scanned]
        size = 4 if skeleton(quote).isascii() else 2
        wanted = _letter_runs(quote, size)
        for excerpt in self.excerpts(scans, quote, _ORIGINAL_CANDIDATE_CHARS) if scans and wanted else ():
            source = self[excerpt.source].source
            # The quotation may run on into the passages on either side.
            start, end = max(0, excerpt.offset - len(quote)), excerpt.offset + len(excerpt.text) + len(quote)
            shared = wanted & _letter_runs(source.text[start:end], size)
            if source.pages.is_scanned(excerpt.page) and len(shared) >= _SHARE_IN_SCAN * len(wanted):
                fields = {"quote": quote, "result": "unchecked", "context": " ".join(excerpt.text.split())}
                return excerpt.citation().model_copy(update=fields)
        return None

    def resembles(self, quote: str) -> bool:
        """Whether a passage has most of the quotation's words in order, as if it had been altered."""
        words = terms(quote)
        if len(words) < _LEAST_RESEMBLING_WORDS[language_of(quote) or "en"]:
            return False
        pairs = set(pairwise(words))
        passages = self.excerpts(self.numbers, quote, _ORIGINAL_CANDIDATE_CHARS)
        return any(len(pairs.intersection(pairwise(terms(p.text)))) > 0.6 * len(pairs) for p in passages)

    def is_title(self, quote: str) -> bool:
        words = terms(quote)
        return bool(words) and any(terms(self[n].source.title)[: len(words)] == words for n in self.numbers)

    def in_another_language(self, text: str, numbers: Iterable[int]) -> list[int]:
        language = language_of(text)
        return [number for number in numbers if language and self[number].language not in (language, None)]

    def original_of(self, translated_back: str, numbers: Sequence[int]) -> Citation | None:
        """The sentence that a translated quotation most likely renders, if one has enough of its words."""
        nearest = self.nearest(translated_back, numbers, _SHARE_IN_ORIGINAL)
        return nearest and nearest.model_copy(update={"result": "translated"})

    def nearest(self, text: str, numbers: Sequence[int], least_share: float) -> Citation | None:
        """The sentence that has most of the text's words, as `context`, if it has that share of them."""
        words = set(terms(text))
        candidates = [
            (len(words.intersection(terms(excerpt.text[start:end]))), excerpt, start, end)
            for excerpt in self.excerpts(numbers, text, _ORIGINAL_CANDIDATE_CHARS)
            for start, end in sentence_spans(excerpt.text)
        ]
        if not (words and candidates):
            return None
        shared, excerpt, start, end = max(candidates, key=lambda candidate: candidate[0])
        found = excerpt.citation().model_copy(update={"context": " ".join(excerpt.text[start:end].split())})
        return found if shared >= least_share * len(words) else None

    def _excerpt(self, number: int, passage: Passage) -> Excerpt:
        return Excerpt(number, self[number].source.title, passage.text, passage.start, passage.page)


def _letter_runs(text: str, size: int) -> set[str]:
    letters = skeleton(text)
    return {letters[start : start + size] for start in range(len(letters) - size + 1)}
