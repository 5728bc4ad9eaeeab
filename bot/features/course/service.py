"""What people can do with a channel's readings: add, list, remove, and draw on them."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from hashlib import sha256
from heapq import nlargest
from zlib import crc32

from bot.core.answers import Answer
from bot.core.discussion import Place
from bot.core.echoes import as_word
from bot.core.errors import MoothallError
from bot.core.events import Member, ReferenceAdded
from bot.core.feature import Translate
from bot.core.language import language_of
from bot.core.personas import name_key
from bot.core.sources import PAGE_BREAK, Document, Source
from bot.engine.dependencies import Dependencies
from bot.engine.discussions import Actor
from bot.engine.service import FeatureService, Service
from bot.engine.sessions import Sessions
from bot.engine.source_index import INDEXES
from bot.features.course import search
from bot.features.course.search import Part, PartKey
from bot.features.course.state import Details, Reading, course_of
from bot.features.course.store import SqlCourses

_PARTS_PER_QUESTION = 10
_SAMPLED_PARTS = 16
# A discussion keeps its own copy of each, whole, so that any quotation from it can be checked.
_MOST_IN_A_DISCUSSION, _MOST_CHARACTERS = 5, 3_000_000
_LANGUAGE_SAMPLE = 5000
_EVERY_ONE = 1_000_000
_SNIPPET, _AROUND = 100, 500
_BY_NUMBER = re.compile(
    r"(?:\breading |資料 ?)#?(\d{1,6})(?!\d| ?(?:[つ個本件点冊頁]|ページ|books|pages|hours|minutes))"
)
_THE_NEWEST = re.compile(r"(?:newest|latest|last|this week['’]s) reading|(?:最新|今週)の資料")
_THE_OTHERS = re.compile(r"\b(?:others?|earlier|previous|rest|all the)\b|他の|ほかの|以前の|前回|これまで")
_NO_PLAIN_WORD = re.compile(r"\d|\.[a-z]{2,4}$|(?:\S+ ){3}")


class Courses(FeatureService):
    def __init__(self, service: Service, sessions: Sessions, deps: Dependencies) -> None:
        super().__init__(service, sessions, deps)
        self._store = SqlCourses(deps.store.database)

    async def readings(self, place: Place) -> list[Reading]:
        return await self._store.readings(course_of(place))

    async def numbered(self, place: Place, number: int) -> Reading:
        if found := next((each for each in await self.readings(place) if each.number == number), None):
            return found
        raise MoothallError("course.no_such_reading", number=number)

    async def add(
        self, place: Place, document: Document, adder: str, owner: str = ""
    ) -> tuple[Reading, bool]:
        """Gives the reading, and whether it is new. `owner` is whose file it is, if not the adder's."""
        details, parts, index = await asyncio.to_thread(prepared, document)
        now = self._deps.clock.now()
        return await self._store.add(course_of(place), adder, owner or adder, details, parts, index, now)

    async def remove(self, place: Place, number: int, actor: Actor) -> Reading:
        reading = await self.numbered(place, number)
        if not (actor.controls(reading.adder) or actor.controls(reading.owner)):
            raise MoothallError("course.not_yours")
        await self._store.remove(reading.id)
        await self._purge(1)
        return reading

    async def remove_courses(self, server: str, channel: str = "") -> None:
        await self._purge(await self._store.remove_courses(server, channel))
        # A deleted channel's discussions are erased with their threads.
        for header in () if channel else await self._service.history(server, _EVERY_ONE):
            await self._service.privacy.unshare(header.id)

    async def forget(self, member: str) -> int:
        return await self._purge(await self._store.forget(member))

    async def expire(self, before: float) -> None:
        await self._purge(await self._store.expire(before))

    async def excerpts(self, place: Place, about: str, translate: Translate | None) -> list[Document]:
        """The parts that bear on the text, each on its own page; with no text, a sample of the newest."""
        if not (readings := await self._used(place)):
            return []
        if not about:
            return [await self.sample(readings[-1])]
        language, named = language_of(about), _named_in(about, readings)
        if translate and language and any(each.details.language not in (language, None) for each in readings):
            about = f"{about} {await translate(about)}"
        scores = await self._scores(place, readings, about)
        if named:
            return [await self.sample(each, scores) for each in named]
        chosen: defaultdict[str, list[int]] = defaultdict(list)
        for reading, part in nlargest(_PARTS_PER_QUESTION, scores, key=scores.__getitem__):
            chosen[reading].append(part)
        # A small course is given whole, since an answer may have none of its question's words.
        is_small = sum(each.details.part_count for each in readings) <= _PARTS_PER_QUESTION
        if not (chosen or is_small):
            chosen[readings[-1].id] = [0]
        return [
            await self._document(r, None if is_small else chosen[r.id])
            for r in readings
            if is_small or r.id in chosen
        ]

    async def sample(self, reading: Reading, scores: Mapping[PartKey, float] = {}) -> Document:
        """Parts from all through a reading, and those that score best; or the whole of a short one."""
        count, own = reading.details.part_count, (key for key in scores if key[0] == reading.id)
        best = {part for _, part in nlargest(_PARTS_PER_QUESTION, own, key=scores.__getitem__)}
        spread = {count * n // _SAMPLED_PARTS for n in range(_SAMPLED_PARTS)}
        return await self._document(reading, best | spread)

    async def passage(self, place: Place, pointer: str) -> tuple[Source, str, int | None]:
        """The source, the text around a cited place, and its page, from what `passage_pointer` made."""
        title, page, length, snippet = map(int, pointer.split(":"))
        headers = await self._service.in_threads([place.thread]) if place.thread else []
        sources = [source for header in headers for source in (await self._service.state(header.id)).sources]
        for reading in await self.readings(place):
            if _checksum(reading.details.title) == title:
                sources.append(Source.of(await self._document(reading)))
        for source in (each for each in sources if _checksum(each.title) == title):
            if text := await asyncio.to_thread(_text_around, source.text, page, length, snippet):
                return source, text, page or None
        raise MoothallError("course.passage_gone")

    async def references(self, place: Place, topic: str) -> list[ReferenceAdded]:
        """The readings that bear most on the topic, and then the newest, as far as there is room."""
        if not (readings := await self._used(place)):
            return []
        best: defaultdict[str, float] = defaultdict(float)
        for (reading_id, _), score in (await self._scores(place, readings, topic)).items():
            best[reading_id] = max(best[reading_id], score)
        chosen: list[Reading] = []
        for reading in sorted(readings, key=lambda each: (-best[each.id], -each.number)):
            size = sum(each.details.characters for each in (*chosen, reading))
            if len(chosen) < _MOST_IN_A_DISCUSSION and size <= _MOST_CHARACTERS:
                chosen.append(reading)
        added = [
            ReferenceAdded.of(
                await self._document(each), Member(id=each.owner, name="") if each.owner else None
            )
            for each in sorted(chosen, key=lambda each: each.number)
        ]
        return [each.model_copy(update={"from_channel": True}) for each in added if each.text.strip()]

    async def _used(self, place: Place) -> list[Reading]:
        if readings := await self.readings(place):
            await self._store.mark_used(course_of(place), self._deps.clock.now())
        return readings

    async def _scores(self, place: Place, readings: Sequence[Reading], text: str) -> Mapping[PartKey, float]:
        keys = search.keys_of(text)
        buckets = await self._store.buckets(course_of(place), list(keys))
        return await asyncio.to_thread(
            search.score, buckets, keys, sum(r.details.part_count for r in readings)
        )

    async def _document(self, reading: Reading, numbers: Collection[int] | None = None) -> Document:
        parts = await self._store.parts(reading.id, numbers)
        return reading.details.document(search.text_of(parts, reading.details.page_count))

    async def _purge(self, deleted: int) -> int:
        """Clears what was deleted from memory and from the database's files."""
        if deleted:
            INDEXES.clear()
            await self._deps.store.log.purge()
        return deleted


def prepared(document: Document) -> tuple[Details, list[Part], dict[int, bytes]]:
    """What is stored of a document: its details, its parts and their index. Use a thread."""
    parts = list(search.parts_of(document.text))
    details = Details(
        title=document.title,
        url=document.url,
        date=document.date,
        pages=document.pages,
        warnings=document.warnings,
        language=language_of(document.text[:_LANGUAGE_SAMPLE]),
        digest=sha256(document.text.encode(errors="replace")).hexdigest(),
        characters=len(document.text),
        page_count=document.text.count(PAGE_BREAK) + 1,
        part_count=len(parts),
    )
    return details, parts, search.index_of(parts)


def _named_in(question: str, readings: Sequence[Reading]) -> list[Reading]:
    """The readings that a question names by number or title, or as the newest, if it is on those alone."""
    if _THE_OTHERS.search(text := name_key(question)):
        return []
    numbers = {int(number) for number in _BY_NUMBER.findall(text)}
    numbers |= {readings[-1].number} if _THE_NEWEST.search(text) else set()

    def has_title(reading: Reading) -> bool:
        # A title such as "Homework" is as likely to be the question's subject.
        title = name_key(reading.details.title)
        return bool(_NO_PLAIN_WORD.search(title) and re.search(as_word(title), text))

    return [each for each in readings if each.number in numbers or has_title(each)][:_MOST_IN_A_DISCUSSION]


def passage_pointer(sources: Sequence[Source], answer: Answer) -> str:
    """Says where an answer's first passage is, for a button, which has little room and holds no words."""
    for citation in answer.citations:
        if citation.source and citation.offset is not None and citation.result == "found":
            source = sources[citation.source - 1]
            # No longer than the quotation, since the source may be only some parts of its reading.
            end = citation.offset + min(len(citation.quote), _SNIPPET)
            snippet = source.text[citation.offset : end].partition(PAGE_BREAK)[0]
            return f"{_checksum(source.title)}:{citation.page or 0}:{len(snippet)}:{_checksum(snippet)}"
    return ""


def _text_around(text: str, page: int, length: int, snippet: int) -> str:
    own = "".join(text.split(PAGE_BREAK)[max(page - 1, 0) :][:1])
    found = (at for at in range(len(own)) if _checksum(own[at : at + length]) == snippet)
    if (at := next(found, None)) is None:
        return ""
    start, end = max(at - _AROUND, 0), at + 2 * _AROUND
    return "…" * (start > 0) + own[start:end].strip() + "…" * (end < len(own))


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
