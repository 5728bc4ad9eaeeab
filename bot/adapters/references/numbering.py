"""The numbers of a list's items, which a file leaves to be counted when it is shown."""

import re
from collections.abc import Mapping
from typing import NamedTuple

DEEPEST_LEVEL = 9
_SERIES = {
    series[0]: series
    for series in (
        "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
        "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホ",
        "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほ",
        "イロハニホヘトチリヌルヲワカヨタレソツネナラム",
    )
}
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_KANJI_UNITS = ("", *"一二三四五六七八九")


class Level(NamedTuple):
    first: str
    """How it writes one, such as "a" or "①". Empty for a bullet."""
    pattern: str
    """As Word writes it: "%1.%2" is the numbers of the first two levels."""
    start: int = 1


class ListCounter:
    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def label(self, levels: Mapping[int, Level], depth: int, restart: int | None = None) -> str:
        """Count an item, and give what stands before its words. The outermost depth is 0."""
        if (level := levels.get(depth)) is None:
            return ""
        count = self._counts.get(depth, level.start - 1) + 1 if restart is None else restart
        self.end(depth)
        self._counts = (
            {n: each.start for n, each in levels.items() if n < depth} | self._counts | {depth: count}
        )

        def write(place: re.Match[str]) -> str:
            n = int(place[1]) - 1
            return numeral(self._counts[n], levels[n].first) if n in self._counts and n in levels else ""

        return re.sub(r"%(\d)", write, level.pattern[:100]) + " " if level.first else ""

    def end(self, depth: int) -> None:
        """The next item at this depth, or a deeper one, starts again."""
        self._counts = {n: count for n, count in self._counts.items() if n < depth}


def numeral(number: int, first: str) -> str:
    """A number in the style that writes one as `first`, or else in digits."""
    tens, units = divmod(number, 10)
    if not 0 < number < 100:
        return str(number)
    if first in ("a", "A"):
        rounds, place = divmod(number - 1, 26)
        return chr(ord(first) + place) * (rounds + 1)
    if first in ("i", "I"):
        roman = _ROMAN_UNITS[tens].translate(str.maketrans("ivx", "xlc")) + _ROMAN_UNITS[units]
        return roman.upper() if first == "I" else roman
    if first == "一":
        return _KANJI_UNITS[tens] * (tens > 1) + "十" * (tens > 0) + _KANJI_UNITS[units]
    return _SERIES.get(first, "")[number - 1 : number] or str(number)


def whole_number(stated: str | None, usual: int) -> int:
    return int(stated) if stated and re.fullmatch(r"-?\d{1,9}", stated) else usual
