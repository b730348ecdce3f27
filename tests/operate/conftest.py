import os

import pytest


@pytest.fixture(autouse=True)
def usual_umask():
    """Opening a site tightens the process's umask."""
    before = os.umask(0o022)
    yield
    os.umask(before)
