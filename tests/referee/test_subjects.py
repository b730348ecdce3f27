"""The subject says what a mail is and where it is from, and is never read back as a command."""

import pytest

from tests.support.gallery import gallery
from tests.support.players import SERVER, compose
from tests.support.sizes import size
from tests.support.snapshots import set_up_once

NO_COMMAND = "I found no command"
PREFIXES = ["", "Re: ", "AW: ", "SV: ", "Vastaus viestiin: "]


def subject(mail):
    return str(mail.message["Subject"])


@pytest.fixture
@set_up_once
def mails(office):
    stranger, moderator = office.player("Newt"), office.player("Mod")
    away_from_tables = {
        command: stranger.command(command) for command in ("INTRO", "LIST", "GAMES", "NEW chess")
    }
    mails = gallery(office) | away_from_tables
    office.admin("ANNOUNCE all The server moves on Friday.")
    return mails | {"announcement": office.player("Ant").last, "admin": moderator.last}


@pytest.mark.slow
def test_the_subject_alone_tells_what_a_mail_is(mails):
    leads = {
        "plots-turn": "Your move",
        "messenger-translator": "Your move",
        "reminder": "Reminder, your move",
        "invitation": "Invitation",
        "confirm": "Please confirm",
        "question": "A question about your mail",
        "error": "Not carried out",
        "plots-result": "Game over",
        "standing-orders": "Done",
        "lobby": "Your table is open",
        "rules": "The rules of Plots",
        "announcement": "An announcement",
    }
    assert {name: subject(mails[name]).partition(":")[0] for name in leads} == leads
    for name, mail in mails.items():
        assert not mail.table or subject(mail).split()[-1] == mail.table, name
        assert "your move" not in subject(mail).lower() or mail.kind in ("turn", "reminder"), name


def test_a_refusal_is_not_taken_for_the_help_that_came_with_it(office):
    mover = office.party().mover
    assert subject(mover.reply("HELP\nREDEEM 9")).startswith("Not carried out: ")


@pytest.mark.slow
@pytest.mark.parametrize("shift", range(size(1, len(PREFIXES))))
def test_no_subject_of_ours_is_a_command(office, mails, shift):
    """In a mail with nothing else to mark it as a reply, from a newcomer and from a player."""
    party = office.party("plots", 2)
    mover = party.mover
    subjects = {subject(mail) for mail in mails.values()} | {"Plots at friday"}  # as in release 1
    for number, ours in enumerate(sorted(subjects)):
        newcomer, prefix = (
            office.player(f"Guest{number}"),
            PREFIXES[(number + shift) % len(PREFIXES)],
        )
        answer = newcomer.write("", prefix + ours)
        assert NO_COMMAND in answer or answer.text.startswith("Welcome!"), ours
        assert NO_COMMAND in mover.write("", prefix + ours, To=mover.last.reply_to), ours


@pytest.mark.parametrize("plus_addressing", [True, False])
def test_the_subject_of_a_request_to_confirm_does_not_confirm_it(open_office, plus_addressing):
    host = open_office(plus_addressing=plus_addressing).player("Ann")
    asked = host.write("NEW plots bots=1")
    token = asked.id[1:].partition("@")[0]
    echo = compose(host.address, "", None, f"{subject(asked)} [{token}]", {"To": asked.reply_to})
    assert host.send(echo).kind == "error"
    assert not any(mail.table for mail in host.mails)


def test_a_subject_that_the_writer_typed_is_still_read(office):
    assert office.player("Ann").write("", "NEW plots bots=1").kind == "confirm"


@pytest.mark.parametrize("prefix", ["Re: ", ""])
def test_a_reply_without_a_token_is_placed_by_its_subject(office, prefix):
    parties = [office.party("plots", 2), office.party("plots", 2)]
    ann = parties[0][0]
    latest = {mail.table: mail for mail in ann.mails if mail.table}
    assert len(latest) == 2
    for table, mail in latest.items():
        asked = ann.write("SAY Hello", prefix + subject(mail), To=SERVER)
        assert ann.reply("CONFIRM", asked).table == table
