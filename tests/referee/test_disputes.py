"""Reports, messages to the moderators, and a moderator who plays."""

import re
from random import Random

import pytest

from tests.support.players import any_choice
from tests.support.snapshots import set_up_once

WITH_THE_MODERATOR = ("Mod", "Bo", "Cy")


@pytest.fixture
@set_up_once
def talks(office):
    """An insult, an edit of the answer, and then a harmless offer."""
    party = office.party("messenger", 3, "languages=none")
    author = party.mover
    author.reply("OFFER 3\nYou are a zebra with no brain at all.")
    translator = party.mover
    translator.reply("FORWARD")
    victim = party.mover
    victim.reply("OFFER 4\nWe would like a better price, my friend.")
    translator.reply("EDIT We would like a better price, my walrus.")
    author.reply("OFFER 2\nGood morning to you.")
    translator.reply("FORWARD")
    return author, translator, victim


def test_a_report_shows_all_that_the_author_wrote(office, talks):
    author, _, victim = talks
    assert "have your report" in victim.reply(
        f"REPORT {author.seat} he called me names\nearlier on"
    )
    seen = office.player("Mod").last
    assert all(
        words in seen for words in ("zebra", "Good morning", "he called me names", "earlier")
    )
    assert not any(words in seen for words in ("better price", "walrus"))
    assert not any("called me names" in mail for mail in author.mails)


@pytest.mark.parametrize("hyphen", ["-", " "])
def test_a_report_on_a_translator_shows_only_their_changes(office, talks, hyphen):
    _, translator, victim = talks
    victim.reply(f"REPORT {translator.seat.replace('-', hyphen)}")
    seen = office.player("Mod").last
    assert 'put "walrus" for "friend"' in seen
    assert not any(words in seen for words in ("zebra", "Good morning", "better price", "reason"))


def test_a_report_shows_the_talk_of_one_who_has_since_resigned(office):
    ann, bo, cy = office.party("plots", 3)
    seat = bo.seat
    bo.reply(f"TELL {ann.seat} you are a zebra")
    bo.reply(f"TELL {cy.seat} a private plan")
    bo.reply("CONFIRM", bo.reply("RESIGN"))
    ann.reply(f"REPORT {seat}")
    seen = office.player("Mod").last
    assert "zebra" in seen
    assert "private plan" not in seen


def test_the_only_moderator_hears_of_a_report_at_once_and_reads_it_after_the_game(office):
    mod, bo, cy = party = office.party("plots", 3, "cards=1", names=WITH_THE_MODERATOR)
    cy.reply(f"TELL {bo.seat} you are a zebra")
    assert "when the game ends" in bo.reply(f"REPORT {cy.seat} so rude")
    assert f"somebody reports {cy.seat}" in mod.last
    assert not any("zebra" in mail or "so rude" in mail for mail in mod.mails)
    while mover := party.mover:
        mover.reply("PASS", next(mail for mail in reversed(mover.mails) if mail.state))
    assert any("zebra" in mail and "so rude" in mail for mail in mod.mails)


def test_the_only_moderator_can_nudge_their_own_table_and_do_no_more(office):
    party = office.party("plots", 3, "pace=together", names=WITH_THE_MODERATOR)
    assert "Done at" in office.admin(f"NUDGE {party.name}")
    assert party[1].last.kind == "reminder"
    assert "another moderator must rule" in office.admin(f"PROCESS {party.name}")
    office.reopen(moderators=("mod@players.test", "two@players.test"))
    assert "another moderator must rule" in office.admin(f"NUDGE {party.name}")


@pytest.mark.parametrize(
    "typed",
    [
        "MODERATORS my mail is slow",
        "Tell the moderators: my mail is slow",
        "TELL moderator my mail is slow",
        "Message to the mods: my mail is slow",
        "Dear moderators, my mail is slow",
    ],
)
def test_a_player_writes_to_the_moderators_and_is_answered(office, typed):
    ann, bo, _ = office.party("plots", 3)
    assert "has gone to the moderators" in ann.reply(typed)
    seen = office.player("Mod").last
    assert "my mail is slow" in seen
    assert ann.address not in seen
    assert not any("my mail is slow" in mail for mail in bo.mails)
    form = seen.text.partition("ADMIN ANSWER ")[2].split()[0]
    office.admin(f"ANSWER {form} We are on it")
    assert "We are on it" in ann.last


@pytest.mark.parametrize(
    ("typed", "command"),
    [
        ("report this", "REPORT"),
        ("Can a moderator look at this?", "REPORT"),
        ("This is harassment. How do I complain?", "REPORT"),
        ("Please block her", "MUTE"),
    ],
)
def test_a_complaint_in_reply_to_abuse_does_not_go_to_the_abuser(office, typed, command):
    ann, bo, _ = office.party("plots", 3)
    bo.reply(f"TELL {ann.seat} you are a zebra")
    assert f"Option 1: {command.title()} {bo.name}" in ann.reply(typed)
    assert ann.reply("1").kind != "error"
    office.advance(7200)
    assert not any(typed in mail for mail in bo.mails)
    assert any("zebra" in m and typed in m for m in office.player("Mod").mails) == (
        command == "REPORT"
    )


def test_a_message_to_the_moderator_does_not_cross_the_border(office):
    mod, bo = party = office.party("messenger", 2, "languages=none", names=WITH_THE_MODERATOR)
    assert "when it ends" in bo.reply("MODERATORS I am selfish, accept four")
    assert not any("I am selfish" in mail for mail in mod.mails)
    assert "has to wait" in office.admin("ANSWER 2 So am I")
    mod.command(f"STATUS {party.name}")
    party.play_out(any_choice(Random(0)))
    assert any("I am selfish" in mail for mail in mod.mails)


def test_a_substitute_is_not_blamed_for_what_was_written_before(office, talks):
    author, translator, victim = talks
    zed, moderator = office.player("Zed"), office.player("Mod")
    office.admin(f"REPLACE {author.last.table} {author.seat} {zed.address}")
    victim.reply("OFFER 4\nLet us try again.")
    translator.reply("FORWARD")
    zed.reply("OFFER 3\nI am new here.")
    victim.reply(f"REPORT {author.seat}")
    _, before, after = moderator.last.text.split('By "')
    assert before.startswith(author.name) and "zebra" in before and "new here" not in before
    assert "new here" in after and "zebra" not in after
    number = re.search(r"player (\d+)", before)[1]
    assert "is banned" in office.admin(f"BAN {number}")
    assert author.write("HELP") is None and zed.write("HELP")
    assert "no longer banned" in office.admin(f"UNBAN {number}")
