"""Which games are rated, and that the order of a result agrees with its winners."""

import re
from random import Random

import pytest
from sqlmodel import select

from pbem.games.plots import Plots
from pbem.store.models import Person, Standing
from tests.support.club import standings_in
from tests.support.players import Party, any_choice

CAVEAT = "whoever gets ahead can refuse everything and cannot lose"


def ratings(office):
    with office.database.reading() as session:
        rows = session.exec(select(Person.name, Standing.mu).join(Person).where(Standing.games > 0))
        return dict(rows.all())


@pytest.mark.parametrize(("count", "rated"), [(2, 0), (3, 3)])
def test_plots_for_two_is_not_rated_and_says_so(office, count, rated):
    party = office.party("plots", count)
    answer_to_new = next(mail for mail in party[0].mails if mail.table)
    assert (CAVEAT in answer_to_new) == (CAVEAT in party[1].mails[0]) == (not rated)
    party.play_out(lambda state: "PASS")
    assert len(ratings(office)) == rated


def test_where_else_it_is_said(office):
    ann = office.player("Ann")
    assert CAVEAT in ann.write("RULES plots")
    assert CAVEAT in ann.command("NEW plots bots=1")
    assert "A game of 2 players does not count" in ann.reply("STANDINGS plots")
    assert "players does not count" not in ann.reply("STANDINGS messenger")


@pytest.mark.parametrize("winner", range(3))
def test_the_winner_of_a_tie_is_listed_and_rated_first(office, monkeypatch, winner):
    party = office.party("plots", 3, "ties=break")
    seat, name = party[winner].seat, party[winner].name
    monkeypatch.setattr(Plots, "winners", lambda self, state: [seat])
    party.play_out(lambda state: "PASS")
    assert re.search(r"(?m)^\w+ \((\w+)\): \d", party[0].last.text)[1] == seat
    others = ratings(office)
    assert others.pop(name) > max(others.values())
    assert len(set(others.values())) == 1


def rows_of(player, game="plots"):
    """By name: the mark, the rating, and the games, wins, points and missed deadlines."""
    return {row[1]: row[2:] for row in standings_in(player.command(f"STANDINGS {game}"))}


def test_a_game_counts_for_those_who_finish_it(office):
    *stayed, leaver = party = office.party("plots", 4, "cards=1")
    leaver.reply("CONFIRM", leaver.reply("RESIGN"))
    Party(stayed).play_out(lambda state: "DECLINE" if "DECLINE" in state["choices"] else "PASS")
    assert "does not count in your standing" in leaver.last
    rows = rows_of(party[0])
    assert set(rows) == {player.name for player in stayed}
    for player in stayed:
        mark, rating, *figures = rows[player.name]
        assert (mark, figures) == ("(new)", ["1", "1", "0", "0"])
        result = next(mail for mail in player.mails if mail.kind == "result")
        assert f"Your rating in the standings starts at {rating}, with 1 win in 1 game" in result


@pytest.mark.slow
def test_the_result_says_what_changed_and_a_newcomer_settles(office):
    before = None
    for games in range(1, 6):
        party = office.party("plots", 3)
        party.play_out(lambda state: "PASS")
        result = party[0].last
        *mark, rating, played, _, _, _ = rows_of(party[0])["Ann"]
        assert (bool(mark), played) == (games < 5, str(games))
        assert before is None or f"goes from {before} to {rating}" in result
        before = rating


def test_a_game_alone_against_bots_does_not_count(office):
    party = office.party("messenger", 1, "bots=1 languages=none")
    party.play_out(any_choice(Random(0)))
    assert rows_of(party[0], "messenger") == {}


def test_a_substitute_who_made_no_move_is_not_rated(office):
    replaced, *others = party = office.party("plots", 4, "pace=together")
    replaced.reply("PASS")
    office.admin(f"REPLACE {party.name} {replaced.seat} zed@players.test")
    Party(others).play_out(lambda state: "PASS")
    assert "does not count in your standing" in office.player("Zed").last
    assert set(rows_of(others[0])) == {player.name for player in others}
