"""Turns headlines into questions that can be debated."""

from collections.abc import Sequence

from bot.core.language import Language, shorten
from bot.core.model import ModelRequest
from bot.core.news import Headline
from bot.core.schedule import MAX_MOTION, MOTIONS_A_WEEK
from bot.evidence.marks import as_unchecked
from bot.formats.replies import json_object, object_schema, text_field
from bot.formats.rounds.framing import is_yes_no
from bot.formats.rounds.labels import plain
from bot.formats.wording import phrase, quoted

_SUMMARY_LENGTH = 160
_QUESTION = object_schema({"story": {"type": "integer"}, "question": {"type": "string"}})
_SCHEMA = object_schema({"questions": {"type": "array", "items": _QUESTION}})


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
