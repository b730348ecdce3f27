"""A reply acts only where it was meant, even when its mail is no longer known."""

import pytest

from pbem.durations import DAY
from tests.support.office import SIGNED
from tests.support.players import SERVER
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
    office.prune()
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
    assert ann.reply("PASS").played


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


def test_nor_does_a_thread_from_a_table_that_they_have_left(office):
    ann = office.party(count=3, names=("Ann", "Bo", "Di"))[0]
    old, cy = ann.last, office.party(names=("Ann", "Cy"))[1]
    ann.reply("RESIGN", old, **SIGNED)
    heard, refused = len(cy.mails), ann.reply("SAY Goodbye", old)
    for text in "SAY Goodbye", "RESIGN":
        assert LAPSED in ann.reply(text, refused, **SIGNED)
    assert len(cy.mails) == heard
