"""Rewrites numbers that are spelled out, in English or with kanji, as digits."""

import re
from collections.abc import Iterable
from decimal import Decimal

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = (
    {word: value for value, word in enumerate(_SMALL.split(), 1)}
    | {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
    | {"a": 1}
)
_SCALES = {"hundred": 100, "十": 10, "百": 100, "千": 1000}
_MAGNITUDES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MAGNITUDES |= {"万": 10**4, "億": 10**8, "兆": 10**12}
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")

DIGITS = r"(?:\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,9})?|\.\d{1,9})"
_ANY_TENS, _ANY_SMALL = "|".join(_TENS.split()), "|".join(_SMALL.split())
_BELOW_100 = rf"(?:(?:{_ANY_TENS})(?:[ -](?:{_ANY_SMALL}))?|{_ANY_SMALL})(?![a-z])"
_LARGE = r"(?: (?:hundred|thousand|[mb]illion|trillion)(?![a-z])){1,2}"
_ENGLISH = re.compile(
    rf"(?<![a-z\d.,])(?:(?:a|{_BELOW_100}|{DIGITS}){_LARGE}(?: (?:and )?{_BELOW_100}(?:{_LARGE})?)?"
    rf"|{_BELOW_100})"
)
# Kanji make a number only before a counter: 十分 and 一部 are words, and 数十人 is no figure.
_JAPANESE = re.compile(
    rf"(?<![\d.,])(?:{DIGITS}[千百]?[万億兆]|\d{{1,4}}千){{1,4}}(?:\d{{1,4}}(?:,\d{{3}})?)?"
    r"|(?<![数何十百千万])[一二三四五六七八九十百千][〇一二三四五六七八九十百千万億兆]{0,15}"
    r"(?=[人名件校社円倍歳%]|パーセント|ポイント|ドル|割(?!り)|[かカヶ]国|分の[一二三四五六七八九])"
    r"|(?<=分の)[一二三四五六七八九](?![\u3400-\u9fff])|[一二][〇九][〇一二三四五六七八九]{2}(?=年)"
)
_PART = re.compile(rf"{DIGITS}|[a-z]+|[十百千万億兆]")


def in_digits(folded: str) -> str:
    """For lower-case, narrow text: "1.5 million", "1万5000" and "forty" become 1500000, 15000 and 40."""
    english = _ENGLISH.sub(_rewritten, folded)
    return english if english.isascii() else _JAPANESE.sub(_rewritten, english)


def canonical(number: str | Decimal) -> str:
    return f"{Decimal(str(number).replace(',', '')).normalize():f}"


def _rewritten(match: re.Match[str]) -> str:
    return canonical(_value(_PART.findall(match[0].translate(_KANJI_DIGITS))))


def _value(parts: Iterable[str]) -> Decimal:
    total = group = last = Decimal(0)
    for part in parts:
        if part in _MAGNITUDES:
            total, group, last = total + (group + last or 1) * _MAGNITUDES[part], Decimal(0), Decimal(0)
        elif part in _SCALES:
            group, last = group + (last or 1) * _SCALES[part], Decimal(0)
        elif part != "and":
            last += _VALUES.get(part) or Decimal(part.replace(",", ""))
    return total + group + last
