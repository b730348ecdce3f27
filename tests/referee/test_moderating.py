import json

import pytest

from pbem.durations import DAY
from pbem.kit import Refusal
from pbem.kit.record import verify_record
from tests.support.office import SIGNED


@pytest.fixture
def party(office):
    return office.party("plots", 2, "name=oak")


@pytest.fixture
def pair(party):
    return party.mover, *party.others(party.mover)


def test_admin_needs_a_moderator_and_proof(office, party):
    assert party[0].write("ADMIN PAUSE oak", **SIGNED).kind == "error"
    assert party[0].reply("ADMIN PAUSE oak").kind == "error"
    mod = office.player("Mod")
    assert mod.write("ADMIN TABLES").kind == "confirm"
    assert "At oak: plots for 2, playing" in mod.reply("CONFIRM")
    assert mod.reply("ADMIN PAUSE oak").kind == "confirm"
    assert party[0].reply("STATUS").state["status"] == "playing"


@pytest.mark.parametrize(
    "command",
    [
        "PAUSE oak",
        "EXTEND oak 2d",
        "PROCESS oak",
        "UNDO oak",
        "TERMINATE oak",
        "ANNOUNCE oak Hello",
    ],
)
def test_a_ruling_is_logged_and_announced(office, party, command):
    party.mover.reply("PASS")
    assert office.admin(command).kind == "info"
    assert all("moderator" in player.last for player in party)
    assert f"ADMIN {command.split()[0]} oak" in office.admin("SHOW oak")


def test_a_moderator_cannot_rule_where_they_sit(office):
    _, other = office.party(options="name=elm", names=("Mod", "Bo"))
    for command in ("PAUSE elm", "ANNOUNCE elm hi", "TERMINATE elm", f"BAN {other.address}"):
        assert "another moderator" in office.admin(command)
    _, stranger = office.party(names=("Bo", "Cy"))
    office.admin("ANNOUNCE all offer me six")
    assert "offer me six" not in other.last and "offer me six" in stranger.last


def test_missed_deadlines_are_shown_only_to_a_moderator_who_does_not_play_there(office):
    office.party(options="name=elm", names=("Mod", "Bo"))
    office.referee.administer("ADMIN PROCESS elm")
    assert "has missed 1 deadline" in office.referee.administer("ADMIN SHOW elm")
    shown = office.admin("SHOW elm")
    assert "Seat: " in shown and "has missed" not in shown


def test_a_moderator_sees_no_secrets(office, pair):
    mover, other = pair
    mover.reply(f"TELL {other.seat} psst\nDEAL {other.seat} DISSENT\nNEXT PASS")
    for command in ("SHOW oak", "TABLES", "QUEUE", f"TRACE {mover.address}"):
        answer = office.admin(command)
        assert answer.kind == "info"
        assert not any(word in answer for word in ("DISSENT", "psst", "PASS", other.address))


def test_a_moderators_pause_is_not_the_hosts_to_end(office, party):
    office.admin("PAUSE oak")
    assert "a moderator must resume" in party[0].reply("RESUME")
    office.advance(20 * DAY)
    office.admin("RESUME oak")
    assert party.mover.last.kind == "turn"


def test_nudge(office, pair):
    office.admin("NUDGE oak")
    assert pair[0].last.kind == "reminder"
    assert pair[0].reply("PASS").played


def test_undo_takes_back_a_move_and_the_record_still_verifies(office, party, pair):
    mover, other = pair
    assert "no move to take back" in office.admin("UNDO oak")
    old = mover.last
    mover.reply(f"DEAL {other.seat} DISSENT")
    proposal = other.last
    office.admin("UNDO oak")
    assert party.mover is mover
    assert (
        other.reply("ACCEPT COOPERATE", proposal).kind == mover.reply("PASS", old).kind == "error"
    )
    party.play_out(lambda state: "PASS")
    verify_record(json.loads(mover.last.part(name="record.json")), office.site.games)


def test_undo_does_not_cross_a_redemption(office, pair):
    mover, other = pair
    mover.reply(f"DEAL {other.seat} DISSENT")
    other.reply("ACCEPT COOPERATE")
    other.reply("REDEEM 1")
    mover.reply("ACCEPT")
    assert "already been shown" in office.admin("UNDO oak")


def test_undo_does_not_cross_a_delivered_message(office):
    party = office.party("messenger", 2, "name=elm")
    office.translating = False
    author = party.mover
    author.reply("OFFER 1 Too soon.")
    assert office.admin("UNDO elm").kind == "info"
    office.translating = True
    author.reply("OFFER 2 Better.")
    assert party.mover.state["view"]["offer"]["price"] == 2
    assert "already been shown" in office.admin("UNDO elm")


def test_a_replacement_gets_the_state_but_not_the_talk_and_old_tokens_die(office, pair):
    old, other = pair
    old.reply(f"DEAL {other.seat} DISSENT")
    other.reply(f"TELL {old.seat} psst\nSAY hello all\nACCEPT COOPERATE")
    other.reply("PASS")
    turn, new = old.last, office.player("New")
    for refused in ("mod@players.test", other.address):
        assert office.admin(f"REPLACE oak {old.seat} {refused}").kind == "error"
    office.admin(f"REPLACE oak {old.seat} {new.address}")
    assert new.last.kind == "turn" and "You, cheating" in new.last
    assert "hello all" in new.reply("HISTORY") and "psst" not in new.last
    refusal = old.reply("PASS", turn)
    assert (refusal.kind, refusal.state) == ("error", None) and "DISSENT" not in refusal
    assert new.reply("REDEEM 1").played


def test_terminate_gives_a_result_with_no_winner(office, party):
    office.admin("TERMINATE oak")
    for player in party:
        assert (player.last.kind, player.state["status"], player.state["winners"]) == (
            "result",
            "over",
            [],
        )
    assert party[0].reply("PASS").kind == "error"


def test_announce_to_all_is_one_mail_each(office, party):
    office.party("messenger", 2)
    before = len(party[0].mails)
    office.admin("ANNOUNCE all We move house on Friday.")
    assert len(party[0].mails) == before + 1 and "| We move house" in party[0].last


def test_ban_unban_and_trace(office, pair):
    pest, _ = pair
    assert pest.address not in office.admin(f"BAN oak {pest.seat}")
    assert pest.write("HELP me to something private") is None
    trace = office.admin(f"TRACE {pest.address}")
    assert "is banned" in trace and "ignored: banned" in trace and "private" not in trace
    office.admin(f"UNBAN oak {pest.seat}")
    assert pest.write("HELP").kind == "info"


@pytest.mark.parametrize(
    ("command", "example"),
    [
        ("PAUSE elm", "such as amber-fox"),
        ("EXTEND oak ages", "2d"),
        ("REPLACE oak freedonian bot", "The seats are"),
        ("REPLACE oak mauve bot", "The seats are"),
        ("PAWS oak", "It is written ADMIN PAUSE"),
    ],
)
def test_bad_input_gets_an_example(office, party, command, example):
    error = office.admin(command)
    assert error.kind == "error" and example in error


def test_a_mail_that_breaks_a_game_is_set_aside_and_can_be_retried(office, pair, monkeypatch):
    mover, _ = pair
    with monkeypatch.context() as broken:
        broken.setattr(type(office.site.games["plots"]), "play", lambda *_: 1 / 0)
        assert "no fault of yours" in mover.reply("PASS")
    assert "set aside: ZeroDivisionError" in office.player("Mod").last
    assert "Put aside: 1 mail" in office.admin("QUEUE")
    office.admin("RETRY")
    office.run()
    assert "PASS" in mover.last.played


def test_the_shell_is_a_moderator(office, party):
    assert "Done at oak" in office.referee.administer("ADMIN pause oak")
    office.run()
    assert party[0].state["status"] == "paused"
    with pytest.raises(Refusal):
        office.referee.administer("NEW plots")
