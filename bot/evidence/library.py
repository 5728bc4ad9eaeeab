"""A discussion's sources, indexed for choosing passages and for finding quotations."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from bot.core.sources import Citation, Source
from bot.evidence.passages import Passage
from bot.evidence.quotes import QuoteFinder, is_quotable
from bot.evidence.ranking import PassageIndex, choose


@dataclass(frozen=True, slots=True)
class Excerpt:
    source: int
    """Its number, from 1."""
    title: str
    text: str
    offset: int
    page: int | None


class Volume:
    """One source. Building it takes time in proportion to the text: use a thread."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.passages = PassageIndex(source.text)
        self.quotes = QuoteFinder(source.text)


class Library:
    def __init__(self, volumes: Sequence[Volume] = ()) -> None:
        self._volumes = volumes

    @property
    def numbers(self) -> list[int]:
        return [number for number, volume in enumerate(self._volumes, 1) if volume.source.text]

    @property
    def readings(self) -> list[int]:
        """The members' own."""
        return [number for number in self.numbers if not self._volumes[number - 1].source.credit]

    def excerpts(
        self, numbers: Sequence[int], query: str, budget_chars: int, without: Iterable[Citation] = ()
    ) -> list[Excerpt]:
        """The passages of these sources that bear on the query, less those that were cited."""
        volumes = [self._volumes[number - 1] for number in numbers]
        skip = {
            (numbers.index(excerpt.source), excerpt.offset)
            for excerpt in self.cited(without)
            if excerpt.source in numbers
        }
        chosen = choose([volume.passages for volume in volumes], query, budget_chars, skip)
        return [self._excerpt(numbers[position], passage) for position, passage in chosen]

    def cited(self, citations: Iterable[Citation]) -> list[Excerpt]:
        """The passages that these point to, each once."""
        found = []
        for citation in citations:
            if citation.source and citation.offset is not None:
                passages = self._volumes[citation.source - 1].passages.passages
                if after := bisect_right(passages, citation.offset, key=lambda passage: passage.start):
                    found.append(self._excerpt(citation.source, passages[after - 1]))
        return list(dict.fromkeys(found))

    def check(self, quote: str, numbers: Collection[int]) -> Citation:
        """Found in the first of these sources that holds it; else not found in the only one, or in none."""
        only = next(iter(numbers)) if len(numbers) == 1 else 0
        if not is_quotable(quote):
            return Citation(source=only, quote=quote, result="too_short")
        for number in numbers:
            if match := self._volumes[number - 1].quotes.find(quote):
                return Citation(
                    source=number,
                    quote=quote,
                    result="found",
                    context=match.context,
                    page=match.page,
                    offset=match.start,
                )
        return Citation(source=only, quote=quote, result="not_found")

    def _excerpt(self, number: int, passage: Passage) -> Excerpt:
        title = self._volumes[number - 1].source.title
        return Excerpt(number, title, passage.text, passage.start, passage.page)
