"""What a look-up costs on a large site."""

import re

import pytest
from sqlalchemy import event, insert

from pbem.store.models import Person, Standing
from tests.support.sizes import size

RATED = size(500, 10_000)


@pytest.fixture
def ann(office):
    """The 101st of many, in both games."""
    ann = office.player("Ann")
    ann.command("SET JSON off")
    ids = range(2, RATED + 1)
    with office.database.transaction() as session:
        people = [Person(id=n, address=f"{n}@x.test", name=f"P{n}", created=0) for n in ids]
        session.connection().execute(insert(Person), [each.model_dump() for each in people])
        worth = {1: -101.5} | {n: -n for n in ids}
        rows = [
            {"game": game, "person_id": n, "games": 2, "points": 2 * w, "mu": w + 3, "sigma": 1}
            for game in ("plots", "messenger")
            for n, w in worth.items()
        ]
        session.connection().execute(insert(Standing), rows)
    return ann


def test_the_standings_load_only_those_who_are_shown_and_only_once(ann):
    loaded = []

    def count(standing, context):
        loaded.append(standing)

    event.listen(Standing, "load", count)
    answer = ann.reply("STANDINGS plots\nSTANDINGS messenger\n" * 10)
    event.remove(Standing, "load", count)
    assert len(loaded) == 2 * 21
    places = re.findall(r"#(\d+)\W+(\w+) \(new\)\W+?(-[\d.]+)", answer.text)
    best = [(str(n - 1), f"P{n}", f"-{n}.0") for n in range(2, 22)]
    assert places == 2 * [*best, ("101", "Ann", "-101.5")]


@pytest.mark.parametrize(
    ("command", "says"),
    [("HELP", "To try it alone"), ("LIST", "No table is open"), ("GAMES", "You are at 1 table")],
)
def test_a_look_up_is_repeated_only_after_a_change(office, command, says):
    ann, _ = office.party()
    assert ann.reply(f"{command}\n" * 20).text.count(says) == 1
    assert ann.reply(f"{command}\nSET NAME Anna\n{command}").text.count(says) == 2
