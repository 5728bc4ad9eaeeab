"""Finds the figures in a text, with their values and units, and says when two of them agree.

A number may be written in digits, in English words or with kanji.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from itertools import permutations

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
_MULTIPLIER = r"(?:[ -](?:hundred|thousand|[mb]illion|trillion)(?![a-z])){1,2}"
_NUMERAL = "(?:{})".format(
    "|".join(
        (
            rf"(?:{_DIGITS}[千百]?[万億兆]|[0-9]{{1,4}}千){{1,4}}(?:[0-9]{{1,4}}(?:,[0-9]{{3}})?)?",
            rf"(?:(?:half )?a|{_BELOW_100}|{_DIGITS}){_MULTIPLIER}"
            rf"(?: (?:and )?{_BELOW_100}(?:{_MULTIPLIER})?)?",
            _BELOW_100,
            rf"{_DIGITS}(?:(?:k|m|bn?|tn)(?![a-z]))?",
            # Kanji make a number only before a counter: 十分 and 一部 are words, and 数十人 is no figure.
            r"(?<![数何十百千万])[一二三四五六七八九十百千][〇一二三四五六七八九十百千万億兆]{0,15}"
            r"(?=[人名件校社円倍歳%年日週回台]|パーセント|ポイント|ドル|割(?!り)|[かカヶ][国月]|分の[一二三四五六七八九])",
            r"(?<=分の)[一二三四五六七八九]",
        )
    )
)
"""The pattern of a number, in text that is lower-case and half-width."""
_PART = re.compile(rf"{_DIGITS}|[a-z]+|[十百千万億兆]")


def _value_of(numeral: str) -> float:
    """The value of a `_NUMERAL`: "1.5 million", "1万5000" and "forty" give 1500000, 15000 and 40."""
    total = group = last = 0.0
    for part in _PART.findall(numeral.translate(_KANJI_DIGITS)):
        if part in _MAGNITUDES:
            total, group, last = total + (group + last or 1) * _MAGNITUDES[part], 0, 0
        elif part in _SCALES:
            group, last = group + (last or 1) * _SCALES[part], 0
        elif part != "and":
            last += _VALUES.get(part) or float(part.replace(",", ""))
    return round(total + group + last, 9)


SHARE, MULTIPLE, DAYS, YEAR, COUNT = "%", "x", "days", "year", ""
_CURRENCIES = "$€£¥"
# What follows a number: its unit, and what one of those is worth in that unit.
_UNITS = {
    r"%|per ?cent(?:age points?)?\b|パーセント|ポイント": (SHARE, 1),
    r"割(?!り)": (SHARE, 10),
    r"times(?= (?:as|more|less|the|\w+er)\b)|x\b|fold\b|倍": (MULTIPLE, 1),
    r"dollars?\b|米?ドル": ("$", 1),
    r"cents?\b|セント": ("$", 0.01),
    r"euros?\b|ユーロ": ("€", 1),
    r"pounds?\b|ポンド": ("£", 1),
    r"yen\b|円": ("¥", 1),
    r"minutes?\b|分間?(?!の)": (DAYS, 1 / 1440),
    r"hours?\b|時間": (DAYS, 1 / 24),
    r"days?\b|日間?": (DAYS, 1),
    r"weeks?\b|週間?": (DAYS, 7),
    r"months?\b|[かカヵヶ]月": (DAYS, 365 / 12),
    r"years?\b|年間?": (DAYS, 365),
    r"decades?\b": (DAYS, 3650),
    r"k(?:wh?|g|m|b)\b|kilo[a-z]+|キロ[ァ-ヺー]*": (COUNT, 1e3),
    r"m(?:wh?|b)\b|mega[a-z]+|メガ[ァ-ヺー]*": (COUNT, 1e6),
    r"g(?:wh?|b)\b|giga[a-z]+|ギガ[ァ-ヺー]*": (COUNT, 1e9),
}
_FRACTIONS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_WORDS = {
    r"a year and a half\b|[1一]年半(?!ば)": (DAYS, 547.5),
    r"half a year\b|半年": (DAYS, 182.5),
    r"half\b(?!-| an? )|halved\b|半[分数減額]": (SHARE, 50),
    r"doubled?\b|twice\b|倍増": (MULTIPLE, 2),
    r"tripled\b": (MULTIPLE, 3),
}
_FIGURE = re.compile(
    r"(?<![a-z\d.])(?<![a-z]-)(?<!\d[,:])(?:"
    rf"(?P<part>{_NUMERAL})(?: (?:out of|in)(?: every)? |/)(?P<whole>{_NUMERAL})(?![\d%/])"
    rf"|(?P<of>{_NUMERAL})(?:人に(?=.人)|人中|分の)(?P<some>{_NUMERAL})(?![\d回つ])"
    rf"|(?P<count>a|{_NUMERAL})[ -](?P<fraction>{'|'.join(_FRACTIONS)})"
    r"(?:s\b| o(?:f\b(?! an? )|ff)|(?![ -]\w)| (?:by|in|to)\b)"
    rf"|(?P<word>{'|'.join(_WORDS)})"
    rf"|(?P<currency>[{_CURRENCIES}])?(?P<number>{_NUMERAL})(?!:?\d)"
    rf"(?:[ -]?(?P<unit>{'|'.join(_UNITS)})|(?=[ -]?(?P<noun>[a-z]+|[一-鿿]))?))",
    re.ASCII,
)
_CANDIDATE = re.compile(
    rf"[\d一二三四五六七八九十百千半倍]|(?<![a-z])(?:{_NUMERAL}|{'|'.join((*_FRACTIONS, *_WORDS))})"
)
# A number that is a name, a source's number, an ordinal, a date or a time of day measures nothing.
_LABEL_BEFORE = re.compile(
    r"(?:\b(?:type|round|phase|stage|grade|level|section|chapter|page|p\.|table|figure|source|no\.) ?"
    r"|(?<=[\w,] )[A-Z][\w.]* |(?<![ -~])[A-Za-z]+ |[\[#第月]|資料)\Z"
)
_LABEL_AFTER = re.compile(
    r"(?:st|nd|rd|th|s| ?[ap]\.?m)\b|: [A-Z]|[月位番号章つ]|時(?!間)|世紀|ラウンド|ページ|年[生代目]",
    re.ASCII,
)
_RANGE = re.compile(r" ?(?:[-–~〜]|to|and|から) ?")
_AT_LEAST = re.compile(r"(?:more than|over|above|at least) \Z|\A.?(?:以上|超|を超|余り|あまり|強)")
_AT_MOST = re.compile(
    r"(?:less than|fewer than|under|nearly|almost|up to) \Z|\A.?(?:以下|未満|弱|近[いく]|足らず)"
)
_ABOUT = re.compile(
    r"(?:about|around|roughly|some|approximately|close to) \Z|(?:約|およそ|ほぼ|~)\Z|\A.?(?:ほど|程度|前後)"
)
_PLAIN_ROUNDING, _HEDGED_ROUNDING = 0.06, 0.2
_LARGE, _LARGE_IN_YEN = 10**4, 10**6


@dataclass(frozen=True, slots=True)
class Figure:
    start: int
    end: int
    value: float
    unit: str
    noun: str = ""
    """The beginning of the word for what it counts."""
    low: float = 0
    high: float = 0
    """It is a fair rounding of any value between these two."""
    is_casual: bool = False
    """Such as "two" or "half", which speakers use without meaning to report anything."""
    is_label: bool = False
    """Part of a name or a date, as in "Route 66" and "3rd"."""

    @property
    def is_statistic(self) -> bool:
        """Whether it is a share, a multiple or a large number, and not an everyday price or count."""
        is_large = self.value >= (_LARGE_IN_YEN if self.unit == "¥" else _LARGE) and self.unit != DAYS
        return not self.is_casual and (is_large or self.unit in (SHARE, MULTIPLE))

    def stands_for(self, other: "Figure") -> bool:
        units = {self.unit, other.unit}
        if len(units) > 1:
            # A number may be repeated without its unit, but 74 riders are not 74%.
            return COUNT in units and SHARE not in units and self.value == other.value
        return self.low <= other.value <= self.high

    def follows_from(self, others: Sequence["Figure"]) -> bool:
        return any(self.low <= value <= self.high for value in _worked_out(self.unit, others))


def figures(text: str) -> list[Figure]:
    """The figures in a text, in order. "Fifteen per cent", "１５％" and "1.5割" are all equal."""
    narrow = text if text.isascii() else "".join(map(_narrow, text))
    folded = narrow.lower() if narrow.isascii() else "".join(character.lower()[0] for character in narrow)
    if not _CANDIDATE.search(folded):
        return []
    found: list[Figure] = []
    for match in reversed(list(_FIGURE.finditer(folded))):
        figure = _read(match)
        if figure.unit == COUNT and found and _RANGE.fullmatch(folded, figure.end, found[-1].start):
            figure = _first_of_range(figure, found[-1])
        before = narrow[max(0, figure.start - 30) : figure.start]
        is_small_whole = figure.value < 1000 and figure.value % 1 == 0
        may_be_label = (figure.unit == COUNT and is_small_whole) or before.endswith("月")
        if (may_be_label and _LABEL_BEFORE.search(before)) or _is_followed_as_label(narrow, match):
            figure = replace(figure, is_label=True)
        found.append(_with_margin(figure, before.lower(), folded[figure.end : figure.end + 5]))
    return found[::-1]


@cache
def _narrow(character: str) -> str:
    """The half-width form of a character, if that is one character, so that offsets still hold."""
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) == 1 else character


def _is_followed_as_label(text: str, match: re.Match[str]) -> bool:
    return bool(match["number"] and _LABEL_AFTER.match(text, match.end("number")))


def _read(match: re.Match[str]) -> Figure:
    """Turn a match into a figure. For now, `high` holds the size of its last significant digit."""
    start, end = match.span()
    if word := match["word"]:
        unit, value = next(meaning for pattern, meaning in _WORDS.items() if re.fullmatch(pattern, word))
        return Figure(start, end, value, unit, high=value / 10, is_casual=True)
    if not (written := match["number"]):
        part = _value_of(match["part"] or match["some"] or match["count"])
        whole = _FRACTIONS.get(match["fraction"]) or _value_of(match["whole"] or match["of"])
        if part < whole < 1001:
            end = match.end("fraction") + (match[0][-1] == "s") if match["fraction"] else end
            return Figure(start, end, 100 * part / whole, SHARE, high=10)
        return Figure(start, end, part, COUNT, high=1, is_casual=True)
    number = _value_of(written)
    meanings = (
        each
        for pattern, each in _UNITS.items()
        if re.match(pattern, match.string[match.start("unit") :], re.ASCII)
    )
    unit, worth = next(meanings) if match["unit"] else (COUNT, 1.0)
    unit = match["currency"] or unit
    if (
        1500 <= number <= 2100
        and len(written) == 4
        and (match["unit"] or "年") == "年"
        and not match["currency"]
    ):
        return Figure(start, end, number, YEAR)
    step = 10.0 ** int(Decimal(repr(number)).normalize().as_tuple().exponent)
    is_small = unit in (COUNT, DAYS) and (number <= 1 or (number <= 12 and not written[0].isdigit()))
    is_casual = is_small or (unit, number) == (SHARE, 100)
    noun = (match["noun"] or "")[:4]
    end += len(noun) * (not noun.isascii())
    return Figure(start, end, number * worth, unit, noun, high=step * worth, is_casual=is_casual)


def _first_of_range(first: Figure, second: Figure) -> Figure:
    """In "3 to 5 percent" and "2 to 3 million", the first number shares the second's unit and size."""
    scales = (
        1,
        *((365, 365 / 12, 7, 1 / 24, 1 / 1440) if second.unit == DAYS else (1e3, 1e4, 1e6, 1e8, 1e9)),
    )
    scale = next((s for s in scales if second.value / 20 <= first.value * s < second.value), 1)
    if second.unit == YEAR:
        return first
    return replace(
        second, start=first.start, end=first.end, value=first.value * scale, high=first.high * scale
    )


def _with_margin(figure: Figure, before: str, after: str) -> Figure:
    """Set the values that it may round: "70%" covers 72%, and "more than 70%" 78% but not 68%."""

    def is_hedged(pattern: re.Pattern[str]) -> bool:
        return any(found.end() == len(before) for found in pattern.finditer(before)) or bool(
            pattern.match(after)
        )

    value, step = figure.value, figure.high
    plain, hedged = min(step / 2, value * _PLAIN_ROUNDING), min(step, value * _HEDGED_ROUNDING)
    below = above = hedged if is_hedged(_ABOUT) else plain
    if is_hedged(_AT_LEAST):
        below, above = 0, max(hedged, value * _PLAIN_ROUNDING * bool(step))
    elif is_hedged(_AT_MOST):
        below, above = max(hedged, value * _PLAIN_ROUNDING * bool(step)), plain
    return replace(figure, low=(value - below) * (1 - 1e-9), high=(value + above) * (1 + 1e-9))


def _worked_out(unit: str, given: Sequence[Figure]) -> Iterator[float]:
    """What one step of arithmetic makes of these figures, in this unit."""
    alike = [figure.value for figure in given if figure.unit == unit != YEAR]
    if len(alike) > 1:
        yield sum(alike)
    if unit == SHARE:
        yield from (100 - value for value in alike)
    for one, other in permutations(given, 2):
        if one.unit == other.unit == YEAR:
            yield from [365 * (one.value - other.value)] * (unit == DAYS)
        elif one.unit == other.unit and other.value:
            ratio = one.value / other.value
            yield from (one.value + other.value, one.value - other.value) * (unit == one.unit)
            yield from {SHARE: (100 * ratio, abs(100 - 100 * ratio)), MULTIPLE: (ratio,)}.get(unit, ())
        elif one.unit == unit != YEAR and other.unit == SHARE:
            yield from (one.value * other.value / 100, one.value * (100 - other.value) / 100)
        elif one.unit == unit != YEAR and other.unit == COUNT and other.value and not other.is_casual:
            yield from (one.value * other.value, one.value / other.value)
