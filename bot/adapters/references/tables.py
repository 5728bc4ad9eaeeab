"""Writes a table as lines. A value stands beside its label, unless the label is in doubt."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

Row = Sequence[str]

_LONGEST_LABEL = 80
_VALUE = re.compile(r"\W{0,2}\d.{0,15}")
_YEAR = re.compile(r"(?:19|20)\d\d(?:s|年度?|[-–/]\d{2,4})?")


class Continued(str):
    """A merged cell, in a column after its first."""


def table_lines(rows: Sequence[Row], heads: int | None = None, is_keyed: bool = False) -> Iterator[str]:
    """One line for each row. A merged cell is given at each place that it covers.

    `heads` is the number of rows that label the columns, if the file says.
    `is_keyed` is whether it says that each row begins with its label.
    """
    if len(rows) > 1 and len(_own(rows[0])) == 1:
        # One cell across the top is the table's title.
        yield rows[0][0]
        rows, heads = rows[1:], heads and heads - 1
    if heads is None:
        heads = _guess_heads(rows)
    elif heads == 1 and _has_subheads(rows):
        heads = 2
    labels = [" ".join(_distinct(column)) for column in zip_longest(*rows[:heads], fillvalue="")]
    for number, row in enumerate(rows):
        cells = _own(row)
        if number < heads or len(cells) == 1:
            yield " | ".join(filter(None, cells))
        elif labels:
            yield " | ".join(_labelled(labels, row))
        elif len(cells) == 2 and all(cells) and (is_keyed or cells[0].endswith((":", "："))):
            yield f"{cells[0].rstrip(':：')}: {cells[1]}"
        else:
            # An empty cell keeps the others in their columns.
            yield " | ".join(cells).rstrip("| ") if sum(map(bool, cells)) > 1 else "".join(cells)


def _labelled(labels: Row, row: Row) -> Iterator[str]:
    previous = ""
    for label, cell in zip_longest(labels, row, fillvalue=""):
        if cell and not (isinstance(cell, Continued) and label == previous):
            yield f"{label[:_LONGEST_LABEL].rstrip(':：')}: {cell}" if label else cell
        previous = label


def _guess_heads(rows: Sequence[Row]) -> int:
    """Words above words prove nothing. It takes an empty corner, or words above columns of numbers."""
    heads = 2 if _has_subheads(rows) else 1
    if len(rows) <= heads or not all(map(_could_label, rows[:heads])):
        return 0
    top, body = rows[heads - 1], rows[heads:]
    if any(len(row) != len(top) for row in body):
        return 0
    columns = [[cell for cell in column if any(map(str.isalnum, cell))] for column in zip(*body, strict=True)]
    for label, column in zip(top, columns, strict=True):
        if _YEAR.fullmatch(label) and column and all(map(_YEAR.fullmatch, column)):
            return 0
    is_numeric = [bool(column) and all(map(_VALUE.fullmatch, column)) for column in columns]
    if len(top) <= 2:
        # Two columns are as often names and their values.
        return heads * all(is_numeric)
    numeric, others = sum(is_numeric[1:]), sum(map(bool, columns[1:]))
    has_corner = not top[0] and all(top[1:])
    return heads * (has_corner or numeric * 2 > others or (0 < numeric * 2 == others and len(body) > 1))


def _has_subheads(rows: Sequence[Row]) -> bool:
    """Whether the second row divides merged cells of the first, under one corner."""
    if len(rows) < 3 or not all(rows[:2]) or not _could_label(rows[1]):
        return False
    return len(_own(rows[0])) < len(_own(rows[1])) and rows[1][0] in ("", rows[0][0])


def _could_label(row: Row) -> bool:
    # In a form, labels that end in a colon alternate with values along the row.
    return not any(
        len(cell) > _LONGEST_LABEL
        or cell.endswith((":", "："))
        or (_VALUE.fullmatch(cell) and not _YEAR.fullmatch(cell))
        for cell in row
    )


def _own(row: Row) -> list[str]:
    return [cell for cell in row if not isinstance(cell, Continued)]


def _distinct(cells: Row) -> list[str]:
    return [cell for cell, _ in groupby(cells) if cell]
