"""A throw-away PostgreSQL on loopback, from Debian's package or whichever is on the PATH."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg

from pbem.store.database import Database
from pbem.store.schema import migrate
from tests.support.servers import HOST, free_port

_USER = "nobody" if os.geteuid() == 0 else None  # it will not run as root


def _program(name):
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    path = found[-1] if found else shutil.which(name)
    assert path, "PostgreSQL is not installed"
    return path


class Postgres:
    """Runs inside `with`. `stop` and `start` keep its port and its data."""

    def __init__(self):
        self.port = free_port()
        self._numbers = itertools.count()

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-", dir="/tmp"))
        if _USER:
            shutil.chown(self.folder, _USER)
        self._run("initdb", "--auth=trust", "--username=pbem", "--encoding=UTF8", "--no-sync")
        with (self.folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '{HOST}'\nport = {self.port}\nunix_socket_directories = ''\n"
                "deadlock_timeout = 100ms\nfsync = off\n"
            )
        self.start()
        self.execute("CREATE DATABASE migrated")
        with closing(Database(self.url("migrated"))) as database:
            migrate(database)
        return self

    def __exit__(self, *_):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self.folder / "postgres.log")

    def stop(self):
        """As if it had crashed."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    @property
    def log(self):
        return (self.folder / "postgres.log").read_text()

    def url(self, name):
        return f"postgresql://pbem@{HOST}:{self.port}/{name}"

    def new_database(self, migrated=True):
        """Its URL."""
        name = f"site{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {'migrated' if migrated else 'template0'}")
        return self.url(name)

    def drop(self, url):
        self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program, *arguments):
        done = subprocess.run(
            [_program(program), "--pgdata", self.folder / "data", *arguments],
            user=_USER,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
