"""A reply acts only where it was meant, even when its mail is no longer known."""

import time
from contextlib import closing

import pytest

from pbem.config import check_settings
from pbem.durations import DAY
from pbem.mail.message import Delivery
from pbem.operate.restore import restore_backup
from pbem.store.database import default_url
from pbem.wiring.backup import write_backup
from tests.support.office import SIGNED, Office
from tests.support.players import SERVER, compose
from tests.support.snapshots import set_up_once

LAPSED = "can no longer be answered"
SIGNED = SIGNED | {"Date": None}
NO_THREAD = {"In-Reply-To": None, "References": None}


@pytest.fixture
@set_up_once
def pruned(office):
    """Ann, who has the move at her only table; a mail from an earlier one; her opponent."""
    first = office.party(options="cards=1")
    first.play_out(lambda state: state["choices"][-1])
    old = first[0].last
    office.now += 31 * DAY
    office.referee.prune()
    second = office.party(names=("Ann", "Cy"))
    if second.mover is second[1]:
        second.mover.reply("PASS")
    return second[0], old, second[1]


def only_in(place, mail):
    token = mail.id[1:].partition("@")[0]
    bare = {"To": SERVER, "Subject": "Re: hello", **NO_THREAD}
    return bare | {
        "address": {"To": mail.reply_to.upper()},
        "subject": {"Subject": f"Re: hello [{token}]"},
        "parent": {"In-Reply-To": mail.id},
        "references": {"References": f"{mail.headers['References']} <relay@ses.test>"},
        "table's name": {"Subject": f"Re: {mail.headers['Subject']}"},
    }.get(place)


@pytest.mark.parametrize("proof", [{}, SIGNED], ids=["unsigned", "signed"])
@pytest.mark.parametrize("place", ["address", "subject", "parent", "references", "table's name"])
def test_a_reply_to_a_pruned_mail_does_nothing_at_another_table(pruned, place, proof):
    ann, old, cy = pruned
    heard = len(cy.mails)
    for text in "SAY secret", "RESIGN", "PASS", "NEXT PASS", "PAUSE", "Good game, Bo", "CONFIRM":
        answer = ann.reply(text, old, **only_in(place, old), **proof)
        assert (answer.kind, answer.table) == ("error", None)
        assert LAPSED in answer and "GAMES" in answer
    assert len(cy.mails) == heard


def test_nor_does_a_reply_to_that_answer(pruned):
    ann, old, cy = pruned
    heard, table = len(cy.mails), ann.last.table
    ann.reply("SAY secret", old)
    for text in "SAY secret", "RESIGN", "Deal blue disent":
        assert LAPSED in ann.reply(text, **SIGNED)
    assert ann.reply("SET JSON on", old).kind == "confirm"
    assert LAPSED in ann.reply("CONFIRM\nSAY secret") and len(cy.mails) == heard
    ann.reply("SAY secret", old)
    assert table in ann.reply("GAMES") and ann.reply(f"STATUS {table}").kind == "turn"
    assert "You played" in ann.reply("PASS")


def test_an_older_token_in_the_thread_does_not_stand_in(pruned):
    ann, old, _ = pruned
    assert LAPSED in ann.reply("PASS", old, References=f"{ann.last.id} {old.id}")


def test_what_concerns_no_table_still_works(pruned):
    ann, old, _ = pruned
    assert "To try it alone" in ann.reply("HELP", old)
    assert "Your table is called" in ann.reply("NEW plots players=3\nINVITE bot", old, **SIGNED)
    assert ann.reply("SET NAME Anna", old).kind == "confirm"
    assert "Anna" in ann.reply("CONFIRM")
    ann.write("", "UNSUBSCRIBE", To=old.reply_to, **{"Auto-Submitted": "auto-replied"})
    assert "You are unsubscribed" in ann.reply("CONFIRM")


@pytest.mark.parametrize(
    "headers",
    [
        {"Subject": "Re: counterrevolutionariness"},
        {"Subject": "[counterrevolutionariness] hello"},
        {"Cc": "ann+counterrevolutionariness@players.test"},
        {"In-Reply-To": "<counterrevolutionariness@players.test>"},
    ],
)
def test_what_only_looks_like_a_token_is_none(office, headers):
    ann, bo = office.party()
    ann.write("SAY hello", **headers, **SIGNED)
    assert "| hello" in bo.last


@pytest.mark.sqlite
def test_a_restore_replays_nothing_into_another_table(office, tmp_path):
    ann, bo, _ = first = office.party(names=("Ann", "Bo", "Di"), count=3)
    first.mover.reply("PASS")
    settings = check_settings({"address": SERVER, "data_dir": tmp_path / "restored"})
    write_backup(settings, office.database, tmp_path / "backup.zip")
    mover = first.mover
    inbox = [compose(mover.address, "PASS", mover.last)]
    office.deliver(inbox[0])
    ann.reply("RESIGN", **SIGNED)
    office.party(names=("Ann", "Cy"))
    for proof in SIGNED, {}:
        inbox += [
            compose(ann.address, text, to, headers=proof)
            for text in ("SAY for Cy", "PASS", "RESIGN")
            for to in (ann.last, None)
        ]
    arrived = time.time()

    restore_backup(settings, tmp_path / "backup.zip")
    restored = Office(default_url(settings.data_dir))
    restored.now = max(office.now, time.time()) + 60
    with closing(restored.database):
        for raw in inbox:
            restored.intake.accept(Delivery(raw, len(raw), arrived=arrived))
        restored.run()
        mails = [mail for player in first for mail in restored.mailbox(player.address)]
        assert sum("You played: PASS" in mail for mail in mails) == 1
        assert sum(LAPSED in mail and mail.kind == "error" for mail in mails) == len(inbox) - 1
        assert not any("for Cy" in mail for mail in restored.mailbox(bo.address))
        restored.player("Ann").write("SAY for Bo", **SIGNED)
        assert "| for Bo" in restored.player("Bo").last


def test_nor_does_a_thread_from_a_table_that_they_have_left(office):
    ann = office.party(count=3, names=("Ann", "Bo", "Di"))[0]
    old, cy = ann.last, office.party(names=("Ann", "Cy"))[1]
    ann.reply("RESIGN", old, **SIGNED)
    heard, refused = len(cy.mails), ann.reply("SAY Goodbye", old)
    for text in "SAY Goodbye", "RESIGN":
        assert LAPSED in ann.reply(text, refused, **SIGNED)
    assert len(cy.mails) == heard
