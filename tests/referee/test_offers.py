"""Nothing that a mail offers is refused as things stand: every button is tapped, and taken back."""

import re
import sqlite3
from contextlib import closing, contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from pbem.durations import DAY

pytestmark = pytest.mark.sqlite

ENDINGS = {
    r"INVITE|NEW \w+ WITH": "new@players.test",
    "OFFER": "4 We want peace.",
    r"SAY|ASIDE|TELL \S+": "Hello there.",
    "SET NAME": "Zed",
}


def offered(mail):
    """What each button sends, with its blank filled in, and each seat that can be claimed."""
    for link in LexborHTMLParser(mail.html).css("a"):
        body = parse_qs(urlsplit(link.attributes["href"]).query)["body"][0].strip()
        yield " ".join(
            [body, *(end for start, end in ENDINGS.items() if re.fullmatch(start, body))]
        )


@contextmanager
def taken_back(office):
    with office.database.reading() as session:
        path = session.get_bind().engine.url.database
    counts = {address: len(mails) for address, mails in office.mailboxes.items()}
    with closing(sqlite3.connect(path)) as live, closing(sqlite3.connect(":memory:")) as saved:
        live.backup(saved)
        yield
        saved.backup(live)
    for address, mails in office.mailboxes.items():
        del mails[counts.get(address, 0) :]


def tap_all(*players):
    """Every offer of each player's last mail. Gives the verbs."""
    verbs = set()
    for player in players:
        for command in list(offered(player.last)):
            with taken_back(player.site):
                answer = player.reply(command)
                if answer.kind == "confirm":
                    answer = player.reply("CONFIRM")
                assert answer.kind != "error", f"{command} was offered, but: {answer}"
            verbs.add(command.split()[0])
    return verbs


def refresh(players):
    for player in players:
        player.reply("STATUS")
    return players


@pytest.mark.parametrize("paused_by", [None, "host", "moderator"])
def test_in_messenger(office, paused_by):
    party = office.party("messenger", 4, "mistranslation=on")
    party.mover.reply("OFFER 4 We want peace.")
    party.mover.reply("FORWARD")
    if paused_by == "host":
        party[0].reply("PAUSE")
    elif paused_by:
        office.admin(f"PAUSE {party.name}")
    assert (
        tap_all(*refresh(party))
        == {"TELL", "ASIDE"}
        | {
            None: {"ACCUSE", "FORWARD", "EDIT"},
            "host": {"RESUME"},
            "moderator": set(),
        }[paused_by]
    )


def test_in_a_pause_nobody_is_asked_whether_an_accusation_was_meant(office):
    ann, bo = office.party("messenger", 2)
    ann.reply("PAUSE")
    for typed in ("I accuse", "ACUSE"):
        assert "The game is paused. You will get a mail" in bo.reply(f"{typed} {ann.seat}")
        assert not tap_all(bo)


def test_in_plots_from_the_start_to_the_result(office):
    party = office.party(count=3, options="cards=1")
    verbs = tap_all(*party)
    proposer = party.mover
    partner = party.others(proposer)[0]
    proposer.reply(f"DEAL {partner.seat} DISSENT")
    verbs |= tap_all(proposer, partner)
    partner.reply("ACCEPT COOPERATE")
    verbs |= tap_all(partner, party.mover)
    office.advance(2.9 * DAY)
    assert party.mover.last.kind == "reminder"
    verbs |= tap_all(party.mover)
    party[0].reply("PAUSE")
    verbs |= tap_all(*party)
    office.admin(f"TERMINATE {party.name}")
    verbs |= tap_all(*party)
    assert verbs >= {"DEAL", "ACCEPT", "REDEEM", "TELL", "AWAY", "RESUME", "REMATCH"}


def test_at_a_table_whose_seats_are_all_spoken_for(office):
    ann, bo, cy, di = map(office.player, ("Ann", "Bo", "Cy", "Di"))
    ann.command(f"NEW messenger WITH {bo.address}, {cy.address}, {di.address}")
    bo.reply("JOIN AS freedonian-translator")
    assert tap_all(*refresh([ann])) == {"CLOSE", "SET", "SAY"}
    assert tap_all(*refresh([bo, cy])) == {"LEAVE", "SAY", "JOIN", "DECLINE", "RULES"}
    assert len([command for command in offered(cy.last) if "JOIN AS" in command]) == 3
    cy.reply("JOIN")
    di.reply("DECLINE")
    assert tap_all(ann) >= {"INVITE", "START", "CLOSE"}


def test_to_somebody_who_may_not_open_tables(open_office):
    office = open_office(hosts=("ann@players.test",))
    ann, bo = party = office.party()
    office.admin(f"TERMINATE {party.name}")
    assert (tap_all(ann), tap_all(bo)) == ({"REMATCH", "SAY"}, {"SAY"})
    for words in ("INTRO", "Xyzzy plugh"):
        for player in party:
            player.write(words)
        assert tap_all(ann) - tap_all(bo) == {"NEW"}
