"""Picks a week's motions from the server's list, the news and our own. Whatever is down, there are three."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.errors import CapError, ModelError, SetupError
from bot.core.events import Cause
from bot.core.language import Language, shorten
from bot.core.model import ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.core.search import Headline, Item
from bot.engine.caller import Account
from bot.engine.dependencies import Dependencies
from bot.evidence.marks import as_unchecked
from bot.features.debate.cleanup import plain
from bot.features.debate.framing import is_yes_no, question_request
from bot.features.schedule.motions import choose, fresh, mark_of
from bot.features.schedule.state import MAX_MOTION, MOTIONS_A_WEEK, Motion, Schedule

_SUMMARY_LENGTH = 160
_QUESTION = object_schema({"story": {"type": "integer"}, "question": {"type": "string"}})
_SCHEMA = object_schema({"questions": {"type": "array", "items": _QUESTION}})
log = logging.getLogger(__name__)
_STORIES = 12
_MODEL_SECONDS = 180


def questions_request(headlines: Sequence[Headline], language: Language) -> ModelRequest:
    stories = (
        f'<story n="{n}">{quoted(story.title)} | {quoted(shorten(story.summary, _SUMMARY_LENGTH))}</story>'
        for n, story in enumerate(headlines, 1)
    )
    system = phrase(f"schedule_{language}", "headlines.system", count=MOTIONS_A_WEEK)
    return ModelRequest(system, "\n".join(stories), max_tokens=500, schema=_SCHEMA)


def read_questions(reply: str, stories: int, language: Language) -> dict[int, str]:
    """The usable ones, by their story's index."""
    entries = json_object(reply).get("questions")
    found: dict[int, str] = {}
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and type(story := entry.get("story")) is int and 1 <= story <= stories:
            found.setdefault(story - 1, as_question(text_field(entry, "question"), language))
    return {index: question for index, question in found.items() if question}


def as_question(text: str, language: Language) -> str:
    """Empty unless it can be answered yes or no."""
    question = as_unchecked(plain(text))
    if len(question) > MAX_MOTION or "://" in question:
        return ""
    return question if is_yes_no(question, language) else ""


@dataclass(frozen=True, slots=True)
class Draw:
    motions: tuple[Motion, ...]
    marks: tuple[str, ...]
    """By which these motions and their stories are known again."""
    notes: tuple[Cause, ...]


async def draw(
    deps: Dependencies, server: str, schedule: Schedule, feeds: Sequence[str], language: Language
) -> Draw:
    news, notes = await _from_feeds(deps, server, schedule, feeds, language) if feeds else ({}, [])
    motions = choose(schedule.motions, list(news), language, schedule.offered)
    own = {*fresh(schedule.motions, schedule.offered), *(motion.text for motion in news)}
    if schedule.motions and any(motion.text not in own for motion in motions):
        notes.append(Cause(key="schedule.list_used_up"))
    marks = (mark for motion in motions for mark in (mark_of(motion.text), *sorted(news.get(motion, ()))))
    return Draw(motions, tuple(marks), tuple(notes))


async def _from_feeds(
    deps: Dependencies, server: str, schedule: Schedule, feeds: Sequence[str], language: Language
) -> tuple[dict[Motion, frozenset[str]], list[Cause]]:
    """Each motion with its story's identities."""
    news, seen = await deps.feeds.read(feeds), set(schedule.offered)
    notes = [Cause(key="inquiry.silent_feeds", values={"hosts": ", ".join(news.silent)})] * bool(news.silent)
    stories: list[Item] = []
    for item in news.items:
        if len(stories) < _STORIES and seen.isdisjoint(item.identities):
            stories.append(item)
            seen |= item.identities
    if not stories:
        return {}, notes or [Cause(key="schedule.no_new_story")]
    try:
        async with asyncio.timeout(_MODEL_SECONDS):
            questions = await _ask(deps, Account(server=server), stories, language)
    except CapError:
        return {}, [*notes, Cause(key="schedule.news_capped")]
    except (ModelError, SetupError, TimeoutError) as error:
        log.warning("Headlines could not be made into motions: %r", error)
        questions = {}
    motions = {}
    for index, question in questions.items():
        story = stories[index].headline
        if mark_of(question) not in seen:
            motions[Motion(text=question, url=story.url, outlet=story.outlet)] = stories[index].identities
    return motions, notes if motions else [*notes, Cause(key="schedule.news_unused")]


async def _ask(
    deps: Dependencies, account: Account, stories: Sequence[Item], language: Language
) -> dict[int, str]:
    caller, headlines = deps.speaker, [story.headline for story in stories]
    if not (await caller.prepare()).is_guided_in(language):
        reply = await caller.call(account, "motions", questions_request(headlines, language))
        return read_questions(reply.text, len(headlines), language)
    questions = {}
    for index, headline in enumerate(headlines[:MOTIONS_A_WEEK]):
        reply = await caller.call(account, "motions", question_request(quoted(headline.title)))
        if question := as_question(reply.text, language):
            questions[index] = question
    return questions
