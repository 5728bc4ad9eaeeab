"""Lists of motions, and which of them to offer."""

import re
import unicodedata
from collections.abc import Sequence
from hashlib import sha256

from bot.core.errors import MoothallError
from bot.core.language import Language
from bot.core.prompts import prompt_file
from bot.core.text_files import decode_text
from bot.evidence.matching.folding import skeleton
from bot.features.schedule.state import MOTIONS_A_WEEK, Motion

MAX_FILE_BYTES = 200_000
# The lookahead keeps "1.5 degrees" and "1、2年生" whole.
_BULLET = re.compile(r"^(?:[-*+–—]\s|[•◦▪●○■□◆◇・･①-⑳]|[(（]?\d{1,3}[)）]|\d{1,3}(?:[.．、](?!\d)|\t))\s*")
_HEADING = re.compile(r"#+\s")
# A spreadsheet saves a cell this way if it holds a comma or a quotation mark.
_CELL = re.compile(r'"((?:[^"]|"")*)"')


def mark_of(motion: str) -> str:
    """The same whatever its case, width and punctuation."""
    return sha256((skeleton(motion) or motion).encode(errors="replace")).hexdigest()[:12]


def built_in(language: Language) -> list[str]:
    motions: list[str] = prompt_file(f"schedule_{language}")["motions"]
    return motions


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise MoothallError("schedule.big_file", most=MAX_FILE_BYTES // 1000)


def read_list(content: bytes) -> tuple[str, ...]:
    """One a line, with or without a bullet or number."""
    check_file_size(len(content))
    try:
        text = "" if content.startswith((b"%PDF", b"PK\x03", b"{\\rtf")) else decode_text(content)
    except ValueError:
        text = ""
    lines = map(_motion_in, unicodedata.normalize("NFC", text).splitlines())
    if not (motions := tuple(filter(None, lines))):
        raise MoothallError("schedule.bad_file")
    return motions


def _motion_in(line: str) -> str:
    """Empty for a heading, or for a rule, a bare number or anything else without a word."""
    text = _BULLET.sub("", line.strip())
    if cell := _CELL.fullmatch(text):
        text = _BULLET.sub("", cell[1].replace('""', '"').strip())
    return text if any(map(str.isalpha, text)) and not _HEADING.match(text) else ""


def fresh(motions: Sequence[str], offered: Sequence[str]) -> list[str]:
    seen = set(offered)
    return [motion for motion in motions if mark_of(motion) not in seen]


def choose(
    own: Sequence[str], news: Sequence[Motion], language: Language, offered: Sequence[str]
) -> tuple[Motion, ...]:
    """The server's fresh ones, then fresh built-in ones, then those offered longest ago."""
    listed = [Motion(text=text) for text in fresh(own, offered)]
    age = {mark: place for place, mark in enumerate(offered)}
    spare = sorted((*own, *built_in(language)), key=lambda text: age.get(mark_of(text), -1))
    # The news keeps a place beside a long list.
    ahead = MOTIONS_A_WEEK - 1
    chosen: dict[str, Motion] = {}
    for motion in (*listed[:ahead], *news, *listed[ahead:], *(Motion(text=text) for text in spare)):
        chosen.setdefault(mark_of(motion.text), motion)
    return tuple(chosen.values())[:MOTIONS_A_WEEK]
