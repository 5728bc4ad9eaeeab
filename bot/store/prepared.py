"""Statements that every turn runs. SQLAlchemy compiles each once, and the driver then runs it directly.

Going through `Connection.execute` nearly doubles the writer thread's CPU time.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ClauseElement, Connection, Dialect
from sqlalchemy.exc import DBAPIError


class Outcome(NamedTuple):
    rows: Sequence[Sequence[Any]]
    """As the driver gives them, with no column type's conversion."""
    changed: int


class _Compiled(NamedTuple):
    sql: str
    parameters: list[tuple[str, Any, Callable[[Any], Any] | None]]
    """In the driver's order: the name, the value when none is given, and the type's conversion."""


class Prepared:
    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._compiled: dict[tuple[str, ...], _Compiled] = {}

    def run(self, connection: Connection, values: Mapping[str, Any]) -> Outcome:
        """An insert or update sets each column that it is given a value for."""
        dialect = connection.dialect
        if (key := (dialect.name, *values)) not in self._compiled:
            self._compiled[key] = self._compile(dialect, list(values))
        sql, parameters = self._compiled[key]
        arguments = [
            convert(values.get(name, fixed)) if convert else values.get(name, fixed)
            for name, fixed, convert in parameters
        ]
        try:
            cursor = connection.connection.cursor()
            cursor.execute(sql, arguments)
            return Outcome(cursor.fetchall() if cursor.description else (), cursor.rowcount)
        except dialect.loaded_dbapi.Error as error:
            raise DBAPIError(None, None, error) from None

    def _compile(self, dialect: Dialect, names: list[str]) -> _Compiled:
        compiled: Any = self._statement.compile(dialect=dialect, column_keys=names)
        # Raises for a parameter that has no value.
        fixed = compiled.construct_params(dict.fromkeys(names))
        parameters = [
            (name, fixed[name], compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect))
            for name in compiled.positiontup
        ]
        return _Compiled(compiled.string, parameters)
