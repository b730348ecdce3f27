"""The way in that mail and the shell share, and the table of transitions below it."""

import ast
from pathlib import Path

import pytest

import pbem
from pbem.kit.errors import Illegal, Unreadable
from pbem.referee import referee
from pbem.referee.actor import Actor, ReplyContext, Trust
from pbem.referee.commands.catalogue import catalogue
from pbem.referee.outbound.render import as_text
from pbem.referee.submit import Ask, Done, Refused, submit
from pbem.referee.tables.transitions import InvalidTransition, change_role, change_status
from pbem.store.models import Member, Role, Status, Table


def act_as(office, player, typed, trust=Trust.SURE):
    """At the first table, with no mail."""
    with office.referee.transaction() as tx:
        table, person = tx.table(1), tx.find_person(player.address)
        member = table.member_for(person.id)
        actor = Actor(person, trust, ReplyContext(1, member.id, member.asked))
        grammar = catalogue(office.site, table.game, started=True).grammar
        result = submit(tx, actor, [grammar.parse(line) for line in typed.split("\n")])
    office.run()
    return result


def test_a_move_needs_no_mail(office):
    party = office.party()
    mover = party.mover
    outcome = act_as(office, mover, "PASS")
    assert isinstance(outcome, Done)
    assert as_text(outcome.reply.blocks) == "You chose to pass.\n"
    assert party.others(mover)[0].last.kind == "turn"


def test_too_little_trust_changes_nothing(office):
    party = office.party()
    outcome = act_as(office, party.mover, "SET NAME Zed\nRESIGN", Trust.TOKEN)
    assert isinstance(outcome, Ask) and not outcome.why
    assert "Zed" not in party.mover.reply("STANDINGS plots")
    assert party.mover.state["your_move"]


def test_a_refusal_takes_back_the_commands_before_it(office):
    party = office.party(count=3)
    mover, sent = party.mover, office.sent
    outcome = act_as(office, mover, "SET NAME Zed\nSAY hello\nPASS\nredeem 9")
    assert isinstance(outcome, Refused) and isinstance(outcome.refusal, Illegal)
    assert (str(outcome.refusal.move), outcome.refusal.line) == ("REDEEM 9", "redeem 9")
    status = party.others(mover)[0].reply("HISTORY")
    assert office.sent == sent + 1 and not any(w in status for w in ("Zed", "hello", "passed"))


def test_a_doubt_is_a_question_with_whole_plans(office):
    mover = office.party().mover
    outcome = act_as(office, mover, "AWAY UNTIL 02/03/2027\nPASS")
    assert [plan.commands for plan in outcome.plans] == [
        ("AWAY UNTIL 2027-02-03", "PASS"),
        ("AWAY UNTIL 2027-03-02", "PASS"),
    ]
    refusal = act_as(office, mover, "AWAY UNTIL the cows come home").refusal
    assert isinstance(refusal, Unreadable) and refusal.move.name == "AWAY UNTIL"


def test_each_game_that_ends_is_followed_up_once(office, monkeypatch):
    heard = []
    follow_ups = [lambda tx, table: heard.append((table.row.id, table.played_out))]
    monkeypatch.setattr(referee, "ON_GAME_END", follow_ups)
    office.party().play_out(lambda state: "PASS")
    office.admin(f"TERMINATE {office.party(names=('Cy', 'Di')).name}")
    office.player("Ed").command("NEW plots\nCLOSE")
    assert heard == [(1, True), (2, False)]


def test_what_has_ended_stays_ended():
    with pytest.raises(InvalidTransition):
        change_status(Table(status=Status.OVER), Status.PLAYING)
    with pytest.raises(InvalidTransition):
        change_role(Member(role=Role.GONE), Role.SEATED)


def test_only_the_transitions_assign_a_status_or_a_role():
    assigning = {
        path.name
        for path in (Path(pbem.__file__).parent / "referee").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if node.attr in ("status", "role")
    }
    assert assigning == {"transitions.py"}
