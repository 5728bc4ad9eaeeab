"""Whether a database is ours and current, found out without Alembic, which is slow to import."""

from sqlalchemy import Connection, inspect, text

from bot.core.errors import SetupError
from bot.store.database import take_turn
from bot.store.schema import VERSION_TABLE, metadata

REVISIONS = ("0001",)
"""Every file in `migrations/versions`, oldest first."""


def stored_revision(connection: Connection) -> str:
    return str(connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")))


def is_current(connection: Connection, location: str) -> bool:
    """Only reads. Raises `SetupError` for a database that must be left alone."""
    inspector = inspect(connection)
    tables = set(inspector.get_table_names())
    if VERSION_TABLE in tables:
        revision = stored_revision(connection)
        if revision not in REVISIONS:
            raise SetupError("store.newer_database", location=location)
        return revision == REVISIONS[-1]
    # Hosting providers put tables of their own into a new PostgreSQL database.
    if tables if connection.dialect.name == "sqlite" else tables & set(metadata.tables):
        raise SetupError("store.foreign", location=location)
    return False


def bring_up_to_date(connection: Connection, location: str) -> None:
    """Blocks. Call it in a write transaction."""
    take_turn(connection, "migration")
    if not is_current(connection, location):  # Another process may have got there first.
        from bot.store.migrations import upgrade

        upgrade(connection)
