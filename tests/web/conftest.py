import pytest

from tests.support.web import URL


@pytest.fixture
def office(open_office):
    return open_office(web_url=URL)
