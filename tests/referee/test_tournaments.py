"""Whole tournaments by mail: entering, the heats, the final and the champion."""

import hmac
import re
from collections import Counter
from itertools import combinations, product
from random import Random

import pytest

from pbem.durations import DAY
from pbem.kit.match import commitment
from tests.support.club import Club, Member, QuickClub, club_in_the_heats, standings_in
from tests.support.players import bounce
from tests.support.sizes import size

MESSENGER = "languages=none max_offers=2"


@pytest.mark.slow
def test_sixteen_meet_nobody_twice_and_change_country_and_role(office):
    club = club_in_the_heats(office, 16, "messenger", MESSENGER)
    tables = club.seating.values()
    met = Counter(frozenset(pair) for table in tables for pair in combinations(table.values(), 2))
    assert len(tables) == 8
    assert set(met.values()) == {1}
    for player in club.players:
        first, second = (mail.state["seat"] for mail in player.tables.values())
        assert first[0] != second[0]
        assert ("translator" in first) != ("translator" in second)


def test_each_gets_one_invitation_the_standings_and_the_champion(office):
    club = Club(office, size(5, 6), options=f"cards={size(1, 3)}", plays=True).join()
    assert all(mail.state["view"]["together"] for mail in club.organiser.tables.values())
    closing = club.play_out(Random(1))
    for guest in club.guests:
        invitation, standings, last = guest.bulletins()
        assert [mail for mail in guest.mails if mail.kind == "invitation"] == [invitation]
        assert {mail.headers["X-PBEM-Tournament"] for mail in guest.bulletins()} == {"cup"}
        assert "champion" not in standings
        assert "*Honours and dishonours*" in last
        others = [other.address for other in club.guests if other is not guest]
        assert not [a for mail in guest.mails for a in others if a in mail.text]
    final = club.seating["cup-final"]
    best = {row[1] for row in standings_in(standings)[:4]}
    assert {player.name for player in final.values()} == best
    winners = next(iter(final.values())).tables["cup-final"].state["winners"]
    assert any(f"The champion of cup is {final[seat].name}." in closing for seat in winners)
    assert "The champion of cup" in club.guests[0].command("STANDINGS cup")


def test_points_go_by_placing(office):
    club = club_in_the_heats(office, 7, options="cards=3 heats=1 ties=share")
    club.play_heats(Random(2))
    expected = {}
    for name in ("cup-1", "cup-2"):
        table = club.seating[name]
        scores = {
            s: int(n) for s, n in next(iter(table.values())).tables[name].state["scores"].items()
        }
        for seat, player in table.items():
            beaten = (
                sum((n < scores[seat]) + (n == scores[seat]) / 2 for n in scores.values()) - 0.5
            )
            expected[player.name] = 1 + 3 * beaten / (len(table) - 1)
    rows = standings_in(club.order("STANDINGS cup"))
    assert {row[1]: float(row[-3]) for row in rows} == expected
    assert [float(row[-3]) for row in rows] == sorted(expected.values(), reverse=True)


def test_the_luck_of_each_table_follows_from_the_seed_of_the_invitation(office):
    club = club_in_the_heats(office, 4, options="cards=1 heats=1")
    seed = re.search(r"seed of the tournament was (\w+)", club.play_out(Random(0)).text)[1]
    player = club.guests[0]
    assert commitment(seed) in player.invitation
    record = player.tables["cup-1"].part(name="record.json")
    assert hmac.digest(seed.encode(), b"table 1", "sha256").hex() in record


def drive(club, rng):
    """Some never answer, some say no, some fall silent and some resign."""
    office, habits = club.site, {}
    for number, guest in enumerate(club.guests):
        kinds = ["plays", "ignores", "declines", "falls silent", "resigns"]
        habits[guest] = "plays" if number < 2 else rng.choices(kinds, [3, 1, 1, 2, 1])[0]
        if habits[guest] == "declines":
            guest.reply("DECLINE")
        elif habits[guest] != "ignores":
            club.join([guest])
    for _ in range(200):
        if club.closing:
            return habits
        for guest, habit in habits.items():
            if habit == "resigns" and guest.tables and rng.random() < 0.5:
                asked = guest.reply("RESIGN", rng.choice(list(guest.tables.values())))
                assert "whole tournament" in guest.reply("CONFIRM", asked)
                habits[guest] = "resigned"
        if not club.play_on(rng, [guest for guest, habit in habits.items() if habit == "plays"]):
            office.advance(4 * DAY)
    raise AssertionError("the tournament does not end")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "players"),
    size([("plots", 9), ("messenger", 5)], [*product(["plots", "messenger"], range(4, 34))]),
)
def test_every_size_reaches_a_champion(office, game, players):
    club = QuickClub(office, players, game, "cards=1" if game == "plots" else MESSENGER)
    habits = drive(club, Random(f"{game} {players}"))
    champion = re.search(r"The champion of cup is (\w+)", club.closing.text)[1]
    assert {guest.name: habit for guest, habit in habits.items()}[champion] != "resigned"
    for guest, habit in habits.items():
        is_out = habit in ("ignores", "declines")
        assert len(guest.bulletins()) == (1 if is_out else 3)
        assert len([name for name in guest.tables if name != "cup-final"]) == 2 * (not is_out)


def test_it_ends_even_if_nobody_ever_moves(office):
    club = club_in_the_heats(office, 5)
    for _ in range(12):
        office.advance(4 * DAY)
    assert "The champion of cup is" in club.closing
    assert {row[-3] for row in standings_in(club.closing)} == {"0"}


def test_resigning_at_a_finished_table_leaves_the_others_and_the_final(office):
    club, rng = club_in_the_heats(office, 4), Random(3)
    while club.play_on(rng, only="cup-1".__eq__):
        pass
    leaver, *others = club.guests
    asked = leaver.reply("RESIGN", leaver.tables["cup-1"])
    assert "whole tournament cup" in leaver.reply("CONFIRM", asked)
    assert f"{leaver.name} ({leaver.address}) has resigned" in club.organiser.last
    while club.play_on(rng, others):
        pass
    assert set(club.seating["cup-final"].values()) == set(others)
    *stayed, left = standings_in(club.closing)
    assert left[1:3] == [leaver.name, "(left)"]
    assert {row[-2] for row in stayed} == {"2"}


def test_the_last_one_left_is_champion_without_a_final(office):
    club = club_in_the_heats(office, 4)
    for guest in club.guests[1:]:
        guest.reply("CONFIRM", guest.reply("RESIGN", guest.desk))
    while club.play_on(Random(0), club.guests[:1]):
        pass
    assert f"The champion of cup is {club.guests[0].name}." in club.closing
    assert "cup-final" not in club.seating


def test_a_game_that_a_moderator_ends_is_a_tie(office):
    club = club_in_the_heats(office, 4, options="heats=1")
    office.admin("TERMINATE cup-1")
    assert {row[-3] for row in standings_in(club.organiser.last)} == {"2.5"}
    office.admin("TERMINATE cup-final")
    assert "The champion of cup is" in club.closing


@pytest.mark.parametrize("way", ["bounce", "UNSUBSCRIBE", "No thanks", "ban", "FORGET ME"])
def test_nobody_waits_for_an_answer_that_will_not_come(office, way):
    club = Club(office, 5)
    *others, last = club.guests
    club.join(others)
    if way == "bounce":
        office.deliver(bounce(last.invitation.id, last.address), "")
    elif way == "ban":
        office.admin(f"BAN {last.address}")
    elif (answer := last.reply(way)).kind == "confirm":
        last.reply("CONFIRM", answer)
    assert len(club.seating) == 2
    assert "4 players have taken their seats" in club.organiser.last


def test_too_few_answers_call_it_off(office):
    club = Club(office, 4)
    club.join(club.guests[:1])
    assert "at least 2" in club.order("START")
    office.advance(7 * DAY + 1)
    assert all("too few people joined" in each.last for each in (club.organiser, *club.guests))
    assert "is over" in club.guests[1].reply("JOIN", club.guests[1].invitation)


def test_a_guest_may_change_their_mind_until_the_start(office):
    club = Club(office, 4)
    first, second, third, late = club.guests
    first.reply("I can't make it, sorry")
    assert "You have a place" in first.reply("I'm back in")
    club.join([second, third])
    club.order("Let's start without the others")
    assert "has already started" in late.reply("JOIN")
    assert "send RESIGN" in first.reply("LEAVE", first.invitation)


def test_an_invitation_is_answered_by_name_or_after_a_mistake(office):
    club = Club(office, 5)
    first, second, third, *_ = club.guests
    assert first.reply("JOIN AS red").kind == "error"
    assert "You have a place" in first.reply("yes")
    assert "You have a place" in second.command("JOIN cup")
    assert "You have a place" in third.command("JOIN")
    assert "You are not invited" in Member(office, "Zed").command("JOIN cup")


def test_forget_me_leaves_no_name_in_the_standings(office):
    club = club_in_the_heats(office, 4)
    gone = club.guests[0]
    gone.command("FORGET ME")
    assert gone.name not in club.order("STANDINGS cup")
    while club.play_on(Random(0), club.guests[1:]):
        pass
    assert "A former player (left)" in club.closing


def test_its_mail_can_be_answered_for_as_long_as_it_lasts(office):
    club = club_in_the_heats(office, 4, options="deadline=off")
    office.advance(60 * DAY)
    office.prune()
    assert "The heats are under way" in club.organiser.reply("STATUS", club.answer)
    club.order("CLOSE")
    office.advance(31 * DAY)
    office.prune()
    assert "can no longer be answered" in club.organiser.reply("STATUS", club.answer)
