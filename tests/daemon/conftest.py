from contextlib import ExitStack

import pytest

from pbem.daemon import sender, worker
from tests.support.live import ThreadedSite


@pytest.fixture
def open_site(tmp_path, new_database_url, monkeypatch):
    """Sites whose pauses are a twentieth of their usual length."""
    monkeypatch.setattr(worker, "_LOOK_AGAIN", 0.025)
    monkeypatch.setattr(worker, "_AFTER_TROUBLE", 0.05)
    monkeypatch.setattr(sender, "backoff", lambda *terms: worker.backoff(*terms) / 20)
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            ThreadedSite(tmp_path, database_url=new_database_url(), **settings)
        )


@pytest.fixture
def site(open_site):
    return open_site()
