"""Draws a week's motions. Whatever is down, there are three."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from bot.core.errors import CapError, ModelError, SetupError
from bot.core.events import Cause
from bot.core.language import Language
from bot.core.news import Item
from bot.core.schedule import MOTIONS_A_WEEK, Motion, Schedule
from bot.engine.caller import Account
from bot.engine.parts import Parts
from bot.formats.rounds.guided_framing import question_request
from bot.formats.schedule.headlines import as_question, questions_request, read_questions
from bot.formats.schedule.motions import choose, fresh, mark_of
from bot.formats.wording import quoted

log = logging.getLogger(__name__)
_STORIES = 12
_MODEL_SECONDS = 180


@dataclass(frozen=True, slots=True)
class Draw:
    motions: tuple[Motion, ...]
    marks: tuple[str, ...]
    """By which these motions and their stories are known again."""
    notes: tuple[Cause, ...]


async def draw(
    parts: Parts, server: str, schedule: Schedule, feeds: Sequence[str], language: Language
) -> Draw:
    news, notes = await _from_feeds(parts, server, schedule, feeds, language) if feeds else ({}, [])
    motions = choose(schedule.motions, list(news), language, schedule.offered)
    own = {*fresh(schedule.motions, schedule.offered), *(motion.text for motion in news)}
    if schedule.motions and any(motion.text not in own for motion in motions):
        notes.append(Cause(key="schedule.list_used_up"))
    marks = (mark for motion in motions for mark in (mark_of(motion.text), *sorted(news.get(motion, ()))))
    return Draw(motions, tuple(marks), tuple(notes))


async def _from_feeds(
    parts: Parts, server: str, schedule: Schedule, feeds: Sequence[str], language: Language
) -> tuple[dict[Motion, frozenset[str]], list[Cause]]:
    """Each motion with its story's identities."""
    news, seen = await parts.feeds.read(feeds), set(schedule.offered)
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
            questions = await _ask(parts, Account(server=server), stories, language)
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


async def _ask(parts: Parts, account: Account, stories: Sequence[Item], language: Language) -> dict[int, str]:
    caller, headlines = parts.speaker, [story.headline for story in stories]
    if not (await caller.prepare()).is_guided_in(language):
        reply = await caller.call(account, "motions", questions_request(headlines, language))
        return read_questions(reply.text, len(headlines), language)
    questions = {}
    for index, headline in enumerate(headlines[:MOTIONS_A_WEEK]):
        reply = await caller.call(account, "motions", question_request(quoted(headline.title)))
        if question := as_question(reply.text, language):
            questions[index] = question
    return questions
