"""A real, throwaway PostgreSQL on loopback. Each xdist worker starts its own."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

USER = "moothall"
PASSWORD = "throwaway-s3cret"


def find_programs():
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    folders = (path.parent for path in on_path + debian[::-1])
    return next((folder for folder in folders if (folder / "pg_ctl").exists()), None)


class PostgresServer:
    def __init__(self, programs, folder):
        self.programs = programs
        self._folder = folder
        self._data = folder / "data"
        self._numbers = itertools.count(1)
        self._account = {}
        if os.name == "posix" and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            import pwd

            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def initialise(self):
        password = self._folder / "password"
        password.write_text(PASSWORD)
        password.chmod(0o644)
        options = ["--auth=password", "--encoding=UTF8", "--locale=C", "--no-sync"]
        self._run("initdb", "-D", self._data, "-U", USER, f"--pwfile={password}", *options)
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n"
                "fsync = off\nshared_buffers = 16MB\n"
            )

    def start(self):
        self._run("pg_ctl", "start", "-D", self._data, "-l", self._folder / "log", "--wait")

    def stop(self, mode="fast"):
        if (self._data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-D", self._data, "-m", mode, "--wait")

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers."""
        postmaster = (self._data / "postmaster.pid").read_text().split()[0]
        clients = self.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'").split()
        try:
            _signal([postmaster, *clients], signal.SIGSTOP)
            yield
        finally:
            _signal([postmaster, *clients], signal.SIGCONT)

    def url(self, database):
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def fresh_url(self):
        """Of a new, empty database."""
        name = f"test_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return self.url(name)

    def sql(self, statement, url=None):
        return self._run("psql", "-XAtc", statement, url or self.url("postgres")).strip()

    def _run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        done = subprocess.run(
            command, cwd=self._folder, env=environment, capture_output=True, text=True, **self._account
        )
        log = self._folder / "log"
        assert done.returncode == 0, done.stderr + (log.read_text()[-2000:] if log.exists() else "")
        return done.stdout


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):  # The client that listed them has gone.
            os.kill(int(pid), number)


@contextmanager
def running_postgres():
    programs = find_programs()
    if programs is None or find_spec("asyncpg") is None:
        reason = "needs PostgreSQL (apt-get install postgresql) and the postgres extra"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    # Not under pytest's own folder, which an unprivileged user may not enter.
    with tempfile.TemporaryDirectory(prefix="moothall-postgres-") as folder:
        server = PostgresServer(programs, Path(folder))
        try:
            server.initialise()
            server.start()
            yield server
        finally:
            server.stop("immediate")


@pytest.fixture(scope="session")
def postgres():
    """Import this into a conftest.py to use it."""
    with running_postgres() as server:
        yield server
