"""Friends, guests and entrants by name."""

import pytest

from pbem.referee.commands import naming
from tests.referee.test_table_talk import finished, lobby
from tests.support.club import Club
from tests.support.office import SIGNED
from tests.support.provider import bounce


def is_invited(player):
    return player.last.kind == "invitation"


@pytest.mark.parametrize(
    "text",
    [
        "NEW plots WITH Bo, Cy",
        "SET JSON on\nNEW plots WITH Bo and Cy deadline=1d",
        "NEW plots WITH bo, cy",
        "Start a game of Plots with Bo and Cy please",
    ],
)
def test_friends_are_invited_by_name_and_nobody_sees_an_address(office, text):
    ann, bo, cy = party = finished(office)
    seen = [len(player.mails) for player in party]
    ann.write(text, **SIGNED)
    assert is_invited(bo) and is_invited(cy)
    for command in ("INVITE Bo", "NUDGE Cy", "UNINVITE Cy", "INVITE Cy"):
        assert (ann.reply(command).kind == "error") == (command == "INVITE Bo")
    bo.reply("DECLINE")
    cy.reply("JOIN")
    for player, before in zip(party, seen, strict=True):
        for mail in player.mails[before:]:
            assert "@players.test" not in mail.text + mail.html


@pytest.mark.parametrize(
    "text", ["HELP", "list the tables please", "NEW plots WITH di@players.test"]
)
def test_past_games_are_not_searched_for_a_mail_that_names_nobody(office, monkeypatch, text):
    ann, _, _ = finished(office)
    monkeypatch.delattr(naming, "friends_of")
    assert ann.write(text, **SIGNED).kind != "error"


def test_names_and_addresses_mix(office):
    ann, bo, _ = finished(office)
    ann.write("NEW plots WITH Bo, di@players.test", **SIGNED)
    assert ann.address in office.player("Di").last and ann.address not in bo.last


def test_a_name_is_that_of_the_shared_game(office):
    ann, bo, _ = finished(office)
    bo.reply("SET NAME Robert")
    assert ann.write("NEW plots WITH Robert", **SIGNED).kind == "error"
    ann.write("NEW plots WITH Bo", **SIGNED)
    assert is_invited(bo)


def test_a_stranger_an_unfinished_game_and_a_mute_are_refused_alike(office):
    ann, bo, _ = finished(office)
    bo.reply("MUTE Ann")
    office.party("plots", 2, names=("Ann", "Di"))
    answers = set()
    for name in ("Bo", "Di", "Xu"):
        answer = ann.write(f"NEW plots WITH {name}", **SIGNED)
        assert answer.kind == "error"
        answers.add(
            next(line for line in answer.text.splitlines() if f'"{name}"' in line).replace(name, "")
        )
    assert len(answers) == 1 and not is_invited(bo)


def test_two_of_a_name_bring_a_question(office):
    ann, bo, cy = party = office.party("plots", 3)
    cy.reply("SET NAME Bo")
    office.admin(f"TERMINATE {party.name}")
    question = ann.write("NEW plots WITH Bo", **SIGNED)
    assert question.is_question and "@players.test" not in question
    assert question.text.index(bo.seat) < question.text.index(cy.seat)
    ann.reply("2")
    assert is_invited(cy) and not is_invited(bo)


def test_a_friends_name_does_not_show_an_organiser_their_address(office):
    ann, bo, _ = finished(office)
    assert ann.write("NEW TOURNAMENT plots WITH Bo, Cy size=2", **SIGNED).kind == "error"
    ann.write("NEW TOURNAMENT plots WITH x@players.test, y@players.test size=2", **SIGNED)
    assert ann.reply("INVITE Bo").kind == "error" and not is_invited(bo)


@pytest.mark.parametrize(("answer", "is_a_guest"), [("yes", True), ("2", False)])
def test_people_in_copy_are_offered_as_guests(office, answer, is_a_guest):
    ann, bo, cy = map(office.player, ("Ann", "Bo", "Cy"))
    copied = f"Cy <{cy.address}>, {bo.address}, {ann.address}, games@games.test"
    assert ann.write(f"NEW plots WITH {bo.address}", Cc=copied, **SIGNED).is_question
    assert not bo.mails
    ann.reply(answer)
    assert is_invited(bo) and bool(cy.mails) == is_a_guest


def test_a_copy_to_those_who_are_invited_anyway_brings_no_question(office):
    ann, bo, cy = map(office.player, ("Ann", "Bo", "Cy"))
    ann.write(f"NEW plots WITH {bo.address}, {cy.address}", Cc=bo.address, **SIGNED)
    assert is_invited(bo)


def test_games_lists_finished_ones(office):
    party = finished(office)
    assert f"STATUS {party.name}" in party[0].write("GAMES", **SIGNED)


@pytest.mark.parametrize("text", ["NUDGE Di", "nudge di", "Could you remind Di?"])
def test_one_guest_is_nudged(office, text):
    ann, _, cy = lobby(office)
    ann.reply("INVITE di@players.test")
    ann.reply(text)
    assert len(office.player("Di").mails) == 2 and len(cy.mails) == 1


def test_a_player_is_nudged_only_if_awaited(office):
    host, *_ = party = office.party("plots", 3, names=("Ann", "Bob", "Cyd"))
    if party.mover is host:
        host.reply("PASS")
    mover = party.mover
    assert host.reply(f"NUDGE {party.others(host, mover)[0].name}").kind == "error"
    host.reply(f"nudge {mover.name.lower()}")
    assert mover.last.kind == "reminder"


@pytest.fixture
def club(office):
    return Club(office, 4, options="cards=4 size=4 heats=1 pace=turns").join()


def test_an_organiser_nudges_by_name(club):
    [mover] = [player for player in club.players if player.turns]
    club.order(f"NUDGE {mover.name}")
    assert mover.last.kind == "reminder"


@pytest.mark.parametrize("text", ["REPLACE P1cup WITH {}", "replace p1cup with {}"])
def test_an_organiser_replaces_by_name(office, club, text):
    sub = office.player("Sub")
    club.order(text.format(sub.address))
    assert is_invited(sub)


def test_an_organiser_hears_of_a_players_bounce(office, club):
    player, before = club.players[0], len(club.organiser.mails)
    for _ in ("the mail", "the probe"):
        office.deliver(bounce(player.last, player.address, "550 5.1.1 No such user"))
    [news] = club.organiser.mails[before:]
    assert player.address in news


def test_an_organiser_who_will_not_take_part(office):
    olga, guests = office.player("Olga"), ", ".join(f"p{n}@players.test" for n in range(4))
    text = f"A Plots tournament with {guests}. I am the organiser and will not take part."
    question = olga.write(text, **SIGNED)
    assert question.is_question and "playing=no" in question.text.partition("Option 2")[0]
