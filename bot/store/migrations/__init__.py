"""Runs Alembic's migrations inside the caller's transaction."""

import threading
from pathlib import Path
from typing import Any

from alembic.config import Config
from alembic.runtime.environment import EnvironmentContext
from alembic.runtime.migration import MigrationStep
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from bot.store.schema import VERSION_TABLE

_ALEMBIC = threading.Lock()  # `alembic.op` is a global.


def scripts() -> ScriptDirectory:
    return ScriptDirectory(Path(__file__).parent)


def upgrade(connection: Connection) -> None:
    with _ALEMBIC:
        directory = scripts()

        def steps(current: tuple[str, ...], _context: Any) -> list[MigrationStep]:
            missing = reversed(list(directory.iterate_revisions("head", current)))
            return [MigrationStep.upgrade_from_script(directory.revision_map, script) for script in missing]

        with EnvironmentContext(Config(), directory, fn=steps) as environment:
            environment.configure(connection, version_table=VERSION_TABLE, transactional_ddl=True)
            environment.run_migrations()
