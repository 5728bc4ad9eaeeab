"""Bytes to text, for every file and page that Moothall reads."""

import logging
import re

import webencodings

_SAMPLE_CHARS = 65_536
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")

# It warns of undecodable characters even in an empty file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode_text(content: bytes, *labels: str) -> str:
    """The text, with `\\n` for every line ending. Raises `ValueError` for binary content.

    `labels` are the charsets that a server or a page declared.
    """
    # bs4 is slow to import, and many commands read no file.
    from bs4 import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=_encodings(labels)).unicode_markup or ""
    # Old editors close a file with Ctrl-Z, and some pad it with zeros.
    # bs4 misses the mark of an empty UTF-16 file, and reads it as two private characters.
    text = text.lstrip("\ufeff\uf8f2\uf8f3").rstrip("\x00\x1a")
    sample = text[:_SAMPLE_CHARS]
    if len(_CONTROL.findall(sample)) > 1 + len(sample) // 100:
        raise ValueError("the content is not text")
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")


def _encodings(labels: tuple[str, ...]) -> list[str]:
    """What to try after a byte order mark and before a guess, which often misses short Shift_JIS."""
    # As in browsers, a label stands for the larger character set that its users really write.
    names = [found.codec_info.name for found in map(webencodings.lookup, labels) if found]
    # Python's plain EUC-JP lacks ① and the like.
    names = [name.replace("euc_jp", "euc_jis_2004") for name in names]
    # Servers say Latin-1 by default, and nearly any bytes pass as that, so it waits for UTF-8.
    return [*sorted([*names, "utf-8"], key=lambda name: name == "cp1252"), "cp932"]
