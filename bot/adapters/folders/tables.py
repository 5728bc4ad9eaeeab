"""CSV files that Excel opens as they were meant."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

_DELIMITERS = {"csv": ",", "tsv": "\t"}
_NUMBER = re.compile(r"-(\d[\d,]*)?(\.\d+)?%?", re.ASCII)
# Excel would make a date of 9-17, 24/7 or 1-2-3, drop the zeros of 007, and round after 15 digits.
_MISREAD = re.compile(r"\d\d?( ?[-/] ?\d\d?){1,2}|0\d+|\d{16,}", re.ASCII)
# With `sep=`, a file chooses another delimiter, and so other cells than the ones that were checked.
_ORDERS = ("=", "+", "-", "@", "sep=")


def delimiter_of(name: str) -> str:
    """Empty unless it names a table. Windows drops the dots and spaces at a name's end."""
    _, dot, ending = name.rstrip(". ").lower().rpartition(".")
    return _DELIMITERS.get(ending, "") if dot else ""


def read_rows(text: str, delimiter: str) -> list[list[str]]:
    """Raises `ValueError`."""
    try:
        return list(csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise ValueError("not a table") from error


def table_bytes(rows: Iterable[Sequence[str]], delimiter: str) -> bytes:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(map(_as_text, row) for row in rows)
    # Without the byte order mark, Excel reads the system's legacy encoding.
    return out.getvalue().encode("utf-8-sig", errors="replace")


def _as_text(cell: str) -> str:
    cell = cell.replace("\x00", "")
    # Japanese Excel takes the full-width signs for the start of a formula too.
    plain = unicodedata.normalize("NFKC", cell).strip().lower()
    is_order = plain.startswith(_ORDERS) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_order or _MISREAD.fullmatch(plain) else cell
