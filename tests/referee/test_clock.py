from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from pbem.durations import DAY, HOUR, read_duration
from pbem.referee.dates import add_clock_time, format_time
from pbem.referee.tables import deadlines
from tests.support import provider
from tests.support.direct import Seat, seats, seats_of, without_mail

NO_GRACE = "deadline=1d grace=0s"


def falls_in(office, seat, seconds):
    before = seat.member.missed
    with without_mail():
        office.advance(seconds - 1)
        assert seat.member.missed == before
        office.advance(2)
    assert seat.member.missed == before + 1


@pytest.fixture
def party(office):
    return office.party("plots", 3, NO_GRACE)


@pytest.fixture
def table(office):
    return seats(office, "plots", 3, NO_GRACE)


def test_one_reminder_then_grace_then_the_default(office):
    mover = office.party("plots", 3).mover
    assert "Thu 7 Jan 2027, 09:00 UTC" in mover.last
    for _ in range(12):
        office.advance(6 * HOUR)
    office.advance(12 * HOUR - 1)
    assert [mail.kind for mail in mover.mails[-2:]] == ["turn", "reminder"]
    office.advance(2)
    assert "You missed your deadline, and so had to pass" in mover.last


def test_talk_questions_and_refused_moves_do_not_reset_the_clock(office, table):
    mover = table.mover
    office.advance(DAY / 2)
    for command in ("SAY hmm", "STATUS", "CHECK PASS"):
        mover.do(command)
    assert mover.is_refused("REDEEM 9")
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
    falls_in(office, seats(office, options=f"{NO_GRACE} weekends=off").mover, 3 * DAY)


def test_away_holds_a_deadline_and_back_lets_it_run(office, table):
    mover = table.mover
    mover.do("AWAY 5d")
    office.advance(2 * DAY)
    mover.do("BACK")
    falls_in(office, mover, DAY)


def test_absences_are_capped(office, table):
    mover = table.mover
    for _ in range(2):
        mover.do("AWAY 20d")
        office.advance(10 * DAY)
    mover.do("AWAY UNTIL 2027-02-10")
    falls_in(office, mover, deadlines.MAX_ABSENCE + DAY - 20 * DAY)


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("AWAY soon", "For example: AWAY 2d"),
        ("AWAY 90d", "within the next 21 days"),
        ("AWAY UNTIL 01/10", "10 January or 1 October"),
        ("AWAY UNTIL 01/10/2027", "10 January or 1 October"),
        ("AWAY UNTIL 03/04", "within the next 21 days"),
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


def test_the_host_pauses_and_resumes(office, table):
    host, mover = table[0], table.mover
    turn = mover.context
    assert table[1].is_refused("PAUSE")
    office.advance(DAY / 2)
    host.do("PAUSE")
    assert all(p.state["status"] == "paused" and not p.state["your_move"] for p in table)
    assert mover.is_refused("PASS", answering=turn)
    office.advance(5 * DAY)
    host.do("RESUME")
    assert mover.state["your_move"]
    falls_in(office, mover, DAY / 2)


def test_the_hosts_delays_are_capped(office, table):
    host, mover = table[0], table.mover
    host.do("EXTEND 10d")
    assert host.is_refused("EXTEND 5d")
    host.do("PAUSE")
    office.advance(4 * DAY)
    assert host.state["status"] == "playing" and host.is_refused("PAUSE")
    falls_in(office, mover, 11 * DAY)


def test_all_are_told_of_the_hosts_delays(office, party):
    host = party[0]
    host.reply("EXTEND 10d")
    assert all("extended the deadline by 10 days" in player.last for player in party)
    assert "4 days left" in host.reply("EXTEND 5d")
    host.reply("PAUSE")
    assert all(player.state["status"] == "paused" for player in party)
    host.reply("RESUME")
    assert party.mover.last.kind == "turn" and all("resumed" in player.last for player in party)
    host.reply("PAUSE")
    office.advance(4 * DAY)
    assert "The pause has run out" in host.last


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
    falls_in(office, seat := Seat(mover, party.name), DAY)
    assert seat.state["status"] == "over"


def test_a_silent_translator_forwards(office):
    party = office.party("messenger", 3, NO_GRACE)
    party.mover.reply("OFFER 3 Good wood.")
    translator = party.mover
    office.advance(DAY - 1)
    assert party.mover is translator
    office.advance(2)
    assert party.mover.state["view"]["offer"]["price"] == 3
    assert not any("deadline" in player.reply("HISTORY") for player in party.others(translator))


@pytest.mark.parametrize("how", ["RESIGN", "UNSUBSCRIBE", "FORGET ME", "ban"])
def test_leaving_gives_the_seat_to_a_bot_for_good(office, how):
    party = office.party("plots", 2, "cards=2")
    leaver = party.mover
    turn = leaver.last
    office.admin(f"BAN {leaver.address}") if how == "ban" else leaver.command(how)
    party.remove(leaver)
    assert "a bot took over" in party[0].last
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
    table = seats(office, "plots", 3, "deadline=5d grace=0s weekends=off")
    office.advance(5 * DAY)
    table[0].do("PAUSE")
    office.advance(DAY)
    table[0].do("RESUME")
    falls_in(office, table.mover, DAY)


def test_a_decision_that_opens_in_a_pause_gets_one_period(office, table):
    mover = table.mover
    mover.do("PASS")
    office.admin(f"PAUSE {table.name}")
    office.advance(20 * DAY)
    office.admin(f"UNDO {table.name}\nADMIN RESUME {table.name}")
    falls_in(office, mover, DAY)


def test_a_last_warning_gives_a_whole_period_after_an_absence(office):
    table = seats(office, "messenger", 2, NO_GRACE)
    mover = table.mover
    mover.do("AWAY 10d")
    office.admin(f"PROCESS {table.name}")
    mover.do("BACK")
    falls_in(office, mover, DAY)


def test_undo_takes_back_a_miss(office, table):
    mover = table.mover
    for _ in range(3):
        office.advance(DAY + 1)
        assert mover.moves == ["missed"] and not mover.member.stand_in
        office.admin(f"UNDO {table.name}")
    assert table.mover is mover


def test_a_host_who_leaves_takes_their_pause_and_powers_along(party):
    host = party.pop(0)
    host.reply("PAUSE")
    host.reply("RESIGN")
    host.reply("CONFIRM")
    assert party[0].state["status"] == "playing"
    host.command(f"WATCH {party.name}")
    assert "Only the table's host" in host.reply("PAUSE")


def test_an_outage_during_a_bounce_is_given_back_once(office):
    party = seats_of(players := office.party())
    mover, due = players.mover, party.mover.member.due
    office.deliver(provider.bounce(mover.last, mover.address, "552 5.2.2 Mailbox full"))
    office.now += 4 * DAY
    with office.database.transaction() as session:
        deadlines.shift_all(session, office.now - 4 * DAY, office.now)
    office.advance(0)
    office.advance(2.5 * DAY)
    assert party.mover.member.due == pytest.approx(due + 4 * DAY, abs=60)


def lose_for_a_full_mailbox(office, player):
    office.deliver(provider.bounce(player.last, player.address, "552 5.2.2 Mailbox full"))


def lose_for_no_mailbox(office, player):
    for _ in ("the mail", "the probe"):
        office.deliver(provider.bounce(player.last, player.address, "550 5.1.1 No such user"))


@pytest.mark.parametrize("lose", [lose_for_a_full_mailbox, lose_for_no_mailbox])
@pytest.mark.parametrize("is_a_reply", [True, False])
def test_a_lost_turn_mail_is_sent_again_though_an_answer_came_first(office, lose, is_a_reply):
    players = office.party(options=NO_GRACE)
    mover, turn, seat = players.mover, players.mover.last, seats_of(players).mover
    mover.reply("STATUS")
    lose(office, mover)
    answer = mover.reply("SET NAME Zed", turn) if is_a_reply else mover.command("GAMES")
    office.advance(60)
    assert mover.last is not answer and mover.last.kind == "turn"
    assert "A mail of ours to you came back" in mover.last
    due = seat.member.due
    office.advance(0.8 * DAY)
    assert seat.member.due == pytest.approx(due, abs=120)
