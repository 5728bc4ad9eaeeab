"""Puts a question or a claim to the readings. The model only points to a passage, and code shows it."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.core.answers import Answer, ClaimCheck
from bot.core.errors import MoothallError
from bot.core.language import Language, shorten
from bot.core.model import ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.core.sources import Citation, Source
from bot.engine.caller import Account, Caller
from bot.engine.source_index import SourceIndex
from bot.evidence.figures import figures
from bot.evidence.library import Excerpt, Library
from bot.evidence.marks import mark
from bot.evidence.review import Reviewer
from bot.evidence.terms import NEGATION, terms

LONGEST_QUESTION = 1000
_PASSAGE_CHARS, _LEAN_PASSAGE_CHARS, _SLOW_PASSAGE_CHARS = 8000, 2000, 600
_LEAST_SHARED_TERMS = 2
_ANSWER_LENGTH = {"en": 900, "ja": 450}
_NUMBER, _TEXT = {"type": "integer"}, {"type": "string"}
_CLAIM_SCHEMA = object_schema(
    {"passage": _NUMBER, "result": {"type": "string", "enum": ["supported", "contradicted", "unclear"]}}
)
_ANSWER_SCHEMA = object_schema({"passage": _NUMBER, "answer": _TEXT, "disagreeing_passage": _NUMBER})
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")


@dataclass(frozen=True, slots=True)
class Questions:
    """Questions to some sources, charged to one account."""

    sources: Sequence[Source]
    language: Language
    caller: Caller
    account: Account
    index: SourceIndex

    async def check_claim(self, claim: str) -> ClaimCheck:
        claim = check_question(claim)
        library, query, passages = await self._look_up(claim)
        # A demonstration model says the same of every claim.
        if not passages or self.caller.info.small:
            return ClaimCheck("unclear", _shown(passages[0]) if passages else None)
        found = await self._ask("claim", claim, passages, _CLAIM_SCHEMA, 40)
        passage, result = _pointed_to(found, "passage", passages), text_field(found, "result").lower()
        if passage is None:
            return ClaimCheck("unclear")
        wanted = set(terms(query))
        bears_on_it = len(wanted.intersection(terms(passage.text))) >= min(_LEAST_SHARED_TERMS, len(wanted))
        # A lean model says "contradicted" of whatever it cannot find.
        if (
            bears_on_it
            and result == "contradicted"
            and not (self.caller.info.lean and _may_agree(passage, claim))
        ):
            return ClaimCheck("contradicted", _shown(passage))
        is_supported = bears_on_it and result == "supported" and _have_its_figures(passages, claim)
        is_supported &= not (self.caller.info.lean and _has_unknown_name(library, claim))
        return ClaimCheck("supported" if is_supported else "unclear", _shown(passage))

    async def answer(self, question: str) -> Answer:
        question = check_question(question)
        library, _, passages = await self._look_up(question)
        found = await self._ask("answer", question, passages, _ANSWER_SCHEMA, 400) if passages else {}
        passage, written = _pointed_to(found, "passage", passages), text_field(found, "answer")
        if not (passage and written):
            return Answer()
        reviewer = Reviewer(library, question, translations=self.index.translations)
        reviewed = reviewer.review_all(shorten(written, _ANSWER_LENGTH[self.language]))
        lines, citations = [reviewed.text], list(reviewed.citations)
        other = _pointed_to(found, "disagreeing_passage", passages)
        if other and other.source != passage.source:
            lines.append(self._phrase("answer.disagree"))
            shown = [passage, other]
        else:
            shown = [] if any(each.result == "found" for each in citations) else [passage]
        for citation in map(_shown, shown):
            lines.append(self._phrase("answer.quotation", text=citation.quote, mark=mark(citation)))
            citations.append(citation)
        return Answer("\n".join(lines), tuple(dict.fromkeys(citations)))

    async def _look_up(self, text: str) -> tuple[Library, str, list[Excerpt]]:
        """Gives the library, the text as a query in the sources' language, and its passages, best first."""
        library, model = await self.index.library(self.sources), await self.caller.prepare()
        if not library.numbers:
            raise MoothallError("sources.none")
        query = await self.index.query_for(library, library.numbers, [text], self.caller, self.account)
        is_lean = model.lean or model.small
        room = _SLOW_PASSAGE_CHARS if model.slow else _LEAN_PASSAGE_CHARS if is_lean else _PASSAGE_CHARS
        room = min(room, model.context_tokens // 2)
        # A capable model may find the answer in a passage that has none of the question's words.
        passages = await asyncio.to_thread(library.excerpts, library.numbers, query, room, (), not is_lean)
        return library, query, passages

    async def _ask(
        self, purpose: str, text: str, passages: list[Excerpt], schema: dict[str, Any], max_tokens: int
    ) -> dict[str, Any]:
        """Sorts `passages` into the sources' own order, numbers them from 1, and asks the model."""
        passages.sort(key=lambda passage: (passage.source, passage.offset))
        lines, source = [], 0
        for number, passage in enumerate(passages, 1):
            if passage.source != source:
                source, title = passage.source, quoted(shorten(passage.title, 100))
                lines.append(self._phrase("passages.source", number=source, title=title))
            lines.append(self._phrase("passages.passage", number=number, text=quoted(passage.text)))
        request = ModelRequest(
            self._phrase(f"{purpose}.system"),
            self._phrase(f"{purpose}.user", passages="\n".join(lines), text=quoted(text)),
            max_tokens,
            temperature=0,
            schema=schema,
        )
        if not (found := json_object((await self.caller.call(self.account, purpose, request)).text)):
            raise MoothallError("questions.unreadable")
        return found

    def _phrase(self, key: str, **values: object) -> str:
        language = "en" if self.caller.info.english_only else self.language
        return phrase(f"questions_{language}", key, **values)


def check_question(text: str) -> str:
    line = " ".join(text.split())
    if not line:
        raise MoothallError("questions.empty")
    if len(line) > LONGEST_QUESTION:
        raise MoothallError("questions.too_long", length=len(line), most=LONGEST_QUESTION)
    return line


def _pointed_to(found: dict[str, Any], field: str, passages: Sequence[Excerpt]) -> Excerpt | None:
    return {str(number): passage for number, passage in enumerate(passages, 1)}.get(str(found.get(field)))


def _shown(passage: Excerpt) -> Citation:
    text = " ".join(passage.text.split())
    return passage.citation().model_copy(update={"result": "found", "quote": text, "context": text})


def _have_its_figures(passages: Sequence[Excerpt], claim: str) -> bool:
    """Whether the passages give every figure of the claim. Models overlook a wrong one."""
    given = [figure for passage in passages for figure in figures(passage.text)]
    return all(any(map(each.stands_for, given)) for each in figures(claim) if not each.is_casual)


def _has_unknown_name(library: Library, claim: str) -> bool:
    """Whether the claim has a name that is nowhere in the sources. A small model overlooks such a detail."""
    if library.in_another_language(claim, library.numbers):
        return False
    sources = [library[number] for number in library.numbers]
    return not all(
        any(term in each.passages.postings or term in terms(each.source.title) for each in sources)
        for term in terms(" ".join(_NAME.findall(claim)))
    )


def _may_agree(passage: Excerpt, claim: str) -> bool:
    """Whether code sees no conflict: neither a denial in only one of them, nor another figure of the kind."""
    given = figures(passage.text)
    has_rival = any(
        not any(map(figure.stands_for, given)) and any(other.unit == figure.unit for other in given)
        for figure in figures(claim)
    )
    return not has_rival and bool(NEGATION.search(passage.text)) == bool(NEGATION.search(claim))
