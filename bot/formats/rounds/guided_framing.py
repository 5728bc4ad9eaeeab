"""Framing for a small model, which needs each side as a plain claim and cannot be trusted to negate one.

It only writes a question, or picks where the question's verb belongs. Code writes both positions.
"""

import re
from importlib.resources import files

from bot.core.events import Framed
from bot.core.model import Guide, ModelRequest
from bot.formats.rounds.framing import AUXILIARIES
from bot.formats.wording import phrase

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


def from_claim(topic: str) -> Framed | None:
    """For a topic such as "We should ban zoos" or "This house would ban zoos"."""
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
    """Each place where the subject might end, by the claim that it gives. Empty if it is no such question."""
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
    """To follow "I say that". A first word that is known to be a name keeps its capital."""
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
