"""Turns a topic into a motion with two positions, for capable and for small models."""

import re
from importlib.resources import files

from bot.core.language import Language, shorten
from bot.core.model import Guide, ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.replies import json_object, object_schema, text_field
from bot.evidence.marks import as_unchecked
from bot.features.debate.cleanup import plain
from bot.features.debate.events import Framed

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
_CLAIM = re.compile(r"(?P<subject>\w.*?) (?P<verb>should|must)(?P<negated> not| never|n['’]t)? (?P<rest>.+)")
_QUESTION = re.compile(rf"(?P<verb>{AUXILIARIES}) (?P<rest>\S+ .+)", re.IGNORECASE)
_OPEN_QUESTION = re.compile(r"(?:how|what|why|who|which|when|where)\b", re.IGNORECASE)
_PREAMBLE = re.compile(r"^(?:this house believes|resolved[:,]|I (?:think|believe))(?: that)? ", re.IGNORECASE)
_HOUSE = re.compile(r"^this house (?:would|(support|oppose)s) ", re.IGNORECASE)
_LONGEST_SUBJECT = 8
_COUNTRIES = tuple(
    re.findall(
        r"^[A-Z]{2}\t([^(\n]+?)(?: \(|$)",
        (files("tzdata.zoneinfo") / "iso3166.tab").read_text("utf-8"),
        re.MULTILINE,
    )
)


def is_yes_no(topic: str, language: Language) -> bool:
    """Whether it is a yes/no question in this language. One in the other is framed anew, so translated."""
    if language == "ja":
        return not topic.isascii() and bool(_YES_NO_JA.fullmatch(topic)) and not _OPEN_JA.search(topic)
    return bool(_YES_NO_EN.fullmatch(topic))


def is_policy(motion: str) -> bool:
    """Whether the motion asks what to do, and not what is true."""
    return bool(_POLICY.search(motion))


def as_asked(topic: str, language: Language) -> Framed:
    """Frames a yes/no question as plain yes against no, when no model could state its positions."""
    return Framed(
        motion=topic,
        position_for=phrase(language, "frame.answer_yes", topic=topic),
        position_against=phrase(language, "frame.answer_no", topic=topic),
    )


def without_sides(topic: str) -> Framed:
    return Framed(motion=topic, position_for="", position_against="")


def framing_request(topic: str, language: Language) -> ModelRequest:
    """The request to frame a topic. A yes/no question stays the motion, so it needs only positions."""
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


def from_claim(topic: str) -> Framed | None:
    """Frames, without a model, a topic such as "We should ban zoos" or "This house would ban zoos"."""
    plain = _HOUSE.sub(lambda found: f"We should {found[1]} " if found[1] else "We should ", topic)
    match = _CLAIM.fullmatch(_PREAMBLE.sub("", plain).rstrip(".!"))
    if match is None or topic.endswith("?") or _OPEN_QUESTION.match(topic) or _QUESTION.match(topic):
        return None
    claim, denial = _claims(match["subject"], match["verb"], match["rest"])
    if match["negated"] == " never":
        denial = denial.replace(f"{match['verb']} not", f"{match['verb']} never", 1)
    for_, against = (denial, claim) if match["negated"] else (claim, denial)
    return Framed(motion=for_, position_for=for_, position_against=against)


def question_request(topic: str) -> ModelRequest:
    return ModelRequest(
        phrase("small", "frame.question_system"),
        phrase("small", "frame.question_user", topic=topic),
        max_tokens=40,
        temperature=0.3,
        guide=Guide(prefill="Should", sentences=1),
    )


def readings(question: str) -> dict[str, Framed]:
    """A yes/no question's framings, one for each place its subject might end, by claim. Otherwise empty."""
    match = _QUESTION.fullmatch(question.rstrip("?.! "))
    if match is None:
        return {}
    words, found = match["rest"].split(), {}
    for length in range(1, min(len(words), _LONGEST_SUBJECT + 1)):
        claim, denial = _claims(" ".join(words[:length]), match["verb"].lower(), " ".join(words[length:]))
        found[claim] = Framed(motion=question, position_for=claim, position_against=denial)
    return found


def reading_request(question: str, claims: tuple[str, ...]) -> ModelRequest:
    return ModelRequest(
        phrase("small", "frame.claim_system"),
        phrase("small", "frame.claim_user", question=question),
        max_tokens=120,
        temperature=0,
        guide=Guide(choices=claims),
    )


def as_clause(claim: str, topic: str) -> str:
    """The claim as a clause to follow "I say that". A first word known to be a name keeps its capital."""
    first = claim.partition(" ")[0]
    is_plain_word = first != "I" and (first[1:].islower() or len(first) == 1)
    # A Title-Cased Topic says nothing about its names.
    is_name = (first in topic.split()[1:] and not topic.istitle()) or any(
        claim.startswith((f"{country} ", f"{country}'")) for country in _COUNTRIES
    )
    return (claim[0].lower() + claim[1:] if is_plain_word and not is_name else claim).rstrip(".")


def _claims(subject: str, verb: str, rest: str) -> tuple[str, str]:
    subject = subject[0].upper() + subject[1:]
    negated = "cannot" if verb == "can" else f"{verb} not"
    return f"{subject} {verb} {rest}.", f"{subject} {negated} {rest}."
