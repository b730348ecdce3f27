import itertools
import random
from types import SimpleNamespace

import pytest

from pbem.referee import lobby
from tests.support import players


@pytest.fixture(autouse=True)
def seeded_luck(monkeypatch):
    """A game's luck comes from its seed and its players' Message-IDs, so both are fixed."""
    rng = random.Random(0)
    secrets = SimpleNamespace(
        token_hex=lambda size: rng.randbytes(size).hex(), choice=rng.choice, randbelow=rng.randrange
    )
    monkeypatch.setattr(lobby, "secrets", secrets)
    monkeypatch.setattr(players, "message_numbers", itertools.count())
