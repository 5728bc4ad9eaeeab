"""Picks the sentence that stands for a statement. The words are always the speaker's own."""

import re
from collections.abc import Sequence

from bot.core.events import Spoke
from bot.evidence.marks import UNSOURCED, without_marks
from bot.evidence.quotes import quotation_spans
from bot.formats.rounds.repetition import substance
from bot.formats.rounds.units import unit_spans

NOT_FOUND = "[✗]"
_ENOUGH_SUBSTANCE = 4
_LONGEST_OPENER = 50
_QUESTION = re.compile(r"(?:[?？]|か。)\W*$")
# Such a sentence gives somebody else's view, and would put it in the speaker's mouth.
_GIVES_GROUND = re.compile(
    r"^(?:admittedly|granted|of course|it is true|I (?:agree|accept|concede|grant|understand)"
    r"|(?:you|my opponent)(?: (?:say|claim|argue|suggest|worr|raise)|(?: are|'re| is) right))"
    r"|^(?:確かに|たしかに|もちろん|おっしゃる|ご指摘)",
    re.IGNORECASE,
)
_TURNS = re.compile(r"\b(?:but|yet|however)\b|が、|しかし|けれど", re.IGNORECASE)


def claim_of(text: str, names: Sequence[str], position: str = "", asks: bool = False) -> str:
    """The first sentence that says something of its own, or for one who `asks`, the last question."""
    sentences = [" ".join(text[start:end].split()) for start, end in unit_spans(text)]
    if not sentences:
        return ""
    known = substance(position)

    def merit(sentence: str) -> tuple[bool, ...]:
        own = _without_quotations(without_marks(sentence))
        said = len(substance(own, names) - known)
        bare = _without_address(own, names)
        return (
            not _GIVES_GROUND.search(bare) or bool(_TURNS.search(bare)),
            said >= _ENOUGH_SUBSTANCE,
            bare == own,
            not _QUESTION.search(own),
            2 * len(own) > len(without_marks(sentence)),
            said > 0,
        )

    questions = [sentence for sentence in sentences if _QUESTION.search(sentence)] if asks else []
    chosen = questions[-1] if questions else max(sentences, key=merit)
    claim = _without_position(_without_address(chosen, names), position)
    return claim if claim == chosen else f"…{claim}"


def doubts_of(statement: Spoke) -> tuple[str, ...]:
    """The marks that code put anywhere in it, which no excerpt may shed."""
    not_found = "✗]" in statement.text or any(c.result == "not_found" for c in statement.citations)
    return (NOT_FOUND,) * not_found + (UNSOURCED,) * (UNSOURCED in statement.text)


def with_doubts(claim: str, doubts: Sequence[str]) -> str:
    shown = {NOT_FOUND: "✗]" in claim, UNSOURCED: UNSOURCED in claim}
    return " ".join((claim, *(mark for mark in doubts if not shown[mark])))


def _without_quotations(sentence: str) -> str:
    for start, end in reversed(quotation_spans(sentence)):
        sentence = sentence[:start] + sentence[end:]
    return sentence


def _without_address(sentence: str, names: Sequence[str]) -> str:
    for name in filter(None, names):
        # "Ren, Mika and I" is a list, not an address.
        address = re.match(rf"{re.escape(name)}(?:さん|氏)?[,、，] ?+(?=.)(?!\w+ and )", sentence)
        if address:
            return sentence[address.end() :]
    return sentence


def _without_position(sentence: str, position: str) -> str:
    """ "I say that <the position>, because …" repeats what the map shows above it."""
    clause = re.escape(position.rstrip(".。"))
    opener = rf".{{0,{_LONGEST_OPENER}}}?{clause},? (?=(?:because|since) )|(?:Since|Because) {clause}, (?=.)"
    found = re.match(opener, sentence, re.IGNORECASE) if clause else None
    return sentence[found.end() :] if found and "[" not in found[0] else sentence
