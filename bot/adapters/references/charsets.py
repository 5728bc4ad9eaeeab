"""Decodes a reference, believing its declared encoding only as far as the bytes agree."""

import codecs
import re
from collections.abc import Iterable

from bot.core.decoding import decode_text, guess_encoding, marked_encoding
from bot.core.errors import FetchError

# As in browsers, a label stands for the larger character set that its users really write.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "euc_jp": "euc_jis_2004",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
}
_ALIASES = {"windows-31j": "cp932", "sjis-win": "cp932", "windows-874": "cp874"}
_LEGACY = ("cp", "iso8859", "iso2022", "euc", "gb", "big5", "koi8", "mac", "tis", "shift_jis")
_SAMPLE_CHARS = 200_000


def decode(content: bytes, labels: Iterable[str]) -> str:
    guess = guess_encoding(content)
    # Legacy text is hardly ever valid Unicode by chance, whereas stale labels are common.
    if not marked_encoding(content) and not guess.startswith("utf"):
        encoding = next((name for name in map(_codec, labels) if _fits(content, name, guess)), None)
        if encoding := encoding or _other_language(content, guess):
            content = content.decode(encoding, errors="replace").encode("utf-8-sig")
    try:
        return decode_text(content)
    except ValueError:
        raise FetchError("references.wrong_type") from None


def _codec(label: str) -> str:
    label = label.strip().lower().removeprefix("x-")
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
    except (LookupError, ValueError):
        return ""
    return _SUPERSETS.get(name, name)


def _fits(content: bytes, encoding: str, guess: str) -> bool:
    # Servers say Latin-1 by default, and any bytes pass as that, so it is left to the guess.
    if not encoding.startswith(_LEGACY) or encoding == "cp1252":
        return False
    if guess == "iso2022_jp":
        return False
    text = content.decode(encoding, errors="replace")
    return text.count("\ufffd") * 50 <= len(text) - len(text.encode("ascii", errors="ignore"))


def _other_language(content: bytes, guess: str) -> str | None:
    """The guess knows only Japanese and Western text. Where it gives neither, ask a wider detector."""
    runs = re.findall(r"[^\x00-\x7f]+", content.decode(guess, errors="replace")[:_SAMPLE_CHARS])
    letters = "".join(runs)
    if guess == "cp1252":
        is_plausible = len(letters) < 2 * len(runs)
    else:
        is_plausible = len(re.findall("[ぁ-ヿ]", letters)) * 20 > len(letters)
    if is_plausible or len(letters) < 50:
        return None
    from charset_normalizer import from_bytes

    best = from_bytes(content).best()
    return best.encoding if best else None
