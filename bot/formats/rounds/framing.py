"""Turns a topic into a motion with two positions."""

import re

from bot.core.events import Framed
from bot.core.language import Language, shorten
from bot.core.model import ModelRequest
from bot.evidence.marks import as_unchecked
from bot.formats.replies import json_object, object_schema, text_field
from bot.formats.rounds.labels import plain
from bot.formats.wording import phrase, quoted

AUXILIARIES = "should|must|can|could|will|would|is|are|was|were|has|have|do|does|did"
# In doubt a topic is framed, which costs one call. "Will Smith" and "Can openers" are no questions.
_YES_NO_EN = re.compile(
    rf"(?=(?:should|is|are|does)\s|.*\?$)(?:{AUXILIARIES})\s"
    r"(?!.*(?:\bor\b|\band (?:why|how|what|when|who|if so)\b))[^?]+\??",
    re.IGNORECASE,
)
_YES_NO_JA = re.compile(r"[^?？]+(?:(?<![静豊確ほ])か[。?？]?|(?:べき|[るい]の?|必要|可能)[?？])")
_OPEN_JA = re.compile(
    r"(?:なぜ|なんで|なに|どう(?!か)|どの|どれ|どこ|どちら|どっち|どんな|いつ|いかに|いく[らつ]|何|誰|だれ)(?!で?も)"
    r"|とは|それとも"
    # A choice, as in 紙か電子か. The か of 税をかける offers none.
    r"|か[^ぁ-ん].*(?<!どう)か[。?？]?$"
)
_POLICY = re.compile(
    r"\b(?:should|must|ought|shall|we need to|(?:is|it) time to|this house (?:would|supports|opposes))\b"
    r"|べき|せよ|必要(?:がある|だ|か)|なければ|[ほ方]うが[よい良]",
    re.IGNORECASE,
)
_FIELDS = ("motion", "position_for", "position_against")
_FIELD_LENGTH = 300


def is_yes_no(topic: str, language: Language) -> bool:
    """A question in the other language is framed anew, which also translates it."""
    if language == "ja":
        return not topic.isascii() and bool(_YES_NO_JA.fullmatch(topic)) and not _OPEN_JA.search(topic)
    return bool(_YES_NO_EN.fullmatch(topic))


def is_policy(motion: str) -> bool:
    """Whether it asks what to do, and not what is true."""
    return bool(_POLICY.search(motion))


def as_asked(topic: str, language: Language) -> Framed:
    """For a yes/no question whose positions no model could state."""
    return Framed(
        motion=topic,
        position_for=phrase(language, "frame.answer_yes", topic=topic),
        position_against=phrase(language, "frame.answer_no", topic=topic),
    )


def without_sides(topic: str) -> Framed:
    return Framed(motion=topic, position_for="", position_against="")


def framing_request(topic: str, language: Language) -> ModelRequest:
    """The members' own yes/no question stays the motion, so only its two positions are asked for."""
    is_asked = is_yes_no(topic, language)
    return ModelRequest(
        phrase(language, "frame.positions" if is_asked else "frame.system"),
        phrase(language, "frame.user", topic=quoted(topic)),
        max_tokens=400,
        temperature=0,
        schema=object_schema({name: {"type": "string"} for name in _FIELDS[is_asked:]}),
    )


def read_framing(topic: str, language: Language, reply: str) -> Framed | None:
    found = json_object(reply)
    motion, for_, against = (
        as_unchecked(plain(shorten(text_field(found, name), _FIELD_LENGTH))) for name in _FIELDS
    )
    motion = topic if is_yes_no(topic, language) else motion
    if not (motion and for_ and against) or for_ == against:
        return None
    return Framed(motion=motion, position_for=for_, position_against=against)
