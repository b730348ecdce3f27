"""Redraw all that a seat may not know, and its mail must come out the same."""

import copy
import random
import re

import pytest
from sqlmodel import select

from pbem.durations import HOUR, MINUTE
from pbem.referee.tokens import TOKEN
from pbem.store.models import Table
from tests.referee.test_table_talk import finished, lobby
from tests.support.players import any_choice
from tests.support.sizes import size
from tests.support.snapshots import Snapshot

pytestmark = pytest.mark.sqlite  # a twin is a copy of the file

SEAL = re.compile(r"[a-z2-7]{4}(-[a-z2-7]{4}){3}|[Mm]ail [0-9a-f]{6}")


def contents(mail):
    headers = [str(mail.message[name]) for name in ("From", "Subject", "X-PBEM-Talk")]
    thread = mail.headers["References"].split()[0]
    parts = [mail.kind, *headers, thread, mail.text, mail.html, mail.part(name="state.json") or ""]
    return [SEAL.sub("", TOKEN.sub("", part)) for part in parts]


class Twin:
    """A copy of an office, in which the secrets are different."""

    def __init__(self, original, office):
        self.original, self.office = original, office

    def copy(self):
        Snapshot(self.original).restore(self.office)

    def redraw(self, seat, rng):
        self.copy()
        with self.office.referee.transaction() as tx:
            table = tx.table(tx.session.exec(select(Table.id)).one())
            before = copy.deepcopy(table.match.state)
            table.game.redraw(table.match.state, seat, rng)
            table.save_match()
            return table.match.state != before

    def of(self, player):
        return self.office.player(player.name)


@pytest.mark.parametrize(
    ("game", "count", "options"),
    [
        ("plots", 2, "cards=3"),
        ("plots", 4, "cards=2"),
        ("plots", 3, "pace=together"),
        *(("messenger", n, "") for n in (2, 3, 4)),
    ],
)
def test_a_seats_mail_does_not_depend_on_others_secrets(open_office, game, count, options):
    office = open_office()
    party = office.party(game, count, options)
    twin, rng = Twin(office, open_office()), random.Random(count)
    choose, redrawn = any_choice(rng), 0
    for step in range(size(4, 12) if game == "plots" else size(2, 6)):
        for player in party:
            redrawn += twin.redraw(player.seat, rng)
            asked = rng.choice(
                ["STATUS", "HISTORY", "CHECK ACCEPT", "Yes?", "I accuse", "ACCEPT\nACCEPT"]
            )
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
        turns = mover.state["view"].get("turns")
        mover.reply(move)
        if party.over:
            break
        if "together" in options and mover.state["view"]["turns"] != turns:
            continue  # it closed the round, which shows what the sheets came to
        if "together" in options and twin.of(mover).state["your_move"] != mover.state["your_move"]:
            continue  # the redrawn sheet lacked other parts, and all may know whether a sheet is in
        if game == "plots" or onlooker is not party.mover:
            assert len(twin.of(onlooker).mails) == len(onlooker.mails)
            ours, theirs = onlooker.reply("HISTORY"), twin.of(onlooker).reply("HISTORY")
            assert contents(ours) == contents(theirs)
    assert redrawn


@pytest.mark.parametrize("settings", ["SET JSON on", "SET JSON off"])
@pytest.mark.parametrize("game", ["plots", "messenger"])
def test_a_third_players_mail_is_the_same_whether_or_not_two_others_talk(
    open_office, game, settings
):
    office = open_office()
    party = office.party(game, 4)
    ann, bo, third, friend = party
    if game == "messenger":  # compatriots
        ann, bo, third, friend = sorted(party, key=lambda player: player.seat)
    mover, seats = party.mover, {player: player.seat for player in party}
    move = "PASS" if game == "plots" else "OFFER 3 A fair price"
    for player in party:
        player.reply(settings)
    twin = Twin(office, open_office())
    twin.copy()
    before = len(third.mails)

    def in_both(player, typed, to=None):
        office.now = twin.office.now = office.now + MINUTE
        twin.of(player).reply(typed, to)
        player.reply(typed, to)

    def whisper(words):
        ann.reply(f"TELL {seats[bo]} {words}")
        assert words in bo.last and bo.reply(f"I heard: {words}") is None

    turn = mover.last
    for number in range(3):
        whisper(f"a plot {number}")
        in_both(friend, f"TELL {seats[third]} hello {number}")
    in_both(third, "Hello to you")
    whisper("another plot")
    in_both(friend, f"TELL {seats[third]} held for a while")
    in_both(friend, f"TELL {seats[third]} and this too")
    for each in (office, twin.office):
        each.advance(2 * HOUR)
    in_both(mover, move, turn)
    in_both(third, "HISTORY")
    ours, theirs = third.mails[before:], twin.of(third).mails[before:]
    assert sum(bool(mail.headers["X-PBEM-Talk"]) for mail in ours) >= 4
    assert list(map(contents, ours)) == list(map(contents, theirs))


@pytest.mark.parametrize("game", ["plots", "messenger"])
@pytest.mark.parametrize("scene", [lobby, finished])
def test_the_same_holds_of_talk_before_and_after_the_game(open_office, game, scene):
    office = open_office()
    ann, bo, third = scene(office, game)
    if scene is lobby:
        ann.reply("INVITE di@players.test")
        third.reply("JOIN")
    twin = Twin(office, open_office())
    twin.copy()
    before = len(third.mails)
    for player, typed in [(ann, "SAY hello"), (third, "Hello to you"), (third, "HISTORY")]:
        ann.reply("TELL Bo: a plot")
        assert "a plot" in bo.reply("HISTORY")
        office.now = twin.office.now = office.now + 2 * HOUR
        twin.of(player).reply(typed)
        player.reply(typed)
    ours, theirs = third.mails[before:], twin.of(third).mails[before:]
    assert len(ours) >= 2 and list(map(contents, ours)) == list(map(contents, theirs))


def test_no_talk_at_another_table_shows_across_the_border(open_office):
    office = open_office()
    ann, bo, _ = finished(office)
    results = {player: player.last for player in (ann, bo)}
    office.party("messenger", 2)
    twin = Twin(office, open_office())
    twin.copy()
    before = len(bo.mails)
    for typed in ("SAY I want a deal", "TELL Bo: I am a patriot"):
        assert ann.reply(typed, results[ann]).kind == "update"
    office.now = twin.office.now = office.now + 2 * HOUR
    for player in (bo, twin.of(bo)):
        player.site.advance(0)
        player.reply("HISTORY", results[bo])
    assert list(map(contents, bo.mails[before:])) == list(map(contents, twin.of(bo).mails[before:]))
