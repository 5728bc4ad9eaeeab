"""Reads numbers written in digits, in English words or with kanji."""

import re

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = (
    {word: value for value, word in enumerate(_SMALL.split(), 1)}
    | {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
    # "Half a" adds up to a half.
    | {"a": 1, "half": -0.5}
)
_SCALES = {"hundred": 100, "十": 10, "百": 100, "千": 1000}
_MAGNITUDES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_MAGNITUDES |= {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_MAGNITUDES |= {"万": 10**4, "億": 10**8, "兆": 10**12}
_KANJI_DIGITS = str.maketrans("〇一二三四五六七八九", "0123456789")

_DIGITS = r"(?:[0-9]{1,15}(?:,[0-9]{3}){0,5}(?:\.[0-9]{1,9})?|\.[0-9]{1,9})"
_ANY_TENS, _ANY_SMALL = "|".join(_TENS.split()), "|".join(_SMALL.split())
_BELOW_100 = rf"(?:(?:{_ANY_TENS})(?:[ -](?:{_ANY_SMALL}))?|{_ANY_SMALL})(?![a-z])"
_LARGE = r"(?:[ -](?:hundred|thousand|[mb]illion|trillion)(?![a-z])){1,2}"
NUMERAL = "(?:{})".format(
    "|".join(
        (
            rf"(?:{_DIGITS}[千百]?[万億兆]|[0-9]{{1,4}}千){{1,4}}(?:[0-9]{{1,4}}(?:,[0-9]{{3}})?)?",
            rf"(?:(?:half )?a|{_BELOW_100}|{_DIGITS}){_LARGE}(?: (?:and )?{_BELOW_100}(?:{_LARGE})?)?",
            _BELOW_100,
            rf"{_DIGITS}(?:(?:k|m|bn?|tn)(?![a-z]))?",
            # Kanji make a number only before a counter: 十分 and 一部 are words, and 数十人 is no figure.
            r"(?<![数何十百千万])[一二三四五六七八九十百千][〇一二三四五六七八九十百千万億兆]{0,15}"
            r"(?=[人名件校社円倍歳%年日週回台]|パーセント|ポイント|ドル|割(?!り)|[かカヶ][国月]|分の[一二三四五六七八九])",
            r"(?<=分の)[一二三四五六七八九]",
        )
    )
)
"""A pattern for lower-case, narrow text."""
_PART = re.compile(rf"{_DIGITS}|[a-z]+|[十百千万億兆]")


def value_of(numeral: str) -> float:
    """For a match of `NUMERAL`: "1.5 million", "1万5000" and "forty" give 1500000, 15000 and 40."""
    total = group = last = 0.0
    for part in _PART.findall(numeral.translate(_KANJI_DIGITS)):
        if part in _MAGNITUDES:
            total, group, last = total + (group + last or 1) * _MAGNITUDES[part], 0, 0
        elif part in _SCALES:
            group, last = group + (last or 1) * _SCALES[part], 0
        elif part != "and":
            last += _VALUES.get(part) or float(part.replace(",", ""))
    return round(total + group + last, 9)
