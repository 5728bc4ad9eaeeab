"""CSV files that Excel opens as they were meant."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

DELIMITERS = {".csv": ",", ".tsv": "\t"}
_NUMBER = re.compile(r"-(\d[\d,]*)?(\.\d+)?%?", re.ASCII)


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
    start = unicodedata.normalize("NFKC", cell).lstrip()
    return f"'{cell}" if start.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell) else cell
