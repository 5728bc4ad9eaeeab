"""TOML as people type it: with curly quotes and full-width characters."""

import re
import tomllib
import unicodedata
from typing import Any

_PIECE = re.compile(
    r'(?P<sound>"""(?s:\\.|[^\\])*?"{3,5}|'
    r"""'''(?s:.)*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*)"""
    r"""|[“”„＂"]{3}(?P<long>(?s:.)*?)[“”＂"]{3}"""
    r"""|[“”„＂](?P<double>[^“”＂"\n]*)[“”＂"]|[‘’](?P<single>[^‘’'\n]*)[‘’']|[^\x00-\x7f]"""
)


class BadToml(ValueError):
    def __init__(self, line: int | None) -> None:
        super().__init__(line)
        self.line = line
        """None when the text ends too early."""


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
