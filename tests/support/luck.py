"""The same luck in every run, for a site in this process."""

import itertools
import random
from contextlib import contextmanager
from unittest import mock

from pbem.referee.tables import lobby
from pbem.referee.tournaments import opening
from tests.support import players


class Luck(random.Random):
    """Stands in for the module `secrets`."""

    def token_hex(self, size):
        return self.randbytes(size).hex()

    def randbelow(self, limit):
        return self.randrange(limit)


@contextmanager
def seeded_luck(seed=0):
    """A game's luck comes from its seed and its players' Message-IDs, so both are fixed."""
    luck = Luck(seed)
    with (
        mock.patch.object(lobby, "secrets", luck),
        mock.patch.object(opening, "secrets", luck),
        mock.patch.object(players, "message_numbers", itertools.count(seed * 10**9)),
    ):
        yield


def luck_so_far():
    """How far the seeded luck has got. None if a test has put its own in its place."""
    if not isinstance(lobby.secrets, Luck):
        return None
    number = next(players.message_numbers)
    players.message_numbers = itertools.count(number)
    return lobby.secrets.getstate(), number


def resume_luck(so_far):
    state, number = so_far
    lobby.secrets.setstate(state)
    players.message_numbers = itertools.count(number)
