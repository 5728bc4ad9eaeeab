"""Where a quotation may begin and end: never inside a word or a number."""

import re

from bot.evidence.matching.folding import DASH, LETTER, fold

_REACH = 48
_NUMERAL = "[〇零一二三四五六七八九十百千万億兆]"
_RAISED = "[¹²³⁰-₎¼-¾⅐-⅟]"
_SIGN = rf"(?:(?<![a-z\d%\-{DASH}])[-{DASH}]|[+±∓~▲△]|[<>≤≥≦≧]=? ?|マイナス|\bminus )"
_DIGITS = (
    rf"(?:(?<![a-z.])\.)?(?:\d|{_NUMERAL})(?:\d|{_NUMERAL}|{_RAISED}|[.,:/^]\d|・{_NUMERAL}| \d{{3}}\b)*"
)
_UNIT = (
    r"(?: ?(?:[%‰€]|°[cf]?|(?:per ?cent(?:age points?)?|hundred|thousand|[mb]illion|trillion)\b)"
    rf"|{fold('パーセント')}|{fold('ポイント')}|[割倍]|\+)"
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
    before = fold(text[max(0, position - _REACH) : position])
    around = before + fold(text[position : position + _REACH])
    return not any(
        whole.start() < len(before) < whole.end()
        for pattern in _UNBREAKABLE
        for whole in pattern.finditer(around)
    )
