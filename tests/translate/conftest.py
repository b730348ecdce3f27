import pytest

from pbem.translate.desk import Desk
from tests.support.tiny_models import install_tiny_models


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Shared, so leave it as it is."""
    return install_tiny_models(tmp_path_factory.mktemp("models"))


@pytest.fixture
def open_desk(models):
    desks = []

    def open_desk(folder=models, idle_seconds=600, **more):
        desks.append(Desk(folder, 100, idle_seconds, **more))
        return desks[-1]

    yield open_desk
    for desk in desks:
        desk.close()
