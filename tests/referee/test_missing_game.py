"""A game's plugin is uninstalled while its tables are in play, and later comes back."""

import pytest

from pbem.durations import DAY
from pbem.games.plots import Plots
from pbem.kit import Refusal
from pbem.kit.registry import installed_games
from tests.support.office import SIGNED

MISSING = "is not installed"


class Plugin(Plots):
    name = "plugin"


class Rewritten(Plugin):
    version = Plugin.version + 1


PLUGIN = Plugin()


@pytest.fixture
def office(open_office):
    return open_office(games=installed_games() | {"plugin": PLUGIN})


def restart(office, plugin, *, review=True):
    office.reopen(games=installed_games() | ({"plugin": plugin} if plugin else {}))
    if review:
        office.referee.review_games()
    office.run()


@pytest.fixture(params=[None, Rewritten()], ids=["uninstalled", "without its old rules"])
def party(request, office):
    party = office.party("plugin", 3, "cards=2 name=friday")
    office.advance(DAY)
    restart(office, request.param)
    return party


def test_its_players_are_told_and_can_do_all_else(office, party):
    mover = party.mover
    turn = mover.last
    for text in "PASS", "SAY hi", "What now?", "STATUS", "RESIGN":
        assert MISSING in mover.reply(text, turn)
    assert MISSING in mover.write("SAY hi", **SIGNED)
    for text in "STATUS friday", "JOIN friday", "WATCH friday", "GAMES":
        assert MISSING in mover.command(text)
    for text in "HELP", "LIST", "RULES plots", "STANDINGS plots", "SET NAME Zed", "AWAY 2d", "BACK":
        assert mover.reply(text, turn).kind == "info"
    office.party("plots", 3, "cards=1").play_out(lambda state: state["choices"][-1])


def test_the_moderators_are_told_once_and_can_end_it(office, party):
    mod = office.player("Mod")
    office.advance(30 * DAY)
    assert len(mod.mails) == 1 and "friday" in mod.last and MISSING in mod.last
    assert MISSING in office.admin("SHOW friday") and MISSING in office.admin("UNDO friday")
    assert "Done at friday" in office.admin("TERMINATE friday")
    assert all("friday is over" in player.last for player in party)
    assert "at no table" in party[0].reply("GAMES")
    restart(office, PLUGIN)
    assert "ended early" in party[0].command("STATUS friday")


def test_its_tables_come_back_whole(office, party):
    mover, state = party.mover, party.mover.state
    office.advance(60 * DAY)
    office.prune()
    restart(office, PLUGIN)
    assert mover.last.kind == "turn" and "installed again" in mover.last and mover.state == state
    office.advance(1.2 * DAY)
    assert mover.last.kind == "turn"
    office.advance(0.1 * DAY)
    assert mover.last.kind == "reminder"
    party.play_out(lambda state: state["choices"][-1])


@pytest.mark.parametrize("way", ["FORGET ME", "UNSUBSCRIBE", "BAN"])
def test_a_player_can_leave_meanwhile(office, party, way):
    mover = party.mover
    answer = office.admin(f"BAN {mover.address}") if way == "BAN" else mover.command(way)
    assert answer.kind == "info"
    restart(office, PLUGIN)
    party.remove(mover)
    party.play_out(lambda state: state["choices"][-1])


def test_a_table_that_is_forming_or_paused_keeps_its_time(office):
    paused = office.party("plugin")
    paused[0].reply("PAUSE")
    cy, di = office.player("Cy"), office.player("Di")
    cy.command(f"NEW plugin WITH {di.address}")
    invitation = di.last
    restart(office, None)
    office.advance(30 * DAY)
    assert MISSING in di.reply("Yes", invitation)
    restart(office, PLUGIN)
    office.advance(6 * DAY)
    assert "The game has started" in di.reply("JOIN", invitation)
    assert paused[0].state["status"] == "paused"
    office.advance(8.1 * DAY)
    assert "The pause has run out" in paused[0].last


def test_a_sweep_that_meets_it_first_costs_nobody_a_turn(office):
    party = office.party("plugin")
    restart(office, None, review=False)
    office.advance(2.3 * DAY)
    office.advance(30 * DAY)
    restart(office, PLUGIN)
    office.advance(DAY)
    assert party.mover.reply("PASS").played
    assert not any("missed" in mail for player in party for mail in player.mails)


def test_a_question_from_before_plays_nothing(office):
    mover = office.party("plugin").mover
    asked = [mover.reply("Shall I pass?"), mover.write("PASS")]
    restart(office, None)
    assert all(MISSING in mover.reply("yes", question) for question in asked)


def test_talk_that_was_being_translated_is_kept(office):
    games = office.site.games
    party = office.party("messenger", 4, "languages=mild")
    office.translating = False
    party.at("freedonian-translator").reply("ASIDE abc")
    office.reopen(games={"plots": games["plots"]})
    office.translating = True
    with pytest.raises(Refusal, match=MISSING):
        office.run()
    office.reopen(games=games)
    office.run()
    assert "translated" in party.at("pottsylvanian-translator").last
