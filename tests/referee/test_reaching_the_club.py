"""Announcements, and plain replies between players and moderators."""

from pbem.durations import DAY
from tests.referee.test_table_talk import finished, heard
from tests.support.office import SIGNED


def test_the_club_is_everyone_who_had_a_seat_in_ninety_days(office):
    long_ago = finished(office, count=2, names=("Ed", "Flo"))
    office.advance(91 * DAY)
    lately, playing = finished(office, count=2), office.party("plots", 2, names=("Cy", "Mod"))
    across, _ = office.party("messenger", 2, names=("Di", "Mod"))
    office.admin("ANNOUNCE club Pizza on Friday")
    assert all(len(heard(player, "Pizza")) == 1 for player in (*lately, playing[0]))
    assert not any(heard(player, "Pizza") for player in (*long_ago, across))


def test_no_new_table_is_called_club(office):
    assert office.player("Ann").write("NEW plots name=club bots=1", **SIGNED).kind == "error"


def test_a_report_is_answered_with_reply_and_so_is_the_answer(office):
    (ann, bo), mod = office.party("plots", 2), office.player("Mod")
    ann.reply("REPORT Bo he is rude")
    before = len(bo.mails)
    assert mod.reply("Thanks. I take abuse seriously, and have warned him.") is None
    assert "have warned him" in ann.last and mod.address not in ann.last
    assert ann.reply("That was quick. Please report back.") is None
    assert "Please report back" in mod.last and ann.address not in mod.last
    assert len(bo.mails) == before


def test_a_moderators_command_or_signature_is_not_passed_on(office):
    (ann, bo), mod = office.party("plots", 2), office.player("Mod")
    ann.reply("REPORT Bo")
    report, before = mod.last, len(ann.mails)
    assert mod.reply(f"admin ban {bo.address}", report).kind in ("error", "confirm")
    assert mod.reply("admin ban 2", report).kind in ("error", "confirm")
    assert mod.reply("I will look.\nCall me on +44 20 7946 0000", report).is_question
    assert mod.reply("ADMIN ANSWER 2 hello", report).kind == "confirm"
    assert len(ann.mails) == before


def test_anyone_with_a_proved_address_may_write_to_the_moderators(office):
    zed, mod = office.player("Zed"), office.player("Mod")
    assert zed.write("MODERATORS May I join?").kind == "confirm" and not mod.mails
    zed.reply("CONFIRM")
    mod.reply("Of course you may.")
    assert "Of course you may." in zed.last


def test_strangers_together_cannot_flood_the_moderators(open_office):
    office = open_office(rate_limits=True)
    for number in range(11):
        office.player(f"S{number}").write("MODERATORS Cheap watches", **SIGNED)
    assert len(office.player("Mod").mails) == 10
