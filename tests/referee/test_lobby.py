import random

import pytest

from pbem.durations import DAY
from tests.support.players import Party, any_choice


@pytest.fixture
def people(office):
    return [office.player(name) for name in ("Ann", "Bo", "Cy", "Di")]


@pytest.fixture
def table(people):
    ann, bo, cy, _ = people
    return ann.command(f"NEW plots WITH {bo.address}, {cy.address}").table


def test_an_invitation_says_who_how_fast_the_rules_and_what_is_revealed(office, people):
    ann, bo, cy, _ = people
    ann.command(f"SET NAME Buy Pills\nNEW plots WITH {bo.address}, {cy.address} deadline=2d")
    (invitation,) = bo.mails
    game = office.site.games["plots"]
    assert invitation.kind == "invitation"
    for words in (ann.address, "within 2 days", *game.pitch, game.revealed):
        assert words in invitation
    assert cy.address not in invitation.raw.decode()
    assert "Pills" not in invitation.raw.decode()


def test_the_game_starts_when_the_seats_are_full(people, table):
    ann, bo, cy, _ = people
    assert bo.reply("join").kind == "info"
    assert f"waiting for {cy.address}" in ann.reply("STATUS")
    assert cy.address not in bo.reply("STATUS")
    cy.reply("Join.")
    assert sorted(player.last.kind for player in (ann, bo, cy)) == ["turn", "update", "update"]
    assert {player.last.table for player in (ann, bo, cy)} == {table}


def test_prose_gets_an_error_with_the_choices_which_can_be_answered(people, table):
    error = people[1].reply("Well!")
    assert (error.kind, error.table) == ("error", table)
    assert "| Well!" in error and "JOIN" in error and "DECLINE" in error
    assert "You have a seat" in people[1].reply("JOIN")


def test_the_host_hears_of_a_refusal_and_can_fill_the_seat(people, table):
    ann, bo, cy, di = people
    bo.reply("JOIN")
    cy.reply("DECLINE")
    assert f"{cy.address} has declined" in ann.last
    ann.reply(f"INVITE {di.address}")
    assert "The game has started" in di.reply("JOIN")


def test_start_with_those_seated(people, table):
    ann, bo, cy, _ = people
    assert "at least 2" in ann.reply("START")
    bo.reply("JOIN")
    assert "Only the table's host" in bo.reply("START")
    assert "The game has started" in ann.reply("START")
    assert "started without you" in cy.last
    assert cy.reply("JOIN", cy.mails[0]).kind == "error"


def test_uninvite_and_a_bot_in_their_place(people, table):
    ann, bo, cy, _ = people
    bo.reply("JOIN")
    assert "The game has started" in ann.reply(f"UNINVITE {cy.address}\nINVITE bot")
    assert "taken back your invitation" in cy.last


@pytest.mark.parametrize("command", ["CLOSE", "LEAVE"])
def test_the_host_calls_it_off(people, table, command):
    ann, bo, _, _ = people
    ann.reply(command)
    assert "This table is closed" in bo.last
    assert bo.reply("JOIN").kind == "error"


def test_invitations_expire(office, people, table):
    office.advance(7 * DAY - 1)
    assert people[1].last.kind == "invitation"
    office.advance(2)
    assert all("not filled in time" in player.last for player in people[:3])


@pytest.mark.parametrize(
    ("details", "advice"),
    [
        ("plots cardz=3", "Option 1: Open a table of Plots, with cards=3"),
        ("plots cards=0", "from 1 to 50"),
        ("plots players=7", "from 2 to 6"),
        ("plots players=2 bots=2", "players=2"),
        ("plots deadline=soon", "like 12h or 3d"),
        ("plots deadline=5m", "from 10 minutes"),
        ("plots grace=", "as a guest or an option"),
        ("plots name=all", "letters, digits or hyphens"),
        ("plots WITH bob", "Give their address"),
        ("plots WITH games+x@games.test", "own address"),
        ("chess", "plots"),
        ("messenger bots=3 WITH bo@players.test", "at most 4"),
        ("messenger freedu=fi", "languages=none"),
    ],
)
def test_a_bad_option_is_refused_at_once(office, details, advice):
    error = office.player("Ann").write(f"NEW {details}")
    assert error.kind == "error" and advice in error
    assert office.sent == 1


def test_an_open_table(people):
    ann, bo, cy, di = people
    ann.command("NEW plots players=3 name=friday")
    assert "already a table" in bo.write("NEW plots name=friday")
    listing = bo.write("LIST")
    assert "JOIN friday" in listing
    bo.reply("JOIN friday", listing)
    bo.reply("LEAVE")
    cy.command("JOIN friday")
    assert "The game has started" in di.command("join friday")
    assert "No table is open" in bo.write("LIST")


def test_a_private_table_has_no_seat_for_strangers(people, table):
    assert table not in people[3].write("LIST")
    assert "no open seat" in people[3].command(f"JOIN {table}")


def test_seats_can_be_claimed(people):
    ann, bo, cy, _ = people
    ann.command(f"NEW messenger WITH {bo.address}, {cy.address}")
    bo.reply("SET JSON on\nJoin as Pottsylvanian translator")
    assert "is taken" in cy.reply("JOIN AS pottsylvanian-translator")
    assert cy.reply("JOIN AS freedonian-translator").kind == "error"
    cy.reply("SET JSON on\nJOIN AS freedonian")
    assert (bo.seat, cy.seat) == ("pottsylvanian-translator", "freedonian")


@pytest.mark.parametrize("game", ["plots", "messenger"])
def test_one_person_can_try_a_game_alone(office, game):
    party = office.party(game, 1, "bots=2")
    party.play_out(any_choice(random.Random(1)))
    assert party[0].last.kind == "result"
    assert "No rated game" in party[0].reply(f"STANDINGS {game}")


def test_a_watcher_sees_public_events_only(office):
    party = office.party()
    watcher = office.player("Wes")
    watcher.command(f"SET JSON on\nSET UPDATES all\nWATCH {party.name}")
    mover = party.mover
    (other,) = party.others(mover)
    mover.reply(f"SAY hello all\nTELL {other.seat} psst\nDEAL {other.seat} DISSENT")
    assert "hello all" in watcher.last and "Pending: " in watcher.last
    assert not any(b"psst" in mail.raw or "DISSENT" in mail for mail in watcher.mails)
    assert (watcher.state["seat"], watcher.state["choices"]) == (None, [])
    assert "only watching" in watcher.reply("SAY hi")
    watcher.reply("LEAVE")
    heard = len(watcher.mails)
    other.reply("DECLINE")
    assert len(watcher.mails) == heard


def test_a_rematch_keeps_people_and_options_and_hides_addresses(office):
    party = ann, bo, cy = office.party("plots", 3, "cards=1 name=first")
    assert bo.reply("REMATCH").kind == "error"
    party.play_out(lambda state: "PASS")
    result = cy.last
    answer = bo.reply("REMATCH")
    assert answer.table != "first" and cy.address not in answer and ann.address not in answer
    assert ann.last.kind == "invitation"
    ann.reply("JOIN")
    assert set(cy.reply("REMATCH", result).state["view"]["hands"].values()) == {1}


def test_standings_rate_the_winner_above_the_loser(office):
    party = office.party("plots", 3, "cards=1")
    cheat = party.mover
    victim, onlooker = party.others(cheat)
    cheat.reply(f"DEAL {victim.seat} DISSENT")
    victim.reply("ACCEPT COOPERATE")
    party.play_out(lambda state: state["choices"][-(state["seat"] == onlooker.seat)])
    assert cheat.state["winners"] == [cheat.seat]
    standings = victim.reply("STANDINGS plots").text
    assert f"#1  {cheat.name}" in standings and victim.name in standings


def test_an_operator_can_limit_who_opens_tables(open_office):
    office = open_office(hosts=("ann@players.test", "@club.test"))
    assert office.player("Ann").command("NEW plots").kind == "info"
    assert "Only some people" in office.player("Bo").command("NEW plots")
    assert office.site.may_host("anyone@club.test")


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("first", ["DECLINE", "UNSUBSCRIBE"])
def test_a_guest_who_said_no_gets_their_own_seat_after_all(office, players, first):
    ann, bo, cy = map(office.player, ("Ann", "Bo", "Cy"))
    name = ann.command(f"NEW plots WITH {bo.address} players={players}").table
    bo.reply(first)
    assert "You have a seat" in bo.command(f"JOIN {name}")
    if players == 3:
        assert "You have a seat" in cy.command(f"JOIN {name}")
    assert "The game has started" in ann.last


def test_an_empty_seat_is_not_for_the_uninvited_or_a_stranger(office):
    ann, bo, cy = map(office.player, ("Ann", "Bo", "Cy"))
    name = ann.command(f"NEW plots WITH {bo.address}").table
    bo.reply("DECLINE")
    ann.reply(f"INVITE {bo.address}\nUNINVITE {bo.address}")
    assert all("no open seat" in player.command(f"JOIN {name}") for player in (bo, cy))


def test_a_rematch_shows_nobody_an_address(office):
    party = ann, bo = Party(map(office.player, ("Ann", "Bo")))
    name = ann.command("SET JSON on\nNEW plots cards=1").table
    bo.command(f"SET JSON on\nJOIN {name}")
    party.play_out(lambda state: state["choices"][-1])
    bo.reply("REMATCH")
    assert ann.last.kind == "invitation" and "invites you" in ann.last
    ann.reply("JOIN")
    for reader, other in (ann, bo), (bo, ann):
        assert not any(other.address in mail.text + mail.html for mail in reader.mails)
