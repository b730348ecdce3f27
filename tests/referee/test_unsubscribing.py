"""One tap on Unsubscribe is not for good."""

import pytest

from pbem.durations import DAY
from pbem.referee.tables import departures
from tests.support.office import SIGNED

OFFER = "reply BACK by"


def tap(player, **marks):
    address, _, subject = player.last.headers["List-Unsubscribe"][8:-1].partition("?subject=")
    return player.write("This was sent to help you unsubscribe.", subject, To=address, **marks)


def last_choice(state):
    return state["choices"][-1]


@pytest.mark.parametrize("marks", [{}, {"Auto-Submitted": "auto-replied"}])
def test_every_seat_can_be_taken_back_for_a_week(office, marks):
    options = "cards=6 deadline=off"
    parties = [office.party(options=options, names=("Ann", other)) for other in ("Bo", "Cy")]
    ann, names = parties[0][0], [party[1].last.table for party in parties]
    answer = tap(ann, **marks)
    assert OFFER in answer and all(name in answer for name in names)
    assert all("a bot took over" in party[1].last for party in parties)
    office.advance(6.9 * DAY)
    assert all(OFFER in ann.reply(text) for text in ("HELP", "Oops!", "PASS", "UNSUBSCRIBE"))
    assert OFFER in ann.write("HELP")
    back = ann.reply("BACK")
    assert OFFER not in back and all(f"your seat at {name} back" in back for name in names)
    for party, name in zip(parties, names, strict=True):
        assert "gives the seat back" in party[1].last
        ann.command(f"STATUS {name}")
        party.play_out(last_choice)


def test_after_the_week_it_is_too_late(office):
    ann, _ = office.party(options="deadline=off")
    tap(ann)
    office.advance(7 * DAY + 1)
    assert OFFER not in ann.reply("HELP")
    assert "no longer kept" in ann.reply("BACK") and "at no table" in ann.reply("GAMES")


@pytest.mark.parametrize("words", ["JOIN", "Please give me my seat back", "Resubscribe"])
def test_other_ways_to_ask(office, words):
    ann, _ = office.party()
    turn = ann.last
    tap(ann)
    assert "back." in ann.reply(words, turn) and "at 1 table" in ann.reply("GAMES")


@pytest.mark.parametrize("returns", [True, False])
def test_a_game_against_bots_waits(office, returns):
    party = office.party(count=1, options="bots=2")
    ann, state = party[0], party[0].state
    tap(ann)
    office.advance(6 * DAY)
    if returns:
        assert ann.reply("BACK").state == state
        party.play_out(last_choice)
    office.advance(DAY + 1)
    assert "0 live tables" in office.admin("TABLES")


def test_a_moderators_pause_outlasts_a_return(office):
    party = office.party(count=1, options="bots=1 name=solo")
    tap(party[0])
    office.admin("PAUSE solo")
    assert party[0].reply("BACK").state["status"] == "paused"


def test_a_seat_before_the_start_is_held_while_it_is_free(office):
    ann, bo, cy = map(office.player, ("Ann", "Bo", "Cy"))
    name = ann.command(f"NEW plots WITH {bo.address} players=3").table
    bo.reply("JOIN")
    tap(bo)
    assert f"your seat at {name} back" in bo.reply("BACK")
    tap(bo)
    cy.command(f"JOIN {name}")
    ann.reply("START")
    assert "no longer kept" in bo.reply("BACK")


def test_a_seat_that_was_resigned_or_given_to_another_is_not(office):
    ann, bo, _ = party = office.party(count=3)
    ann.reply("RESIGN", **SIGNED)
    assert OFFER not in tap(ann)
    tap(bo)
    office.admin(f"REPLACE {party.name} {bo.seat} di@players.test")
    assert "no longer kept" in bo.reply("BACK")


def test_coming_back_lifts_no_mute(office):
    ann, bo = office.party()
    bo.reply(f"MUTE {ann.seat}")
    tap(ann)
    ann.reply("BACK")
    ann.reply("SAY it is me again")
    assert "me again" not in bo.reply("HISTORY")


def test_an_automatic_mail_that_costs_no_seat_is_not_answered(office):
    bo = office.player("Bo")
    office.player("Ann").command(f"NEW plots WITH {bo.address}")
    assert tap(bo, **{"Auto-Submitted": "auto-replied"}) is None


def test_a_game_goes_on_when_a_quiet_player_returns_first(office):
    party = office.party(count=3)
    quiet = party.mover
    with office.referee.transaction() as tx:
        tx.table_named(party.name).seat_holder(quiet.seat).stand_in = True
        for other in party.others(quiet):
            departures.unsubscribe(tx, tx.person(other.address))
    assert quiet.reply("STATUS").state["status"] == "playing"
