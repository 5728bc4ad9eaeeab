"""Text and TOML files as people save them: in several encodings, and with curly quotes."""

import codecs
import logging
import re
import tomllib
import unicodedata
from contextlib import suppress
from typing import Any

import webencodings

_SAMPLE_CHARS = 65_536
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# It warns of undecodable characters even in an empty file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
_PIECE = re.compile(
    r'(?P<sound>"""(?s:\\.|[^\\])*?"{3,5}|'
    r"""'''(?s:.)*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*)"""
    r"""|[“”„＂"]{3}(?P<long>(?s:.)*?)[“”＂"]{3}"""
    r"""|[“”„＂](?P<double>[^“”＂"\n]*)[“”＂"]|[‘’](?P<single>[^‘’'\n]*)[‘’']|[^\x00-\x7f]"""
)


def decode_text(content: bytes, *labels: str) -> str:
    """Decodes text, with `\\n` for every line ending. Raises `ValueError` for binary content.

    `labels` are the charsets that a server or a page declared.
    """
    # bs4 is slow to import, and many commands read no file.
    from bs4 import UnicodeDammit

    # Its own guess often misses short Shift_JIS.
    text = UnicodeDammit(content, user_encodings=[*_encodings(labels), "cp932"]).unicode_markup or ""
    # Old editors close a file with Ctrl-Z, and some pad it with zeros.
    # bs4 misses the mark of an empty UTF-16 file, and reads it as two private characters.
    text = text.lstrip("\ufeff\uf8f2\uf8f3").rstrip("\x00\x1a")
    sample = text[:_SAMPLE_CHARS]
    if len(_CONTROL.findall(sample)) > 1 + len(sample) // 100:
        raise ValueError("the content is not text")
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")


def stated_encoding(content: bytes, *labels: str) -> str:
    """The encoding that a byte order mark or a label states, or UTF-8, if it fits; else empty."""
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return "unicode"
    for encoding in _encodings(labels):
        with suppress(UnicodeError):
            # A file may be cut off inside its last character.
            codecs.getincrementaldecoder(encoding)().decode(content)
            return encoding
    return ""


def _encodings(labels: tuple[str, ...]) -> list[str]:
    """The encodings to try after a byte order mark."""
    # As in browsers, a label stands for the larger character set that its users really write.
    names = [found.codec_info.name for found in map(webencodings.lookup, labels) if found]
    # Python's plain EUC-JP lacks ① and the like.
    names = [name.replace("euc_jp", "euc_jis_2004") for name in names]
    # Servers say Latin-1 by default, and nearly any bytes pass as that, so it waits for UTF-8.
    return sorted([*names, "utf-8"], key=lambda name: name == "cp1252")


class BadToml(ValueError):
    def __init__(self, line: int | None) -> None:
        super().__init__(line)
        self.line = line
        """The line of the error; None when the text ends too early."""


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(_PIECE.sub(_repair, text))
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise BadToml(int(line[1]) if line else None) from None


def _repair(piece: re.Match[str]) -> str:
    """Straightens curly quotes and full-width characters, leaving strings and comments as they are."""
    for group, quote in (("long", '"""'), ("double", '"'), ("single", "'")):
        if piece[group] is not None:
            return f"{quote}{piece[group]}{quote}"
    return piece["sound"] or unicodedata.normalize("NFKC", piece[0]).strip() or " "
