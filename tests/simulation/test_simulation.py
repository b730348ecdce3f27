"""The five promises hold at sites where anything may happen."""

from collections import Counter

import pytest

from tests.simulation.runs import simulate
from tests.simulation.shrinking import Shrinker
from tests.support.sizes import size

STEPS = 400
SITES_IN_A_TEST = size(1, 25)
QUICK_SEED = 15030
"""Its site has most of the habits and mishaps."""

CHECKED_IN_A_THOUSAND_STEPS = {
    "readings of marked words": 20,
    "messages that arrived": 10,
    "pairs of messages in order": 3,
    "accepted moves": 30,
    "accepted undos": 1,
    "entries made by a bot": 20,
    "entries made by a form": 3,
    "entries made by a deadline": 10,
    "entries made by an order": 1,
    "decisions": 30,
    "decisions that outlasted their deadline": 1,
    "commitments": 15,
    "records of messenger": 1,
    "records of plots turns": 1,
    "records of plots together": 1,
    "records of a tournament's final": 1,
}
"""The least that shows that games are really played, and that each check has work to do."""


def pytest_generate_tests(metafunc):
    """In full, that is 200,000 steps on SQLite and 20,000 on PostgreSQL."""
    tests = 20 if metafunc.config.getoption("database") == "sqlite" else 2
    firsts = size([QUICK_SEED], range(0, tests * SITES_IN_A_TEST, SITES_IN_A_TEST))
    metafunc.parametrize("first_seed", firsts)


def test_the_promises_hold(first_seed, new_database_url):
    checked = Counter()
    for seed in range(first_seed, first_seed + SITES_IN_A_TEST):
        script, verdict = simulate(seed, STEPS, new_database_url)
        if verdict.failures:
            shrunk = Shrinker(script, verdict.failures[0], new_database_url).shrink()
            pytest.fail(f"Seed {seed} fails. In short:\n\n{shrunk.as_test()}", pytrace=False)
        checked += verdict.checked
    thousands = SITES_IN_A_TEST * STEPS / 1000
    for what, least in CHECKED_IN_A_THOUSAND_STEPS.items():
        if (expected := least * thousands) >= 10:  # one site may well have none of a rare thing
            assert checked[what] >= expected, f"too few {what}"
