"""`INSERT … ON CONFLICT`, which both databases spell alike but SQLAlchemy builds for one at a time."""

from sqlalchemy import Table, TextClause, bindparam, text


def replace_into(table: Table) -> TextClause:
    names = table.c.keys()
    key = table.primary_key.columns.keys()
    changes = ", ".join(f"{name} = excluded.{name}" for name in names if name not in key)
    return text(
        f"INSERT INTO {table.name} ({', '.join(names)}) VALUES (:{', :'.join(names)}) "
        f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {changes}"
    ).bindparams(*(bindparam(column.name, type_=column.type) for column in table.c))
