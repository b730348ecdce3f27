"""Servers that the tests of one file share."""

import pytest

from tests.support.servers import Dovecot


@pytest.fixture(scope="module")
def dovecot():
    with Dovecot() as server:
        yield server


@pytest.fixture(scope="module")
def bare():
    with Dovecot(capabilities="IMAP4rev1") as server:
        yield server
