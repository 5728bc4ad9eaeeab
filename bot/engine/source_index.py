"""A discussion's sources: searching for them, indexing them, and translating what is looked up in them."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from bot.core.causes import Cause
from bot.core.errors import PROMPT_FAULTS, ModelError
from bot.core.language import Language, estimate_tokens, language_of, shorten
from bot.core.model import ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.core.search import Query
from bot.core.sources import Citation, Source
from bot.engine.caller import Account, Caller
from bot.engine.ports import Search
from bot.evidence.keywords import mentions
from bot.evidence.library import IndexedSource, Library
from bot.evidence.terms import terms

_LONGEST_TEXT = 400
_MOST_TRANSLATED = 6
# In characters: about four books of 300 pages.
_MOST_INDEXED, _MOST_INDEXES = 4_000_000, 200
_SOURCES_PER_SEARCH = 4
# Scholarly services return their best match however poor it is.
_LEAST_SHARED_TERMS = 2


def translation_request(texts: Sequence[str]) -> ModelRequest:
    """The request to translate texts, which must all be in one language, into the other."""
    numbered = {
        f"text_{number}": quoted(shorten(text, _LONGEST_TEXT)) for number, text in enumerate(texts, 1)
    }
    user = "\n".join(f"{name}: {text}" for name, text in numbered.items())
    return ModelRequest(
        phrase("translation", "translate.into_en" if language_of(texts[0]) == "ja" else "translate.into_ja"),
        user,
        max_tokens=2 * estimate_tokens(user) + 50,
        temperature=0,
        schema=object_schema({name: {"type": "string"} for name in numbered}),
    )


def read_translations(texts: Sequence[str], reply: str) -> dict[str, str]:
    """Each text's translation from the reply; empty for a text that it leaves out."""
    found = json_object(reply)
    return {text: text_field(found, f"text_{number}") for number, text in enumerate(texts, 1)}


class Indexes:
    """The indexes of the sources used last, which outlive the sessions that come and go at rest."""

    def __init__(self) -> None:
        self._built: OrderedDict[Source, Future[IndexedSource]] = OrderedDict()
        # One thread, so that many requests can fill neither the shared pool nor the interpreter.
        self._builder = ThreadPoolExecutor(1, "index")

    async def of(self, source: Source) -> IndexedSource:
        if source not in self._built:
            self._built[source] = self._builder.submit(IndexedSource, source)
            while len(self._built) > _MOST_INDEXES or sum(len(s.text) for s in self._built) > max(
                _MOST_INDEXED, len(source.text)
            ):
                self._built.popitem(last=False)
        self._built.move_to_end(source)
        built = self._built[source]
        # Others may be waiting for it too.
        return built.result() if built.done() else await asyncio.shield(asyncio.wrap_future(built))

    def clear(self) -> None:
        self._built.clear()


INDEXES = Indexes()


class SourceIndex:
    def __init__(self) -> None:
        self.translations: dict[str, str] = {}
        self._volumes: dict[Source, IndexedSource] = {}
        self._translating = asyncio.Lock()

    async def library(self, sources: Sequence[Source]) -> Library:
        sources, known = list(sources), self._volumes
        self._volumes = indexed = {
            source: known.get(source) or await INDEXES.of(source) for source in sources
        }
        return Library([indexed[source] for source in sources])

    async def translate(self, texts: Sequence[str], caller: Caller, account: Account) -> None:
        """Adds to `translations`, with one call for each language. What cannot be translated stays empty."""
        async with self._translating:
            new = [text for text in dict.fromkeys(texts) if text not in self.translations][:_MOST_TRANSLATED]
            for language in dict.fromkeys(map(language_of, new)):
                batch, reply = [text for text in new if language_of(text) == language], ""
                try:
                    if not caller.info.english_only:
                        reply = (await caller.call(account, "translation", translation_request(batch))).text
                except ModelError as error:
                    if error.fault not in PROMPT_FAULTS:
                        raise
                self.translations |= read_translations(batch, reply)

    async def query_for(
        self, library: Library, numbers: Sequence[int], texts: Sequence[str], caller: Caller, account: Account
    ) -> str:
        """The texts as a query for these sources: in the sources' language too, where that is another."""
        foreign = [text for text in texts if library.in_another_language(text, numbers)]
        await self.translate(foreign, caller, account)
        return " ".join((*texts, *(self.translations.get(text, "") for text in foreign)))


async def check_quote(sources: Sequence[Source], quote: str) -> Citation:
    """Looks for a person's quotation in every source, since it names none."""
    library = await SourceIndex().library(sources)
    return library.check(quote, library.numbers)


async def find_sources(
    search: Search, query: Query, language: Language
) -> tuple[tuple[Source, ...], tuple[Cause, ...]]:
    results, wanted = await search.search(query, language), set(terms(query.text))
    sources = [Source.of(hit.document, hit.credit) for hit in results.hits]
    found = {source: set(terms(f"{source.title}\n{source.text}")) for source in sources}
    shared = {source: len(wanted & has) for source, has in found.items() if mentions(has, query.subject)}
    relevant = [source for source in shared if shared[source] >= min(_LEAST_SHARED_TERMS, len(wanted) // 2)]
    relevant.sort(key=shared.__getitem__, reverse=True)
    return tuple(relevant[:_SOURCES_PER_SEARCH]), results.failures
