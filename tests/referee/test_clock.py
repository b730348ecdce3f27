from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from pbem.durations import DAY, HOUR, read_duration
from pbem.referee.dates import add_clock_time, format_time
from pbem.referee.tables import deadlines

NO_GRACE = "deadline=1d grace=0s"


def missed(player):
    return sum("You missed your deadline" in mail for mail in player.mails)


def falls_in(office, player, seconds):
    before = missed(player)
    office.advance(seconds - 1)
    assert missed(player) == before
    office.advance(2)
    assert missed(player) == before + 1


@pytest.fixture
def party(office):
    return office.party("plots", 3, NO_GRACE)


def test_one_reminder_then_grace_then_the_default(office):
    mover = office.party("plots", 3).mover
    assert "Reply by Thu 7 Jan 2027, 09:00 UTC" in mover.last
    for _ in range(12):
        office.advance(6 * HOUR)
    assert [mail.kind for mail in mover.mails[-2:]] == ["turn", "reminder"]
    falls_in(office, mover, 12 * HOUR)
    assert "PASS was played" in mover.last


def test_talk_questions_and_refused_moves_do_not_reset_the_clock(office, party):
    mover = party.mover
    office.advance(DAY / 2)
    for command in ("SAY hmm", "STATUS", "REDEEM 9", "CHECK PASS"):
        mover.reply(command)
    falls_in(office, mover, DAY / 2)


def test_no_deadline_waits_for_ever(office):
    party = office.party(options="deadline=off")
    sent = office.sent
    office.advance(400 * DAY)
    assert office.sent == sent and "Reply by" not in party.mover.last


def test_a_deadline_is_shown_in_the_players_zone(party):
    assert "Tue 5 Jan 2027, 18:00 JST" in party.mover.reply("Set timezone tokyo.")
    assert "Option 1: Show times as in Europe/Oslo" in party.mover.reply("SET TIMEZONE Europe/Olso")
    assert "such as Europe/Oslo" in party.mover.reply("SET TIMEZONE ../../etc/passwd")


def test_time_is_right_across_a_change_of_daylight_saving():
    friday = datetime(2027, 3, 26, 18, tzinfo=ZoneInfo("Europe/Oslo")).timestamp()
    assert (
        format_time(add_clock_time(friday, 3 * DAY, None), "Europe/Oslo")
        == "Mon 29 Mar 2027, 19:00 CEST"
    )
    weekdays = add_clock_time(friday, DAY, "Europe/Oslo")
    assert format_time(weekdays, "Europe/Oslo") == "Mon 29 Mar 2027, 18:00 CEST"


def test_weekends_off(office):
    office.advance(4 * DAY)
    falls_in(office, office.party(options=f"{NO_GRACE} weekends=off").mover, 3 * DAY)


def test_away_holds_a_deadline_and_back_lets_it_run(office, party):
    mover = party.mover
    mover.reply("AWAY 5d")
    office.advance(2 * DAY)
    mover.reply("BACK")
    falls_in(office, mover, DAY)


def test_absences_are_capped(office, party):
    mover = party.mover
    for _ in range(2):
        mover.reply("AWAY 20d")
        office.advance(10 * DAY)
    mover.reply("AWAY UNTIL 2027-02-10")
    falls_in(office, mover, deadlines.MAX_ABSENCE + DAY - 20 * DAY)


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("AWAY soon", "For example: AWAY 2d"),
        ("AWAY 90d", "within the next 21 days"),
        ("AWAY UNTIL 03/04", "4 March or 3 April"),
        ("AWAY UNTIL 03/04/2027", "4 March or 3 April"),
        ("AWAY UNTIL whenever", "Write it as 2027-01-14"),
        ("AWAY UNTIL 2026-01-10", "within the next"),
        ("Away until 10th January.", "until Sun 10 Jan 2027"),
        ("away until Jan 10", "until Sun 10 Jan 2027"),
        ("AWAY UNTIL 15/01", "until Fri 15 Jan 2027"),
    ],
)
def test_dates(party, typed, answer):
    assert answer in party[0].reply(typed)


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [("90s", 90), ("1h30m", 5400), ("2 Days", 2 * DAY), ("3", None), ("0d", None), ("5ms", None)],
)
def test_durations(typed, seconds):
    assert read_duration(typed) == seconds


def test_the_host_pauses_and_resumes(office, party):
    host, mover = party[0], party.mover
    turn = mover.last
    assert party[1].reply("PAUSE").kind == "error"
    office.advance(DAY / 2)
    host.reply("PAUSE")
    assert all(p.state["status"] == "paused" and not p.state["your_move"] for p in party)
    assert "paused" in mover.reply("PASS", turn) and mover.last.kind == "error"
    office.advance(5 * DAY)
    host.reply("RESUME")
    assert mover.last.kind == "turn" and all("resumed" in player.last for player in party)
    falls_in(office, mover, DAY / 2)


def test_the_hosts_delays_are_capped(office, party):
    host, mover = party[0], party.mover
    host.reply("EXTEND 10d")
    assert all("extended the deadline by 10 days" in player.last for player in party)
    assert "4 days left" in host.reply("EXTEND 5d")
    host.reply("PAUSE")
    office.advance(4 * DAY)
    assert "The pause has run out" in host.last
    assert host.reply("PAUSE").kind == "error"
    falls_in(office, mover, 11 * DAY)


def test_a_bot_stands_in_after_two_misses_until_the_player_writes(office):
    party = office.party("plots", 2, NO_GRACE)
    quiet = party.mover
    (keen,) = party.others(quiet)
    old = quiet.last
    office.advance(DAY + 1)
    keen.reply(f"DEAL {quiet.seat} COOPERATE")
    office.advance(DAY + 1)
    assert "A bot stands in" in quiet.last and keen.state["your_move"]
    assert "gives the seat back" in quiet.reply("PASS", old)
    while not quiet.state["your_move"]:
        keen.reply(keen.state["choices"][0])
    assert quiet.last.kind == "turn"


def test_a_negotiator_gets_a_last_warning(office):
    party = office.party("messenger", 2, NO_GRACE)
    mover = party.mover
    office.advance(DAY + 1)
    assert mover.last.kind == "reminder" and "last warning" in mover.last
    falls_in(office, mover, DAY)
    assert party.over


def test_a_silent_translator_forwards(office):
    party = office.party("messenger", 3, NO_GRACE)
    party.mover.reply("OFFER 3 Good wood.")
    translator = party.mover
    falls_in(office, translator, DAY)
    assert party.mover.state["view"]["offer"]["price"] == 3
    assert not any("deadline" in player.reply("HISTORY") for player in party.others(translator))


@pytest.mark.parametrize("how", ["RESIGN", "UNSUBSCRIBE", "FORGET ME", "ban"])
def test_leaving_gives_the_seat_to_a_bot_for_good(office, how):
    party = office.party("plots", 2, "cards=2")
    leaver = party.mover
    turn = leaver.last
    office.admin(f"BAN {leaver.address}") if how == "ban" else leaver.command(how)
    party.remove(leaver)
    assert "A bot takes over" in party[0].last
    answer = leaver.reply("SAY I am back", turn)
    assert answer is None if how == "ban" else answer.kind in ("error", "confirm")
    party.play_out(lambda state: state["choices"][-1])
    assert not any("I am back" in mail for mail in party[0].mails)


def test_missed_deadlines_are_on_record(office):
    party = office.party("plots", 3, NO_GRACE)
    quiet = party.mover
    office.advance(DAY + 1)
    party.play_out(lambda state: "PASS")
    rows = [line.split() for line in quiet.reply("STANDINGS plots").text.splitlines()]
    assert {row[1]: row[-1] for row in rows if row and row[0].startswith("#")} == {
        player.name: str(int(player is quiet)) for player in party
    }


def test_a_pause_gives_back_only_the_time_that_would_have_counted(office):
    party = office.party("plots", 3, "deadline=5d grace=0s weekends=off")
    office.advance(5 * DAY)
    party[0].reply("PAUSE")
    office.advance(DAY)
    party[0].reply("RESUME")
    falls_in(office, party.mover, DAY)


def test_a_decision_that_opens_in_a_pause_gets_one_period(office, party):
    mover = party.mover
    mover.reply("PASS")
    office.admin(f"PAUSE {party.name}")
    office.advance(20 * DAY)
    office.admin(f"UNDO {party.name}\nADMIN RESUME {party.name}")
    falls_in(office, mover, DAY)


def test_a_last_warning_gives_a_whole_period_after_an_absence(office):
    party = office.party("messenger", 2, NO_GRACE)
    mover = party.mover
    mover.reply("AWAY 10d")
    office.admin(f"PROCESS {party.name}")
    mover.reply("BACK")
    falls_in(office, mover, DAY)


def test_undo_takes_back_a_miss(office, party):
    mover = party.mover
    for _ in range(3):
        office.advance(DAY + 1)
        office.admin(f"UNDO {party.name}")
    assert party.mover is mover and not any("stands in" in mail for mail in mover.mails)


def test_a_host_who_leaves_takes_their_pause_and_powers_along(party):
    host = party.pop(0)
    host.reply("PAUSE")
    host.reply("RESIGN")
    host.reply("CONFIRM")
    assert party[0].state["status"] == "playing"
    host.command(f"WATCH {party.name}")
    assert "Only the table's host" in host.reply("PAUSE")
