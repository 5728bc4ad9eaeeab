"""Picks a week's three motions from the server's list, the news and our own list."""

import asyncio
import logging
import re
import unicodedata
from collections.abc import Sequence

from bot.core.causes import Cause
from bot.core.discussion import new_id
from bot.core.errors import CapError, ModelError, MoothallError, SetupError
from bot.core.language import Language, shorten
from bot.core.model import ModelRequest
from bot.core.prompts import phrase, prompt_file, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.core.search import Headline, Item
from bot.core.sources import Document
from bot.core.text_files import decode_text
from bot.engine.caller import Account
from bot.engine.dependencies import Dependencies
from bot.evidence.marks import as_unchecked
from bot.features.debate.cleanup import plain
from bot.features.debate.framing import is_yes_no, question_request
from bot.features.schedule.rules import Vote
from bot.features.schedule.state import MAX_MOTION, MOTIONS_A_WEEK, Ballot, Motion, Schedule, digest_of

MAX_FILE_BYTES = 200_000
# The lookahead keeps "1.5 degrees" and "1、2年生" whole.
_BULLET = re.compile(r"^(?:[-*+–—]\s|[•◦▪●○■□◆◇・･①-⑳]|[(（]?\d{1,3}[)）]|\d{1,3}(?:[.．、](?!\d)|\t))\s*")
_HEADING = re.compile(r"#+\s")
# A spreadsheet saves a cell this way if it holds a comma or a quotation mark.
_CELL = re.compile(r'"((?:[^"]|"")*)"')
_SUMMARY_LENGTH = 160
_PASSAGE_LENGTH = 500
_QUESTION = object_schema({"story": {"type": "integer"}, "question": {"type": "string"}})
_SCHEMA = object_schema({"questions": {"type": "array", "items": _QUESTION}})
log = logging.getLogger(__name__)
_STORIES = 12
_MODEL_SECONDS = 180


def built_in(language: Language) -> list[str]:
    motions: list[str] = prompt_file(f"schedule_{language}")["motions"]
    return motions


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise MoothallError("schedule.big_file", most=MAX_FILE_BYTES // 1000)


def read_list(content: bytes) -> tuple[str, ...]:
    """Reads a file of motions, one a line, with or without a bullet or number."""
    check_file_size(len(content))
    try:
        text = "" if content.startswith((b"%PDF", b"PK\x03", b"{\\rtf")) else decode_text(content)
    except ValueError:
        text = ""
    lines = map(_motion_in, unicodedata.normalize("NFC", text).splitlines())
    if not (motions := tuple(filter(None, lines))):
        raise MoothallError("schedule.bad_file")
    return motions


def _motion_in(line: str) -> str:
    """The motion on a line, or "" for a heading and for anything without a word."""
    text = _BULLET.sub("", line.strip())
    if cell := _CELL.fullmatch(text):
        text = _BULLET.sub("", cell[1].replace('""', '"').strip())
    return text if any(map(str.isalpha, text)) and not _HEADING.match(text) else ""


def fresh(motions: Sequence[str], offered: Sequence[str]) -> list[str]:
    seen = set(offered)
    return [motion for motion in motions if digest_of(motion) not in seen]


def choose(
    own: Sequence[str], news: Sequence[Motion], language: Language, offered: Sequence[str]
) -> tuple[Motion, ...]:
    """Picks the server's fresh motions and the news, then fresh built-in ones, then the least recent."""
    listed = [Motion(text=text) for text in fresh(own, offered)]
    age = {digest: place for place, digest in enumerate(offered)}
    spare = sorted((*own, *built_in(language)), key=lambda text: age.get(digest_of(text), -1))
    # The news keeps a place beside a long list.
    ahead = MOTIONS_A_WEEK - 1
    chosen: dict[str, Motion] = {}
    for motion in (*listed[:ahead], *news, *listed[ahead:], *(Motion(text=text) for text in spare)):
        chosen.setdefault(digest_of(motion.text), motion)
    return tuple(chosen.values())[:MOTIONS_A_WEEK]


def questions_request(
    headlines: Sequence[Headline], language: Language, origin: str = "news"
) -> ModelRequest:
    length = _SUMMARY_LENGTH if origin == "news" else _PASSAGE_LENGTH
    stories = (
        f'<story n="{n}">{quoted(story.title)} | {quoted(shorten(story.summary, length))}</story>'
        for n, story in enumerate(headlines, 1)
    )
    system = phrase(f"schedule_{language}", f"headlines.{origin}", count=MOTIONS_A_WEEK)
    return ModelRequest(system, "\n".join(stories), max_tokens=500, schema=_SCHEMA)


def read_questions(reply: str, stories: int, language: Language) -> dict[int, str]:
    """Reads the usable questions in a reply, by their story's index."""
    entries = json_object(reply).get("questions")
    found: dict[int, str] = {}
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and type(story := entry.get("story")) is int and 1 <= story <= stories:
            found.setdefault(story - 1, as_question(text_field(entry, "question"), language))
    return {index: question for index, question in found.items() if question}


def as_question(text: str, language: Language) -> str:
    """Cleans a model's question, or returns "" unless it can be answered yes or no."""
    question = as_unchecked(plain(text))
    if len(question) > MAX_MOTION or "://" in question:
        return ""
    return question if is_yes_no(question, language) else ""


async def draw_ballot(
    deps: Dependencies,
    server: str,
    schedule: Schedule,
    vote: Vote,
    feeds: Sequence[str],
    language: Language,
    newest: Sequence[Document] = (),
) -> tuple[Ballot, tuple[str, ...]]:
    """Makes a ballot, and the digests by which its motions and their stories are known again."""
    if schedule.from_readings:
        news, notes = await _from_reading(deps, server, schedule, newest, language)
    else:
        news, notes = await _from_feeds(deps, server, schedule, feeds, language) if feeds else ({}, [])
    motions = choose(schedule.motions, list(news), language, schedule.offered)
    own = {*fresh(schedule.motions, schedule.offered), *(motion.text for motion in news)}
    if schedule.motions and any(motion.text not in own for motion in motions):
        notes.append(Cause(key="schedule.list_used_up"))
    digests = (
        digest for motion in motions for digest in (digest_of(motion.text), *sorted(news.get(motion, ())))
    )
    ballot = Ballot(
        id=new_id(),
        week=vote.week,
        channel=schedule.channel,
        language=language,
        motions=motions,
        notes=tuple(notes),
        closes_at=vote.closes_at,
    )
    return ballot, tuple(digests)


async def _from_feeds(
    deps: Dependencies, server: str, schedule: Schedule, feeds: Sequence[str], language: Language
) -> tuple[dict[Motion, frozenset[str]], list[Cause]]:
    """Makes motions of new stories. Returns each with its story's identities, and notes on what failed."""
    news, seen = await deps.feeds.read(feeds), set(schedule.offered)
    notes = [Cause(key="inquiry.silent_feeds", values={"hosts": ", ".join(news.silent)})] * bool(news.silent)
    stories: list[Item] = []
    for item in news.items:
        if len(stories) < _STORIES and seen.isdisjoint(item.identities):
            stories.append(item)
            seen |= item.identities
    if not stories:
        return {}, notes or [Cause(key="schedule.no_new_story")]
    motions, failure = await _from_stories(deps, server, stories, language, seen, "news")
    return motions, [*notes, *failure]


async def _from_reading(
    deps: Dependencies, server: str, schedule: Schedule, newest: Sequence[Document], language: Language
) -> tuple[dict[Motion, frozenset[str]], list[Cause]]:
    """Makes motions of passages from all through the channel's newest reading."""
    if not newest:
        return {}, [Cause(key="schedule.no_reading")]
    [reading] = newest
    text = " ".join(reading.text.split())
    step = max(len(text) // _STORIES, _PASSAGE_LENGTH)
    passages = (text[start : start + step] for start in range(0, len(text), step))
    # With no address or outlet, since the debate has the channel's readings anyway.
    stories = [Item(Headline(title=reading.title, summary=each, outlet=""), frozenset()) for each in passages]
    return await _from_stories(deps, server, stories, language, set(schedule.offered), "reading")


async def _from_stories(
    deps: Dependencies, server: str, stories: Sequence[Item], language: Language, seen: set[str], origin: str
) -> tuple[dict[Motion, frozenset[str]], list[Cause]]:
    try:
        async with asyncio.timeout(_MODEL_SECONDS):
            questions = await _ask(deps, Account(server=server), stories, language, origin)
    except CapError:
        return {}, [Cause(key=f"schedule.{origin}_capped")]
    except (ModelError, SetupError, TimeoutError) as error:
        log.warning("Headlines could not be made into motions: %r", error)
        questions = {}
    motions = {}
    for index, question in questions.items():
        story = stories[index].headline
        if digest_of(question) not in seen:
            motions[Motion(text=question, url=story.url, outlet=story.outlet)] = stories[index].identities
    return motions, [] if motions else [Cause(key=f"schedule.{origin}_unused")]


async def _ask(
    deps: Dependencies, account: Account, stories: Sequence[Item], language: Language, origin: str
) -> dict[int, str]:
    caller, headlines = deps.speaker, [story.headline for story in stories]
    if not (await caller.prepare()).is_guided_in(language):
        reply = await caller.call(account, "motions", questions_request(headlines, language, origin))
        return read_questions(reply.text, len(headlines), language)
    questions = {}
    for index, headline in enumerate(headlines[:MOTIONS_A_WEEK]):
        reply = await caller.call(account, "motions", question_request(quoted(headline.title)))
        if question := as_question(reply.text, language):
            questions[index] = question
    return questions
