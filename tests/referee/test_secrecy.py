"""Redraw all that a seat may not know, and its mail must come out the same."""

import copy
import random
import re
import sqlite3
from contextlib import closing

import pytest
from sqlmodel import select

from pbem.referee.tokens import TOKEN
from pbem.store.models import Table
from tests.support.office import Office
from tests.support.players import any_choice

SEAL = re.compile(r"[a-z2-7]{4}(-[a-z2-7]{4}){3}")


def contents(mail):
    parts = [mail.kind, mail.headers["Subject"], mail.text, mail.html, mail.part(name="state.json")]
    return [SEAL.sub("", TOKEN.sub("", part)) for part in parts]


class Twin:
    """A copy of an office, in which the secrets are different."""

    def __init__(self, office, path):
        self.original, self.path = office, path
        self.office = Office(f"sqlite:///{path}")

    def redraw(self, seat, rng):
        source = sqlite3.connect(self.original.database.url.database)
        with closing(source), closing(sqlite3.connect(self.path)) as target:
            source.backup(target)
        self.office.now = self.original.now
        self.office.mailboxes.update({a: list(m) for a, m in self.original.mailboxes.items()})
        with self.office.referee.work() as work:
            room = work.room(work.session.exec(select(Table.id)).one())
            before = copy.deepcopy(room.match.state)
            room.game.redraw(room.match.state, seat, rng)
            room.save_match()
            return room.match.state != before

    def of(self, player):
        return self.office.player(player.name)


@pytest.mark.parametrize(
    ("game", "count", "options"),
    [("plots", 2, "cards=3"), ("plots", 4, "cards=2"), *(("messenger", n, "") for n in (2, 3, 4))],
)
def test_a_seats_mail_does_not_depend_on_others_secrets(tmp_path, game, count, options):
    office = Office(f"sqlite:///{tmp_path / 'site.sqlite3'}")
    party = office.party(game, count, options)
    twin, rng = Twin(office, tmp_path / "twin.sqlite3"), random.Random(count)
    choose, redrawn = any_choice(rng), 0
    for step in range(12 if game == "plots" else 6):
        for player in party:
            redrawn += twin.redraw(player.seat, rng)
            asked = rng.choice(["STATUS", "HISTORY", "CHECK ACCEPT", "Yes!", "ACCEPT\nACCEPT"])
            assert contents(twin.of(player).reply(asked)) == contents(player.reply(asked))
        mover = party.mover
        lasting = [c for c in mover.state["choices"] if c not in ("PASS", "ACCEPT", "REJECT")]
        if not lasting:
            break
        move = choose({"choices": lasting})
        # What the others are told of a move must not depend on its secret half either.
        onlooker = party.others(mover)[step % (count - 1)]
        twin.redraw(onlooker.seat, rng)
        flipped = {"COOPERATE": "DISSENT", "DISSENT": "COOPERATE"}
        twin.of(mover).reply(" ".join(flipped.get(word, word) for word in move.split(" ")))
        mover.reply(move)
        if party.over:
            break
        if game == "plots" or onlooker is not party.mover:
            assert len(twin.of(onlooker).mails) == len(onlooker.mails)
            ours, theirs = onlooker.reply("HISTORY"), twin.of(onlooker).reply("HISTORY")
            assert contents(ours) == contents(theirs)
    assert redrawn
