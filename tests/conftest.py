import gc
import itertools
import os
import shutil
import sys
import tempfile
from unittest import mock

import pytest

from pbem.store.database import Database
from pbem.store.schema import migrate
from tests.support import sizes
from tests.support.luck import seeded_luck
from tests.support.office import Office
from tests.support.quick_engine import create_quick_engine


def pytest_addoption(parser):
    parser.addoption(
        "--database",
        choices=("sqlite", "postgresql"),
        default="sqlite",
        help="where the tests' databases are: in files, or in a throw-away PostgreSQL",
    )
    parser.addoption("--long", action="store_true", help="full sizes in place of small samples")


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: about SQLite itself, so skipped on PostgreSQL")
    sizes.long = config.getoption("long")
    # Otherwise each process that a test starts would compile the whole of pbem again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # As in the translator's own process: a thread that waits soon sleeps, and does not spin.
    os.environ |= {"GOMP_SPINCOUNT": "10000", "OPENBLAS_NUM_THREADS": "1"}
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()  # modules and tests live to the end, so the collector need not look at them


def pytest_sessionfinish():
    gc.collect()
    gc.freeze()  # or pytest would go through all that is left ten times more


def pytest_runtest_setup(item):
    if item.config.getoption("database") != "sqlite" and item.get_closest_marker("sqlite"):
        pytest.skip("about SQLite")


@pytest.fixture(autouse=True, scope="session")
def quick_engines():
    with mock.patch("pbem.store.database.create_engine", create_quick_engine):
        yield


@pytest.fixture(autouse=True)
def usual_umask():
    """Opening a site tightens the process's umask."""
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture(autouse=True, scope="module")
def luck_of_shared_fixtures():
    with seeded_luck(1):
        yield


@pytest.fixture(autouse=True)
def luck():
    with seeded_luck():
        yield


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import Postgres

    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("schema") / "empty.sqlite3"
    database = Database(f"sqlite:///{path}")
    migrate(database)
    database.close()
    return path


@pytest.fixture
def new_database_url(request, empty_database):
    if request.config.getoption("database") == "sqlite":
        with tempfile.TemporaryDirectory(dir=empty_database.parent) as folder:
            files = (f"{folder}/{number}.sqlite3" for number in itertools.count())
            yield lambda: f"sqlite:///{shutil.copyfile(empty_database, next(files))}"
        return
    server, urls = request.getfixturevalue("postgres"), []
    yield lambda: urls.append(server.new_database()) or urls[-1]
    for url in urls:
        server.drop(url)


@pytest.fixture
def open_office(request, new_database_url):
    offices = []

    def open_one(**site):
        offices.append(office := Office(new_database_url(), **site))
        if office.database.is_sqlite and "monkeypatch" not in request.fixturenames:
            office.allow_snapshots(site)
        return office

    yield open_one
    for office in offices:
        office.database.close()


@pytest.fixture
def office(open_office):
    return open_office()
