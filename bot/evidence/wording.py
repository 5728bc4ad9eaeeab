"""Decides whether a place in a source has the same wording as a quotation.

The signs between the letters must agree, and the place must not begin or end inside a word or a number.
"""

import re

from bot.evidence.folding import DASH, LETTER, fold_characters, fold_keeping_case, skeleton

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
    """Whether two texts, which begin and end with a letter or a digit, differ only in ignorable ways."""
    letters = skeleton(quote)
    if letters != skeleton(original):
        return False
    ours, theirs = _gaps(quote), _gaps(original)
    for position in ours.keys() | theirs.keys():
        left, right = letters[position - 1 : position], letters[position : position + 1]
        if not _meanings(left, ours.get(position, ""), right) & _meanings(
            left, theirs.get(position, ""), right
        ):
            return False
    units = _cased_units(original)
    return all(units.get(position, unit) == unit for position, unit in _cased_units(quote).items())


def signs(gap: str) -> str:
    """A folded gap without its spacing or its style of dash."""
    return _DASHES.sub("-", gap.replace(" ", "").replace("\xad", ""))


def _gaps(text: str) -> dict[int, str]:
    """The runs of spaces and signs in a text, by the number of letters and digits before each."""
    gaps: dict[int, str] = {}
    position = 0
    for character in _TELLING_HYPHEN.sub(lambda prefix: prefix[0][:-1] + DASH, fold_characters(text)):
        if skeleton(character):
            position += 1
        else:
            gaps[position] = gaps.get(position, "") + character
    return gaps


def _meanings(left: str, gap: str, right: str) -> set[str]:
    """What the gap may stand for. Two gaps agree if they share a meaning."""
    if _LETTER.match(left) and _LETTER.match(right):
        if gap.rstrip() in ("-", "\xad"):
            return {"", "-"}
        return {" " if gap.isspace() else signs(gap)}
    if right.isdecimal():
        return {_before_digit(left, gap)}
    return {signs(gap)}


def _before_digit(left: str, gap: str) -> str:
    """What a gap before a digit means. Spacing counts: "1.5" is not "1. 5", and "3-5" is not "3 -5"."""
    gap = _DASHES.sub("-", gap)
    if left.isdecimal():
        if gap.isspace():
            return " "
        if gap in (".", ","):
            return f"within{gap}"
        if signs(gap) in ("-", "~") and not gap.endswith(" -"):
            return "-"
    if gap.endswith(" ."):
        gap = gap[:-1] + "point"
    joins_a_word = gap.startswith("-") and _LETTER.match(left)
    return signs(gap if joins_a_word else _MINUS.sub("minus", gap))


def _cased_units(text: str) -> dict[int, str]:
    """The units whose case matters, by position: milliwatts are not megawatts, nor bits bytes."""
    plain = fold_keeping_case(text)
    return {
        len(skeleton(plain[: unit.start()])): unit[1].replace("K", "k")
        for unit in _CASED_UNIT.finditer(plain)
    }


_REACH = 48
_NUMERAL = "[〇零一二三四五六七八九十百千万億兆]"
_RAISED = "[¹²³⁰-₎¼-¾⅐-⅟]"
_SIGN = rf"(?:(?<![a-z\d%\-{DASH}])[-{DASH}]|[+±∓~▲△]|[<>≤≥≦≧]=? ?|マイナス|\bminus )"
_DIGITS = (
    rf"(?:(?<![a-z.])\.)?(?:\d|{_NUMERAL})(?:\d|{_NUMERAL}|{_RAISED}|[.,:/^]\d|・{_NUMERAL}| \d{{3}}\b)*"
)
_UNIT = (
    r"(?: ?(?:[%‰€]|°[cf]?|(?:per ?cent(?:age points?)?|hundred|thousand|[mb]illion|trillion)\b)"
    rf"|{fold_characters('パーセント')}|{fold_characters('ポイント')}|[割倍]|\+)"
)
_AMOUNT = rf"{_SIGN}?(?:[$€£¥] ?)?{_SIGN}?{_DIGITS}{_UNIT}*"
_UNBREAKABLE = [
    re.compile(pattern)
    for pattern in (
        rf"(?:{LETTER}|\d)+(?:(?:['\-\xad]|(?<!\d)[-\xad] +(?!(?:and|or|to)\b))(?:{LETTER}|\d)+)*",
        rf"{_AMOUNT}(?:(?:[年月日人円歳]? ?[-{DASH}~×] ?|分の){_AMOUNT})*",
        rf"\d ?{LETTER}{{1,2}}{_RAISED}+",
        r"[ァ-ヺー\u3099\u309a]+",
        r"[不非無未][\u3400-\u9fff]",
        r".[\u0300-\u036f\u3099\u309a]+",
    )
]


def is_edge(text: str, position: int) -> bool:
    before = fold_characters(text[max(0, position - _REACH) : position])
    around = before + fold_characters(text[position : position + _REACH])
    return not any(
        whole.start() < len(before) < whole.end()
        for pattern in _UNBREAKABLE
        for whole in pattern.finditer(around)
    )
