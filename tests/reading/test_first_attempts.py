"""What newcomers type, model-labelled. `python -m benchmarks.first_attempts` lists the misses."""

from collections import Counter

import pytest

from tests.support.first_attempts import ATTEMPTS, attempts_in, kind_of


@pytest.fixture(scope="module")
def verdicts(scenes):
    attempts = [each for file in ATTEMPTS.glob("*.toml") for each in attempts_in(file)]
    return [(kind_of(each), scenes[each["to"]].judge(each)[0], each) for each in attempts]


def share(verdicts, kinds, wanted):
    count = Counter(verdict for kind, verdict, _ in verdicts if kind in kinds)
    assert count.total() > 100
    return sum(count[each] for each in wanted) / count.total()


@pytest.mark.slow
def test_the_figures_hold(verdicts):
    assert [attempt for _, verdict, attempt in verdicts if verdict == "unmeant"] == []
    assert share(verdicts, ["short"], ["done"]) >= 0.9
    assert share(verdicts, ["haggling"], ["done"]) >= 0.9
    moves = ["short", "chatty", "sheet", "letter", "aside"]
    assert share(verdicts, moves, ["done", "option 1"]) >= 0.95
