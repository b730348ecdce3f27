"""Ending a game early, by the host's CLOSE or by everyone's CALL OFF."""

import pytest
from sqlmodel import select

from pbem.durations import DAY
from pbem.store.models import Standing
from tests.support.club import Club
from tests.support.direct import seats


def is_over(party):
    return party[0].state["status"] == "over"


def test_the_host_closes_a_table_where_only_bots_have_moved(office):
    ann, bo = party = seats(office, "plots", 2, "bots=3")
    assert bo.is_refused("CLOSE")
    ann.do("CLOSE")
    assert is_over(party)


def test_but_not_after_a_persons_move(office):
    party = seats(office, "plots", 3)
    party.mover.do("PASS")
    assert party[0].is_refused("CLOSE")


def test_nor_after_secrets_were_dealt(office):
    assert seats(office, "messenger", 2)[0].is_refused("CLOSE")


def test_closing_in_plain_words(office):
    party = office.party("plots", 2)
    party[0].reply("Please close the table")
    assert all(player.last.kind == "result" for player in party)


@pytest.mark.parametrize("game", ["plots", "messenger"])
def test_everyones_vote_ends_the_game_unrated(office, game):
    ann, bo, cy = party = office.party(game, 3)
    assert bo.reply("Let's call it a day").is_question
    before = len(cy.mails)
    bo.reply("yes")
    assert "CALL OFF" in ann.last and "CALL OFF" in cy.last
    ann.reply("CALL OFF")
    assert len(cy.mails) == before + 1 and not party.over
    cy.reply("CALL OFF")
    assert all(player.last.kind == "result" and not player.state["winners"] for player in party)
    with office.database.reading() as session:
        assert not session.exec(select(Standing)).all()


def test_a_vote_can_be_withdrawn_and_lapses(office):
    ann, bo = party = seats(office, "plots", 2, "deadline=off")
    ann.do("CALL OFF")
    ann.do("PLAY ON")
    bo.do("CALL OFF")
    office.advance(7 * DAY + 1)
    ann.do("CALL OFF")
    assert not is_over(party)
    bo.do("CALL OFF")
    assert is_over(party)


def test_voting_again_and_again_floods_nobody(office):
    ann, bo = office.party("plots", 2)
    before = len(bo.mails)
    for text in ("CALL OFF", "I withdraw my vote", "CALL OFF", "PLAY ON", "CALL OFF"):
        assert ann.reply(text).kind != "error"
    assert len(bo.mails) == before + 1


def test_one_for_whom_a_bot_stands_in_has_a_vote_until_they_resign(office):
    ann, bo, cy = party = seats(office, "plots", 3)
    cy.do("AWAY 9d BOT")
    ann.do("PAUSE")
    ann.do("CALL OFF")
    bo.do("CALL OFF")
    assert not is_over(party)
    cy.do("RESIGN")
    assert is_over(party)


def test_not_in_a_tournament(office):
    club = Club(office, 4, options="cards=4 size=4 heats=1 pace=turns").join()
    [mover] = [player for player in club.players if player.turns]
    assert mover.reply("CALL OFF", mover.turns[0]).kind == "error"


def test_before_the_start_it_is_the_hosts_close(office):
    ann = office.player("Ann")
    ann.command("NEW plots WITH bo@players.test")
    ann.reply("call off")
    assert office.player("Bo").reply("JOIN").kind == "error"


def test_a_pause_and_an_extension_within_it_share_the_allowance(office):
    party = seats(office, "plots", 2)
    host, mover = party[0], party.mover
    due = mover.member.due
    host.do("PAUSE")
    office.advance(10 * DAY)
    assert host.is_refused("EXTEND 5d")
    host.do("EXTEND 3d")
    office.advance(DAY + 1)
    assert host.state["status"] == "playing"
    assert mover.member.due - due == pytest.approx(14 * DAY, abs=60)


@pytest.mark.parametrize("words", ["I agree", "yes", "Agreed!"])
def test_a_yes_to_the_vote_is_offered_as_a_vote(office, words):
    party = office.party("plots", 2)
    party.mover.reply("CALL OFF")
    [other] = party.others(party.mover)
    assert other.last.text.startswith(f"{party.mover.name} voted to call the game off.")
    assert "Vote to call the game off" in other.reply(words)
    assert other.reply("yes").kind == "result"


@pytest.mark.parametrize("words", ["I agree", "no"])
def test_a_bare_answer_is_no_move_while_a_vote_is_open(office, words):
    party = office.party("messenger", 2, "languages=none")
    first = party.mover
    first.reply("OFFER 3\nA fair price.")
    first.reply("CALL OFF")
    answer = party.mover.reply(words)
    assert answer.is_question and "call the game off" in answer and not party.over


def test_a_yes_or_no_to_a_deal_is_no_vote(office):
    party = office.party("plots", 2)
    proposer, [other] = party.mover, party.others(party.mover)
    proposer.reply(f"DEAL {other.seat} COOPERATE")
    offer = other.last
    proposer.reply("CALL OFF")
    assert "call the game off" not in other.reply("yes", offer).text.partition("Your mail")[0]
    assert other.reply("no", offer).played == ["DECLINE"]
