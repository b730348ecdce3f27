import time
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from apscheduler.schedulers import base

from pbem.daemon import schedule, timekeeper
from pbem.daemon.timekeeper import Timekeeper
from pbem.health.parts import INBOX, Health
from pbem.mail.message import Delivery
from pbem.store.models import OutboxItem
from pbem.store.site_values import clear_site_value, write_site_value
from tests.support.clock import INSTANT_TICKS
from tests.support.players import compose
from tests.support.servers import wait_until

DAY = 86400


class Game:
    """A table whose first deadline falls in 20 seconds."""

    def __init__(self, office):
        self.office = office
        party = office.party("plots", 2, "deadline=20s grace=0s")
        self.host, self.mover = party[0], party.mover
        self.health = Health()
        self.restart()

    def restart(self, inbox=None):
        self.keeper = Timekeeper(self.office.referee, self.health, inbox)

    def tick(self, times, seconds=2):
        for _ in range(times):
            self.office.now += seconds
            self.keeper.tick()
            self.office.send()

    @property
    def missed(self):
        with self.office.database.reading() as session:
            return session.connection().exec_driver_sql("SELECT sum(missed) FROM members").scalar()

    def assert_has_left(self, ticks):
        self.tick(ticks - 2)
        assert not self.missed
        self.tick(4)
        assert self.missed == 1

    def send_move(self, typed="PASS", arrived=None):
        raw = compose(self.mover.address, typed, self.mover.last)
        self.office.intake.accept(Delivery(raw, len(raw), arrived=arrived))


@pytest.fixture
def game(open_office, monkeypatch):
    monkeypatch.setattr(timekeeper, "time", INSTANT_TICKS)
    game = Game(open_office(min_deadline=1))
    game.tick(5)
    return game


def test_the_time_that_the_server_was_off_is_given_back(game):
    game.office.now += 5 * DAY
    game.restart()
    game.assert_has_left(5)


@pytest.mark.parametrize("jump", [400 * DAY, -400 * DAY])
def test_a_jump_of_the_clock_neither_takes_nor_gives_time(game, jump):
    game.tick(1, jump)
    game.assert_has_left(5)


@pytest.mark.parametrize("delay", ["a jump ahead", "a jump back", "a pause"])
def test_a_move_that_is_taken_back_has_the_time_that_it_had(game, delay):
    receipt = game.mover.reply("PASS")
    if delay == "a pause":
        game.host.reply("PAUSE")
        game.tick(20)
        game.host.reply("RESUME")
    else:
        game.tick(1, DAY if delay == "a jump ahead" else -DAY)
    assert game.mover.reply("UNDO", receipt).played
    game.assert_has_left(5)


def test_a_clock_set_back_during_an_absence_costs_no_turn(game):
    game.mover.reply("AWAY 5d")
    game.tick(1, -2 * DAY)
    game.mover.reply("BACK")
    game.assert_has_left(5)


def test_an_outage_during_a_pause_costs_neither_the_host_nor_the_player(game):
    game.host.reply("PAUSE")
    game.tick(1, 20 * DAY)
    game.tick(1)
    game.host.reply("RESUME")
    game.assert_has_left(5)
    with game.office.database.reading() as session:
        assert session.connection().exec_driver_sql("SELECT host_delay FROM tables").scalar() < 5


def test_an_outage_of_the_relay_is_given_back_once(game):
    game.send_move("gibberish")
    game.office.intake.step()
    game.office.now += DAY
    game.office.send()
    game.tick(1, 0)
    game.assert_has_left(5)


def test_clocks_stop_while_mail_cannot_come_in(game):
    game.health.report(INBOX, "out of order")
    game.tick(30)
    game.health.report(INBOX, None)
    game.assert_has_left(6)


def test_clocks_stop_while_any_process_finds_the_relay_down(game):
    with game.office.database.transaction() as session:
        write_site_value(session, "relay down", True)
        unsent = {"lane": "", "recipient": "", "kind": "", "priority": 0, "created": 0}
        session.add(OutboxItem(**unsent, not_before=game.office.now + DAY))
    game.tick(30)
    with game.office.database.transaction() as session:
        clear_site_value(session, "relay down")
    game.assert_has_left(6)


def test_a_mail_that_came_in_time_is_handled_before_the_deadline_falls(game):
    game.send_move()
    game.tick(10)
    game.office.run()
    game.tick(1)
    assert not game.missed and game.mover.last.kind != "error"


def test_no_deadline_falls_until_the_inbox_has_been_read_past_it(game):
    polls = []
    inbox = SimpleNamespace(drained_at=game.office.now, poll=lambda: polls.append(1))
    game.restart(inbox)
    game.tick(10)
    assert polls and not game.missed
    inbox.drained_at = game.office.now
    game.tick(1)
    assert game.missed == 1


def test_jobs_go_on_after_the_clock_is_set_back(monkeypatch):
    class SetBack(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) - timedelta(days=1)

    monkeypatch.setattr(schedule, "_CLOCK_CHECK_INTERVAL", 0.05)
    runs, jobs = [], schedule.Schedule(Health())
    jobs.every(0.01, "job", lambda: runs.append(1))
    with jobs:
        wait_until(lambda: runs)
        monkeypatch.setattr(base, "datetime", SetBack)
        monkeypatch.setattr(schedule, "datetime", SetBack)
        earlier = SimpleNamespace(time=lambda: time.time() - DAY, monotonic=time.monotonic)
        monkeypatch.setattr(schedule, "time", earlier)
        before = len(runs)
        wait_until(lambda: len(runs) > before + 5)


def test_the_mailbox_is_not_polled_while_it_is_a_stored_mail_that_holds_the_deadline_up(game):
    polls = []
    game.send_move()
    game.restart(SimpleNamespace(drained_at=game.office.now + 1, poll=lambda: polls.append(1)))
    game.tick(10)
    assert not polls and not game.missed
