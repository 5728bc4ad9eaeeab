"""SubRip and WebVTT subtitles as prose, in short parts that are named by the time at which they begin."""

import html
import re
from collections.abc import Iterator

from pysubs2 import SSAFile

from bot.adapters.references.tidy import join_lines
from bot.core.sentences import is_complete
from bot.core.sources import PAGE_BREAK, Document, Pages

_SPEAKER = re.compile(r"<v(?:\.[^\s>]*)? +([^<>]{1,80})>")
# The time of each word in automatic captions, and furigana.
_NOT_SPOKEN = re.compile(r"<[\d:.]+>|<rt>[^<]*</rt>")
_NEW_SPEAKER = re.compile(r"(?:[-–]|>>)\s+|-(?=[^\W\d])")
_VOICE = "\ufdd2"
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
    is_web = text.lstrip().startswith("WEBVTT")
    if is_web:
        # pysubs2 takes comments and the names of cues for speech.
        blocks = (block for block in re.split(r"\n\n+", text) if "-->" in block)
        text = "\n\n".join(block[block.rfind("\n", 0, block.index("-->")) + 1 :] for block in blocks)
    text = _SPEAKER.sub(rf"\1{_VOICE}", _NOT_SPOKEN.sub("", text))
    speaker, shown, shown_until = "", "", 0
    for cue in SSAFile.from_string(text, format_="vtt" if is_web else "srt"):
        lines = [line.strip() for line in html.unescape(cue.plaintext).splitlines() if line.strip()]
        # Captions that roll up begin with the line that the last one ended with.
        is_rolled = lines[:1] == [shown] and cue.start - shown_until <= _ROLLING_GAP_MS
        shown, shown_until = (lines or [shown])[-1], cue.end
        for line in lines[is_rolled:]:
            name, _, words = line.rpartition(_VOICE)
            if name and name != speaker:
                speaker = name
                yield cue.start, f"{name}: {words}", True
            else:
                dash = _NEW_SPEAKER.match(words)
                yield cue.start, words[dash.end() :] if dash else words, bool(dash)


def _clock(milliseconds: int) -> str:
    minutes, seconds = divmod(milliseconds // 1000, 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
