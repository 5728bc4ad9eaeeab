"""SubRip and WebVTT subtitles as prose, in short parts that are named by the time at which they begin."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from pysubs2 import SSAFile

from bot.adapters.references.tidy import is_unspaced, join_lines
from bot.core.sentences import is_complete
from bot.core.sources import PAGE_BREAK, Document, Pages

_SPEAKER = re.compile(r"<v(?:\.[^\s>]*)? +([^<>]{1,80})>")
# The time of each word in automatic captions, and furigana.
_NOT_SPOKEN = re.compile(r"<[\d:.]+>|<rt>[^<]*</rt>")
_NEW_SPEAKER = re.compile(r"(?:[-–]|>>)\s+|-(?=[^\W\d])")
_NAME = re.compile(r"([^\W\d][\w.'’()-]{0,19}(?: [\w.'’()/-]{1,20}){0,3})(?:: +|： *)")
# Teams writes 0:0:7.23, and pysubs2 wants its zeros.
_TIMES = re.compile(r"^[\d:., \t]+-->[\d:., \t]+", re.M)
_ONE_DIGIT = re.compile(r"(?<![\d.,])(?=\d[:.,])|(?<=[.,]\d)(?!\d)")
_VOICE = "\ufdd2"
# pysubs2 drops a number that ends a cue, as that of the next one. This gives it one to drop.
_NEXT_CUE = "\n\n0\n"
# A part ends with the first sentence to end after the one time, and without waiting after the other.
_SHORTEST_MS, _LONGEST_MS = 10_000, 40_000
_ROLLING_GAP_MS = 50


def read_subtitles(text: str) -> Document:
    parts: list[tuple[int, list[list[str]]]] = []
    last = ""
    for start, line, is_new_speaker in _lines(text):
        elapsed = start - parts[-1][0] if parts else _LONGEST_MS
        if elapsed >= _LONGEST_MS or (elapsed >= _SHORTEST_MS and (is_complete(last) or is_new_speaker)):
            parts.append((start, [[]]))
        elif is_new_speaker:
            parts[-1][1].append([])
        parts[-1][1][-1].append(last := line)
    prose = PAGE_BREAK.join("\n".join(map(join_lines, turns)) for _, turns in parts)
    return Document("", prose, pages=Pages(unit="time", labels=tuple(_clock(start) for start, _ in parts)))


def _lines(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line, with its time and whether another speaker begins it."""
    lines = list(_unrolled(_cues(text)))
    uses = Counter(named[1] for _, line in lines if (named := _NAME.match(line)))
    speaker = ""
    for start, line in lines:
        name, _, words = line.rpartition(_VOICE)
        if dash := _NEW_SPEAKER.match(words):
            words, speaker = words[dash.end() :], ""
        named = None if name else _NAME.match(words)
        if named and (named[1].istitle() or named[1].isupper() or is_unspaced(words) or uses[named[1]] > 1):
            name, words = named[1], words[named.end() :]
        if name and name != speaker:
            speaker = name
            yield start, f"{name}: {words}", True
        else:
            yield start, words, bool(dash)


def _cues(text: str) -> SSAFile:
    text = _TIMES.sub(lambda line: _ONE_DIGIT.sub("0", line[0]), text)
    is_web = text.lstrip().startswith("WEBVTT")
    if is_web:
        # pysubs2 takes comments and the names of cues for speech.
        blocks = (block for block in re.split(r"\n\n+", text) if "-->" in block)
        text = _NEXT_CUE.join(block[block.rfind("\n", 0, block.index("-->")) + 1 :] for block in blocks)
    text = _SPEAKER.sub(rf"\n\1{_VOICE}", _NOT_SPOKEN.sub("", text))
    return SSAFile.from_string(text + _NEXT_CUE, format_="vtt" if is_web else "srt")


def _unrolled(cues: SSAFile) -> Iterator[tuple[int, str]]:
    """Captions that roll up begin with the last one's last line. In others it is said twice."""
    read: list[tuple[int, list[str], bool]] = []
    shown, shown_until = "", 0
    for cue in cues:
        lines = [line.strip() for line in html.unescape(cue.plaintext).splitlines() if line.strip()]
        is_repeat = lines[:1] == [shown] and cue.start - shown_until <= _ROLLING_GAP_MS
        read.append((cue.start, lines, is_repeat and not shown.startswith(("-", "–"))))
        shown, shown_until = (lines or [shown])[-1], cue.end
    is_rolling = sum(is_repeat for _, _, is_repeat in read) * 4 > len(read)
    for start, lines, is_repeat in read:
        yield from ((start, line) for line in lines[is_rolling and is_repeat :])


def _clock(milliseconds: int) -> str:
    minutes, seconds = divmod(milliseconds // 1000, 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
