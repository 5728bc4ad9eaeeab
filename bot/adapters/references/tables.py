"""Writes a table as lines in which each value stands beside its label."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

_LONGEST_LABEL = 80
_VALUE = re.compile(r"(?!(?:19|20)\d\d$)\W?\d[\d.,]*\W?")


def table_lines(rows: Sequence[Sequence[str]], heads: int | None = None) -> Iterator[str]:
    """One line for each row. A merged cell is given at each place that it covers.

    `heads` is the number of rows that label the columns, if the file says.
    """
    if heads is None:
        heads = int(bool(rows) and _looks_like_labels(rows[0]))
    labels = [" ".join(_distinct(column)) for column in zip_longest(*rows[:heads], fillvalue="")]
    for number, row in enumerate(rows):
        if number < heads:
            yield " | ".join(_distinct(row))
        elif len(row) == 2 or len(set(row)) == 1:
            yield ": ".join(
                cell.rstrip(":：") for cell in (_distinct(row) if row[0] == row[-1] else row) if cell
            )
        else:
            pairs = zip_longest(labels, row, fillvalue="")
            yield " | ".join(
                f"{label[:_LONGEST_LABEL]}: {cell}" if label else cell for label, cell in pairs if cell
            )


def _looks_like_labels(row: Sequence[str]) -> bool:
    is_short = all(len(cell) <= _LONGEST_LABEL and not _VALUE.fullmatch(cell) for cell in row)
    # In a form, labels and values alternate along the row.
    is_form = any(cell.endswith((":", "：")) for cell in row)
    return len(set(row)) > 2 and is_short and not is_form


def _distinct(cells: Sequence[str]) -> list[str]:
    return [cell for cell, _ in groupby(cells) if cell]
