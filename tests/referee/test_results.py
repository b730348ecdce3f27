"""Who gets a game's result and dossier, when, and what follows it."""

import pytest

from pbem.referee.tables.departures import RESERVED_FOR
from tests.support.players import Party
from tests.support.snapshots import set_up_once


def passing(state):
    return "PASS" if "PASS" in state["choices"] else "DECLINE"


def results(player):
    return [mail for mail in player.mails if mail.kind == "result"]


def resign(player):
    return player.reply("CONFIRM", player.reply("RESIGN"))


def seal_a_deal(party):
    cheat = party.mover
    victim, *rest = party.others(cheat)
    cheat.reply(f"DEAL {victim.seat} DISSENT")
    victim.reply("ACCEPT COOPERATE")
    return cheat, victim, *rest


def test_a_player_who_resigned_hears_nothing_until_the_end_and_then_all(office):
    party = office.party(count=3, options="cards=2")
    cheat, victim, third = seal_a_deal(party)
    seat = victim.seat
    farewell = resign(victim)
    assert "You get the result when the game ends" in farewell
    assert "DISSENT" not in farewell
    cheat.reply("SAY Good riddance")
    assert victim.last is farewell
    Party([cheat, third]).play_out(passing)
    assert victim.mails[-2] is farewell
    (result,) = results(victim)
    assert f"You were {seat}, until you left" in result
    assert "Every sealed card" in result and "cheated" in result
    assert "REMATCH" not in result and "Good riddance" not in result
    assert result.state["status"] == "over"
    assert result.part(name="record.json") == cheat.last.part(name="record.json")


def test_resigning_against_bots_is_answered_with_the_result(office):
    (ann,) = office.party(count=1, options="bots=2")
    answer = resign(ann)
    assert results(ann) == [answer]
    assert "Every sealed card" in answer


@pytest.mark.parametrize("command", ["UNSUBSCRIBE", "FORGET ME"])
def test_those_who_want_no_more_mail_get_no_result(office, command):
    (ann,) = office.party(count=1, options="bots=2")
    if ann.reply(command).kind == "confirm":
        ann.reply("CONFIRM")
    office.advance(RESERVED_FOR)
    assert "0 live tables" in office.admin("TABLES")
    assert not results(ann)


def test_one_result_for_each_who_played_and_none_for_those_who_never_did(office):
    ann, bo, cy, di, ed = map(office.player, ("Ann", "Bo", "Cy", "Di", "Ed"))
    ann.command(f"NEW messenger WITH {bo.address}, {cy.address}, {di.address} name=mill")
    bo.reply("JOIN AS freedonian")
    cy.reply("JOIN AS pottsylvanian")
    cy.reply("LEAVE")
    ann.reply(f"INVITE {ed.address}")
    ed.reply("JOIN AS pottsylvanian")
    ann.reply("START")
    resign(bo)
    bo.command("WATCH mill")
    office.admin("REPLACE mill pottsylvanian bot")
    office.admin("TERMINATE mill")
    assert [len(results(player)) for player in (ann, bo, cy, di, ed)] == [1, 1, 0, 0, 1]


def test_the_result_comes_even_beside_news_of_another_table(office):
    ann, bo, cy = office.party(count=3, options="name=first")
    resign(cy)
    resign(bo)
    office.party(count=2, options="name=second", names=("Ann", "Cy"))
    assert not results(cy)
    office.admin(f"BAN {ann.address}")
    assert [mail.table for mail in results(cy)] == ["first"]


def test_a_game_of_plots_that_a_moderator_ended_has_its_dossier(office):
    party = office.party()
    seal_a_deal(party)
    office.admin(f"TERMINATE {party.name}")
    for player in party:
        assert "ended early, with no winner" in player.last
        assert "Never cashed in. It would have paid" in player.last
        assert "On the table" not in player.last
        assert "Every sealed card" in player.reply("STATUS")


def test_a_game_of_messenger_that_a_moderator_ended_shows_every_card_and_word(office):
    party = office.party("messenger", 3)
    party.mover.reply("OFFER 4 We want peace.")
    cards = [player.state["view"]["card"]["title"] for player in party]
    office.admin(f"TERMINATE {party.name}")
    for player in party:
        assert all(card in player.last for card in cards)
        assert "We want peace." in player.last and "never arrived" in player.last


@pytest.fixture
@set_up_once
def finished(office):
    party = office.party(count=3)
    party.play_out(passing)
    return party, [player.last for player in party]


def test_every_later_rematch_names_the_new_table(finished):
    (ann, bo, cy), (to_ann, to_bo, to_cy) = finished
    name = ann.reply("REMATCH").table
    assert name != to_ann.table
    named = f"The rematch is at {name}"
    again = ann.reply("REMATCH", to_ann)
    assert named in again and again.table == name
    assert named in bo.reply("STATUS", to_bo) and "REMATCH" not in bo.last
    assert named in bo.reply("REMATCH", to_bo)
    assert "You have a seat" in bo.last
    ann.reply("START", again)
    late = bo.reply("REMATCH", to_bo)
    assert named in late and late.kind != "error"
    assert late.table == to_bo.table
    assert named in cy.reply("REMATCH", to_cy) and "goes on without you" in cy.last


def test_mute_says_which_words_it_cannot_stop(office):
    party = office.party("messenger", 2, "languages=none")
    speaker = party.mover
    (listener,) = party.others(speaker)
    assert "OFFER or EDIT are part of the game" in listener.reply(f"MUTE {speaker.seat}")
    speaker.reply("OFFER 4 Hear me out.")
    assert "Hear me out." in listener.last
    ann, bo = office.party(names=("Ed", "Flo"))
    assert "part of the game" not in ann.reply(f"MUTE {bo.seat}")
