import itertools
import shutil

import pytest

from pbem.store.database import Database
from pbem.store.schema import migrate
from tests.support.office import Office


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("schema") / "empty.sqlite3"
    database = Database(f"sqlite:///{path}")
    migrate(database)
    database.close()
    return path


@pytest.fixture
def new_database_url(empty_database, tmp_path):
    numbers = itertools.count()
    return lambda: f"sqlite:///{shutil.copy(empty_database, tmp_path / f'{next(numbers)}.sqlite3')}"


@pytest.fixture
def open_office(new_database_url):
    offices = []

    def open_one(**site):
        offices.append(Office(new_database_url(), **site))
        return offices[-1]

    yield open_one
    for office in offices:
        office.database.close()


@pytest.fixture
def office(open_office):
    return open_office()
