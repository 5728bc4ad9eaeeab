"""Compares what lies between the letters and digits of two texts: spaces, signs and punctuation."""

import re

from bot.evidence.matching.folding import DASH, LETTER, fold, fold_keeping_case, skeleton

_LETTER = re.compile(LETTER)
_DASHES = re.compile(f"[-{DASH}]+")
_MINUS = re.compile(r"(?:^|(?<=[ (\[=:,']))-(?=[$€£¥]?\.?\Z)")
# Any other hyphen inside a word may come from a line end, since a reference's lines are joined when read.
_TELLING_HYPHEN = re.compile(
    r"\b(?:re-(?=sign|cover|form|creat|sent|lease|press|serv|sort|solv|stor|treat|count|collect|mark|pair)"
    r"|un-(?=ioni[sz])|co-(?=ops?\b))"
)
_CASED_UNIT = re.compile(r"\d ?([mM](?:Wh?|Hz|J|V|Pa)|[kKMGT][bB](?:ps)?)\b")


def same_wording(quote: str, original: str) -> bool:
    """Both begin and end with a letter or a digit."""
    letters = skeleton(quote)
    if letters != skeleton(original):
        return False
    ours, theirs = _gaps(quote), _gaps(original)
    for position in ours.keys() | theirs.keys():
        left, right = letters[position - 1 : position], letters[position : position + 1]
        if not _readings(left, ours.get(position, ""), right) & _readings(
            left, theirs.get(position, ""), right
        ):
            return False
    units = _cased_units(original)
    return all(units.get(position, unit) == unit for position, unit in _cased_units(quote).items())


def marks(gap: str) -> str:
    """A folded gap without its spacing or its style of dash."""
    return _DASHES.sub("-", gap.replace(" ", "").replace("\xad", ""))


def _gaps(text: str) -> dict[int, str]:
    """By the number of letters and digits before each."""
    gaps: dict[int, str] = {}
    position = 0
    for character in _TELLING_HYPHEN.sub(lambda prefix: prefix[0][:-1] + DASH, fold(text)):
        if skeleton(character):
            position += 1
        else:
            gaps[position] = gaps.get(position, "") + character
    return gaps


def _readings(left: str, gap: str, right: str) -> set[str]:
    """What the gap may stand for. Two gaps agree if they share a reading."""
    if _LETTER.match(left) and _LETTER.match(right):
        if gap.rstrip() in ("-", "\xad"):
            return {"", "-"}
        return {" " if gap.isspace() else marks(gap)}
    if right.isdecimal():
        return {_before_digit(left, gap)}
    return {marks(gap)}


def _before_digit(left: str, gap: str) -> str:
    """Here spacing has meaning: "1.5" is not "1. 5", and "3-5" is not "3 -5"."""
    gap = _DASHES.sub("-", gap)
    if left.isdecimal():
        if gap.isspace():
            return " "
        if gap in (".", ","):
            return f"within{gap}"
        if marks(gap) in ("-", "~") and not gap.endswith(" -"):
            return "-"
    if gap.endswith(" ."):
        gap = gap[:-1] + "point"
    joins_a_word = gap.startswith("-") and _LETTER.match(left)
    return marks(gap if joins_a_word else _MINUS.sub("minus", gap))


def _cased_units(text: str) -> dict[int, str]:
    """Milliwatts are not megawatts, nor bits bytes."""
    plain = fold_keeping_case(text)
    return {
        len(skeleton(plain[: unit.start()])): unit[1].replace("K", "k")
        for unit in _CASED_UNIT.finditer(plain)
    }
