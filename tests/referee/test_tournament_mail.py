"""What a tournament's own mails say, and how many words they spend."""

from random import Random

import pytest

from pbem.durations import DAY
from tests.referee.test_voice import INVITATION, SHORT, words_in
from tests.support.club import Club, Member, club_in_the_heats


@pytest.mark.parametrize("players", [5, pytest.param(32, marks=pytest.mark.slow)])
def test_receipts_and_news_keep_their_budget_at_any_size(office, players):
    club, zed = Club(office, players), Member(office, "Zed")
    refuser, replaced, leaver, *_ = club.guests
    refuser.reply("DECLINE")
    leaver.reply("SET TIMEZONE Europe/Oslo")
    for command in ("INVITE", "UNINVITE"):
        assert club.order(f"{command} yan@players.test").kind == "info"
    for command in ("NUDGE", "EXTEND 1d", "SET heats=3 deadline=2d"):
        assert club.order(command).kind == "info"
    club.join(club.guests[1:])
    swap = f"REPLACE {replaced.address} WITH {zed.address}"
    for command in ("NUDGE", "NUDGE cup-1", "EXTEND 1d", "EXTEND cup-1 1d", swap):
        assert club.order(command).kind == "info"
    club.join([zed]).order(f"REPLACE {leaver.address} WITH bot")
    zed.reply("CONFIRM", zed.reply("RESIGN", zed.desk))
    club.order("CLOSE")
    for person in (club.organiser, zed, *club.guests):
        own = [mail for mail in person.mails if not mail.table and mail is not club.answer]
        for mail in own:
            assert words_in(mail) <= (INVITATION if "To read the rules" in mail else SHORT), mail


@pytest.mark.parametrize("game", ["plots", "messenger"])
def test_an_invitation_names_the_organiser_within_its_budget(office, game):
    club = Club(office, 4, game, options="")
    invitation = club.guests[0].invitation
    assert f"Olgacup ({club.organiser.address}) invites you" in invitation
    assert words_in(invitation) <= INVITATION


def test_a_late_invitation_does_not_take_back_an_extension(office):
    club = Club(office, 4)
    club.order("EXTEND 5d")
    club.order("INVITE zed@players.test")
    office.advance(11 * DAY)
    assert "Yet to answer (5)" in club.order("STATUS")


def test_the_points_are_explained_on_request_before_the_start(office):
    assert "First place at a table earns 4 points" in Club(office, 4).order("STANDINGS cup")


def test_the_bulletins_call_their_reader_you(office):
    club = club_in_the_heats(office, 4, options="cards=2 heats=1")
    honours = club.play_out(Random(1)).text.partition("*The standings")[0].partition("*Honours")[2]
    named = next(guest for guest in club.guests if guest.name in honours)
    _, standings, closing = named.bulletins()
    assert "You are in the final" in standings
    own_honours = closing.text.partition("*The standings")[0].partition("*Honours")[2]
    assert "You" in own_honours and named.name not in own_honours
