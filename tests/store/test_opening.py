import asyncio
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect, text

from bot.core.errors import SetupError, StoreError
from bot.store import migrations, open_store
from bot.store.database import REVISIONS
from bot.store.postgres_url import parse_url
from bot.store.schema import VERSION_TABLE, metadata
from tests.standins.postgres import PASSWORD
from tests.store.formats import regenerate
from tests.store.samples import start

ROOT = Path(__file__).parents[2]
PROCESS = """
import asyncio, itertools, pathlib, sys
from bot.store import open_store
from tests.store.samples import add, start

async def main(url, home, name):
    print("ready", flush=True)
    input()
    async with open_store(url, pathlib.Path(home)) as store:
        print("alembic" in sys.modules, flush=True)
        header = await start(store, name)
        while True:
            header = await add(store, header)
            print(header.last_seq, flush=True)

asyncio.run(main(*sys.argv[1:]))
"""


def files(home):
    return {path.name: path.read_bytes() for path in home.iterdir() if not path.name.endswith("-shm")}


async def refusal(url, home):
    with pytest.raises((SetupError, StoreError)) as caught:
        async with open_store(url, home):
            pass
    return caught.value


async def test_processes_migrate_once_and_their_commits_survive_sigkill(url, tmp_path, reopen):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    command = [sys.executable, "-c", PROCESS, url, tmp_path]
    with subprocess.Popen([*command, "a"], **pipes) as a, subprocess.Popen([*command, "b"], **pipes) as b:
        try:
            assert [a.stdout.readline(), b.stdout.readline()] == ["ready\n"] * 2
            for process in (a, b):
                print(file=process.stdin, flush=True)
            assert sorted([a.stdout.readline(), b.stdout.readline()]) == ["False\n", "True\n"]
            seen = [[process.stdout.readline() for _ in range(20)][-1] for process in (a, b)]
        finally:
            a.kill()
            b.kill()
        last = [int((line + p.stdout.read()).split()[-1]) for line, p in zip(seen, (a, b), strict=True)]
    async with reopen() as store:
        for name, confirmed in zip("ab", last, strict=True):
            stored = await store.log.load(name)
            assert len(stored.records) == stored.header.last_seq >= confirmed


async def test_migrations_produce_the_declared_schema(store, url, tmp_path):
    def describe(connection):
        found = inspect(connection)
        return {
            table: (
                [
                    (column["name"], str(column["type"]), column["nullable"])
                    for column in found.get_columns(table)
                ],
                found.get_pk_constraint(table)["constrained_columns"],
                found.get_table_options(table),
                {
                    index["name"]: (
                        index["column_names"],
                        *map(str, index.get("dialect_options", {}).values()),
                    )
                    for index in found.get_indexes(table)
                },
            )
            for table in metadata.tables
        }

    def compare(connection):
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
        migrated = describe(connection)  # Alembic overlooks keys, column order and indexes' conditions.
        metadata.drop_all(connection)
        metadata.create_all(connection)
        assert migrated == describe(connection)

    await store.database.write(compare)
    assert tuple(script.revision for script in migrations.scripts().walk_revisions())[::-1] == REVISIONS


async def test_a_failed_migration_leaves_nothing_behind(reopen, monkeypatch):
    def fail_at_the_end(connection, upgrade=migrations.upgrade):
        upgrade(connection)
        connection.execute(text("DROP TABLE events"))
        raise RuntimeError

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(migrations, "upgrade", fail_at_the_end)
        await reopen().__aenter__()
    async with reopen() as store:
        assert (await start(store)).last_seq == 1


async def test_a_newer_database_is_refused_untouched(reopen, url, tmp_path):
    async with reopen() as store:
        await store.database.write(
            lambda c: c.execute(text("UPDATE moothall_version SET version_num = '9999'"))
        )
        crashed = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-with-its-log"))
    for home in (tmp_path, crashed):
        before = files(home)
        assert (await refusal(url, home)).key == "store.newer_database"
        assert files(home) == before


@pytest.mark.parametrize("content", [b"x", b"shopping list\n" * 500, "DELETE", "WAL"], ids=range(4))
async def test_another_programs_file_is_refused_untouched(tmp_path, content):
    path = tmp_path / "moothall.db"
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        with closing(sqlite3.connect(path)) as other:
            other.executescript(f"PRAGMA journal_mode = {content}; CREATE TABLE recipes (name)")
    before = files(tmp_path)
    assert (await refusal("", tmp_path)).key == "store.foreign"
    assert files(tmp_path) == before


async def test_postgres_may_hold_other_tables_unless_their_names_clash(postgres, tmp_path):
    shared, clashing = postgres.fresh_url(), postgres.fresh_url()
    postgres.sql("CREATE TABLE recipes (name text)", shared)
    postgres.sql("CREATE TABLE events (name text)", clashing)
    async with open_store(shared, tmp_path) as store:
        await store.key_values.recall("ping")
    assert (await refusal(clashing, tmp_path)).key == "store.foreign"


async def test_the_files_are_private_wherever_they_are(tmp_path):
    home = tmp_path / "a b?mode=ro#%41 :memory: 議論" / "home"
    async with open_store("", home) as store:
        await start(store)
        assert store.database.location == str(home / "moothall.db")
        assert [path.stat().st_mode & 0o777 for path in (home, *home.iterdir())] == [0o700, *[0o600] * 3]
    assert (await refusal("", home / "moothall.db" / "below")).key == "store.unwritable"


async def test_providers_urls_connect_and_their_mistakes_are_named(postgres, tmp_path):
    url = postgres.fresh_url()
    for scheme, query in [
        ("postgres", "?sslmode=disable&channel_binding=prefer&connect_timeout=5&application_name=bot"),
        ("postgresql+asyncpg", "?ssl=prefer"),
    ]:
        async with open_store(url.replace("postgresql", scheme) + query, tmp_path) as store:
            await store.key_values.recall("ping")
            assert store.database.location == url.replace(f"moothall:{PASSWORD}@", "")
    mistakes = {
        f"{url}?sslmode=require": "store.tls",
        f"{url}?sslmode=perhaps": "store.bad_url",
        f"{url}?sslmode=verify-full&sslrootcert={tmp_path}/absent.pem": "store.tls",
        f"{url}_absent": "store.no_database",
        url.replace(PASSWORD, f"{PASSWORD}@typo"): "store.login",
    }
    errors = await asyncio.gather(*(refusal(mistake, tmp_path) for mistake in mistakes))
    assert [error.key for error in errors] == list(mistakes.values())
    assert all(error.__context__ is None and PASSWORD not in str(error.values) for error in errors)
    assert files(tmp_path) == {}


@pytest.mark.parametrize(
    "rest",
    ["u:12/secret@localhost/d", "u:12?secret@localhost/d", "u:1#secret@localhost", "u:secret", "[secret"],
)
def test_a_malformed_url_is_refused_without_being_quoted(rest):
    for url in (f"postgresql://{rest}", f"mysql://{rest}"):
        with pytest.raises(SetupError, match="bad_url") as caught:
            parse_url(url)
        assert caught.value.__context__ is None


async def test_a_missing_driver_is_explained(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "asyncpg", None)
    monkeypatch.delitem(sys.modules, "bot.store.postgres", raising=False)
    assert (await refusal("postgresql://127.0.0.1/moothall", tmp_path)).key == "store.no_driver"


async def test_a_database_of_format_1_opens_whole(tmp_path):
    shutil.copy(regenerate.FOLDER / "version-1.db", tmp_path / "moothall.db")
    async with open_store("", tmp_path) as stored, open_store("", tmp_path / "new") as new:
        await regenerate.fill(new)
        assert await regenerate.contents(stored) == await regenerate.contents(new)


async def test_a_database_of_format_2_opens_whole_and_one_of_format_1_can_hold_a_course(tmp_path):
    for version in (1, 2):
        (tmp_path / str(version)).mkdir()
        shutil.copy(regenerate.FOLDER / f"version-{version}.db", tmp_path / str(version) / "moothall.db")
    async with open_store("", tmp_path / "1") as migrated, open_store("", tmp_path / "2") as stored:
        await regenerate.fill_course(migrated)
        assert await regenerate.contents(stored) == await regenerate.contents(migrated)
        assert await regenerate.course_contents(stored) == await regenerate.course_contents(migrated)
