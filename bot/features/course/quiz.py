"""Writes a subject's questions once for everyone, and takes each member's answers."""

import asyncio
import random
import re
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from bot.core.discussion import Header, Place, new_id
from bot.core.echoes import GAP
from bot.core.erasure import erase
from bot.core.errors import CapError, ModelError, MoothallError
from bot.core.events import Member, ReferenceAdded, Statement
from bot.core.language import Language, estimate_tokens, shorten
from bot.core.model import ModelInfo, ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.core.sources import Document, Source
from bot.core.state import State
from bot.engine.caller import Account
from bot.engine.dependencies import Dependencies
from bot.engine.service import FeatureService, Service
from bot.engine.sessions import Sessions
from bot.engine.source_index import SourceIndex
from bot.evidence.library import Library
from bot.evidence.marks import is_doubted, without_marks
from bot.evidence.review import Reviewer
from bot.features.course.search import parts_of
from bot.features.course.service import Courses
from bot.features.course.state import Question, Reading, Review, choose, course_of, reviewed
from bot.features.course.store import SqlCourses
from bot.features.debate.feature import FEATURE as DEBATE
from bot.features.debate.memory import earlier_debates
from bot.features.debate.service import as_debate
from bot.views.sources import place_name
from bot.views.strings import say

LAST_DEBATE = "debate"
_QUESTIONS, _LEAN_QUESTIONS = 9, 5
_LEAN_PASSAGE = 600
_TOKENS_PER_QUESTION = 260
_MOST_WRONG, _LEAST_WRONG = 3, 2
_TEXT_LENGTH, _OPTION_LENGTH = 400, 200
_RETRY_SECONDS, _ERROR_SECONDS = 600, 60
# Control characters, and the marks that only code may write. All else stays, as in "2**10".
_NOT_THE_MODELS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e]|\[\d* ?[✓✗]\]|✓")
_TEXT = {"type": "string"}
_FIELDS = {
    "quotation": _TEXT,
    "question": _TEXT,
    "answer": _TEXT,
    "wrong": {"type": "array", "items": _TEXT},
    "why": _TEXT,
}
_SCHEMA = object_schema({"questions": {"type": "array", "items": object_schema(_FIELDS)}})


@dataclass(frozen=True, slots=True)
class Taker:
    place: Place
    member: str
    language: Language
    account: Account


class Quizzes(FeatureService):
    def __init__(self, service: Service, sessions: Sessions, deps: Dependencies) -> None:
        super().__init__(service, sessions, deps)
        self._store = SqlCourses(deps.store.database)
        self._courses = service.of(Courses)
        self._writing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._failures: dict[str, tuple[float, MoothallError]] = {}
        """By subject: until when its questions are not asked for again, and why."""

    async def start(self, taker: Taker, wanted: str = "") -> list[Question]:
        """The member's next three questions. `wanted` is a reading's number, `LAST_DEBATE`, or ""."""
        subject, course = await self._subject(taker.place, wanted), course_of(taker.place)
        async with self._writing.setdefault(subject.id, asyncio.Lock()):
            if not any(question.subject == subject.id for question in await self._store.questions(course)):
                await self._write(taker, subject)
        questions, now = await self._store.questions(course), self._deps.clock.now()
        await self._store.mark_used(course, now)
        if chosen := choose(questions, subject.id, await self._store.reviews(course, taker.member), now):
            return chosen
        raise MoothallError("course.question_gone")

    async def all_questions(self, place: Place) -> list[Question]:
        return await self._store.questions(course_of(place))

    async def question(self, place: Place, question_id: str) -> Question:
        if found := next((each for each in await self.all_questions(place) if each.id == question_id), None):
            return found
        raise MoothallError("course.question_gone")

    async def answer(self, taker: Taker, question: Question, option: int) -> Review:
        now, is_right = self._deps.clock.now(), option == question.right
        return await self._store.review(
            course_of(taker.place),
            taker.member,
            question.id,
            lambda before: reviewed(before, is_right, now),
            now,
        )

    async def _subject(self, place: Place, wanted: str) -> Reading | Header:
        """By default this thread's debate if it is over, or else the newest reading, or the last debate."""
        if wanted.isdecimal() and len(wanted) < 9:
            return await self._courses.numbered(place, int(wanted))
        if wanted not in ("", LAST_DEBATE):
            raise MoothallError("course.which_reading")
        debates = [header for header, _ in await earlier_debates(self._service, place)]
        threads = await self._service.in_threads([place.thread]) if place.thread else []
        is_private = await self._service.is_private(place.thread)
        # Questions are shared with the whole channel.
        here = [h for h in threads if h.status == "ended" and h.format == DEBATE.name and not is_private]
        readings = [] if wanted else (await self._courses.readings(place))[-1:]
        subjects: list[Reading | Header] = [*here, *readings, *debates]
        for subject in subjects:
            if isinstance(subject, Reading):
                return subject
            # Members' speeches are never made into questions.
            if not as_debate(await self._service.state(subject.id)).preset.members_argue:
                return subject
        raise MoothallError("course.no_debate" if wanted else "course.nothing_to_quiz")

    async def _write(self, taker: Taker, subject: Reading | Header) -> None:
        now, caller = self._deps.clock.now(), self._deps.speaker
        # Or a whole class would pay for the same failure, one after another.
        self._failures = {key: failure for key, failure in self._failures.items() if failure[0] > now}
        if subject.id in self._failures:
            raise self._failures[subject.id][1]
        if error := await self._discussions.allowance_error(
            taker.place.server, Member(id=taker.member, name="")
        ):
            raise error
        model, settings = await caller.prepare(), await self._deps.policies.settings(taker.place.server)

        def language_for(own: Language | None) -> Language:
            # All share the questions, and Discord set to English says little of what a member reads.
            wanted = settings.language or (own if own and taker.language == "en" else taker.language)
            return "en" if model.english_only else wanted

        if isinstance(subject, Reading):
            language = language_for(subject.details.language)
            document, epoch = await self._courses.sample(subject), None
        else:
            state = await self._service.state(subject.id)
            language = language_for(state.language)
            document, epoch = await self._transcript(subject, state, language)
        library = await SourceIndex().library([Source.of(document)])
        questions: dict[str, Question] = {}
        for request in quiz_requests(document, language, model) if library.numbers else ():
            try:
                reply = await caller.call(taker.account, "quiz", request)
            except (ModelError, CapError) as failure:
                # What is paid for is kept.
                if questions:
                    break
                if isinstance(failure, ModelError):
                    self._failures[subject.id] = now + _ERROR_SECONDS, failure
                raise
            questions |= {
                each.passage: each for each in read_questions(reply.text, library, subject.id, language)
            }
        if not questions:
            self._failures[subject.id] = now + _RETRY_SECONDS, MoothallError("course.no_questions")
            raise self._failures[subject.id][1]
        await self._store.add_questions(course_of(taker.place), list(questions.values()), epoch)

    async def _transcript(self, header: Header, state: State, language: Language) -> tuple[Document, int]:
        """The agents' statements in their turns, as they would stand with every member erased."""
        stored = await self._service.stored(header.id)
        erased = {
            r.seq: r
            for r in await asyncio.to_thread(
                erase, stored.records, lambda event: not isinstance(event, ReferenceAdded)
            )
        }
        if not stored.header.title:
            raise MoothallError("course.question_gone")
        names = {persona.id: persona.name for persona in state.cast}
        lines = [
            f"{names[said.speaker]}: {without_marks(said.text)}"
            for record in stored.records
            if isinstance(said := erased.get(record.seq, record).event, Statement) and said.round
            if not (GAP in said.text or is_doubted(said.text) or said.grounded_by)
        ]
        title = say(language, "course.debate_title", topic=stored.header.title)
        return Document(title, "\n".join(lines), header.place.link()), stored.header.epoch


def quiz_requests(document: Document, language: Language, model: ModelInfo) -> list[ModelRequest]:
    """One request for all the questions, or, for a weak model, one for each from a short passage."""
    passages = [text for part in parts_of(document.text) if (text := " ".join(part.text.split()))]
    if model.lean or model.small:
        whole = " ".join(passages)
        pieces = [part.text for part in parts_of(whole, _LEAN_PASSAGE)]
        chosen = dict.fromkeys(
            pieces[len(pieces) * (2 * n + 1) // (2 * _LEAN_QUESTIONS)] for n in range(_LEAN_QUESTIONS)
        )
        tasks = [(piece, 1) for piece in chosen]
    else:
        room = max(model.context_tokens - _QUESTIONS * _TOKENS_PER_QUESTION - 500, 1000)
        while len(passages) > 1 and estimate_tokens("".join(passages)) > room:
            passages = passages[::2]
        tasks = [("\n".join(passages), _QUESTIONS)]
    return [
        ModelRequest(
            phrase(f"course_{language}", "quiz.system"),
            phrase(
                f"course_{language}",
                "quiz.user",
                title=quoted(document.title),
                text=quoted(text),
                count=count,
            ),
            count * _TOKENS_PER_QUESTION + 50,
            temperature=0.3,
            schema=_SCHEMA,
        )
        for text, count in tasks
    ]


def read_questions(reply: str, library: Library, subject: str, language: Language) -> list[Question]:
    """The questions whose quotation code finds, and whose options differ, with those shuffled."""
    entries = json_object(reply).get("questions")
    found = (
        (
            _question(each, library, subject, language)
            for each in entries[: 2 * _QUESTIONS]
            if isinstance(each, dict)
        )
        if isinstance(entries, list)
        else ()
    )
    return [question for question in found if question]


def _question(entry: dict[str, Any], library: Library, subject: str, language: Language) -> Question | None:
    def clean(text: object, length: int = _TEXT_LENGTH) -> str:
        return shorten(_NOT_THE_MODELS.sub("", text), length) if isinstance(text, str) else ""

    citation = library.check(text_field(entry, "quotation").strip('"“”「」'), library.numbers)
    text, right = clean(entry.get("question")), clean(entry.get("answer"), _OPTION_LENGTH)
    offered = entry["wrong"] if isinstance(entry.get("wrong"), list) else []
    others = {
        option.casefold().rstrip(".。"): option for each in offered if (option := clean(each, _OPTION_LENGTH))
    }
    wrong = [option for key, option in others.items() if key != right.casefold().rstrip(".。")][:_MOST_WRONG]
    if not (citation.result == "found" and text and right and len(wrong) >= _LEAST_WRONG):
        return None
    why = clean(entry.get("why"))
    options, source = random.sample([right, *wrong], len(wrong) + 1), library[citation.source].source
    return Question(
        id=new_id(),
        subject=subject,
        text=text,
        options=tuple(options),
        right=options.index(right),
        why="" if Reviewer(library, checks_figures=False).review_all(why).miscited else why,
        passage=citation.context,
        source=" · ".join(filter(None, (source.title, place_name(language, source, citation.page)))),
        url=source.url,
    )
