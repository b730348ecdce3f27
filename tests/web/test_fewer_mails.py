"""What is mailed to somebody who is on the page."""

import pytest

from pbem.durations import HOUR, MINUTE
from pbem.referee.tables import deadlines
from tests.support.web import signed_in


class Table:
    """Two at Plots. The waiter has the page open, and the mover plays by mail."""

    def __init__(self, office, options=""):
        self.party = party = office.party("plots", 2, options)
        self.name, self.mover, [self.waiter] = party.name, party.mover, party.others(party.mover)
        self.seat, self.turn = self.waiter.seat, self.mover.last
        self.waiter.reply("SET JSON off")
        self.surfer = signed_in(self.waiter)
        self.surfer.stir(self.name)
        self._before = len(self.waiter.mails)

    @property
    def mailed(self):
        return [mail.kind for mail in self.waiter.mails[self._before :]]

    @property
    def page(self):
        return self.surfer.get(f"/t/{self.name}")

    def move(self):
        self.mover.reply(f"DEAL {self.seat} COOPERATE", self.turn)

    def talk(self, words):
        self.mover.reply(f"TELL {self.seat} {words}", self.turn)


@pytest.fixture
def table(office):
    return Table(office)


def test_a_turn_that_is_played_on_the_page_is_never_mailed(office, table):
    table.move()
    office.advance(4 * MINUTE)
    table.page.press("DECLINE").press("PASS")
    office.advance(HOUR)
    assert table.mailed == []


@pytest.mark.parametrize("stirs", [False, True])
def test_a_turn_that_is_not_played_is_mailed_after_five_minutes(office, table, stirs):
    table.move()
    for _ in range(5):
        assert table.mailed == []
        table.surfer.stir(table.name) if stirs else table.page
        office.advance(MINUTE)
    assert table.mailed == ["turn"]
    assert table.waiter.reply("DECLINE").kind != "error"


def test_a_clock_that_is_set_back_does_not_lengthen_the_wait(office, table):
    table.move()
    with office.database.transaction() as session:
        deadlines.shift_all(session, office.now, office.now - HOUR)
    office.now -= HOUR
    office.advance(5 * MINUTE)
    assert table.mailed == ["turn"]


def test_each_new_decision_gets_its_own_five_minutes(office, table):
    table.move()
    office.advance(4 * MINUTE)
    table.page.press("DECLINE")
    office.advance(4 * MINUTE)
    assert table.mailed == []
    office.advance(MINUTE)
    assert table.mailed == ["turn"]


def test_a_page_that_is_only_left_open_delays_nothing(office, table):
    office.advance(5 * MINUTE)
    assert table.page.status == 200
    table.move()
    assert table.mailed == ["turn"]


def test_talk_is_mailed_unless_it_was_seen(office, table):
    table.talk("read on the page")
    table.surfer.stir(table.name)
    version = table.page.headers["etag"]
    office.advance(4 * MINUTE)
    table.talk("missed on the page")
    table.surfer.post(f"/t/{table.name}/seen", {"version": version})
    office.advance(4 * MINUTE)
    assert table.mailed == []
    office.advance(MINUTE)
    assert len(table.mailed) == 1 and "missed on the page" in table.waiter.last


def test_an_answer_to_mail_does_not_wait_and_takes_the_turn_mails_place(office, table):
    table.move()
    assert table.waiter.reply("STATUS").kind == "turn"
    office.advance(HOUR)
    assert table.mailed == ["turn"]


def test_a_reminder_does_not_wait(office):
    office.reopen(min_deadline=MINUTE)
    table = Table(office, "deadline=4m")
    table.move()
    for _ in range(7):
        office.advance(MINUTE / 2)
    assert table.mailed == ["reminder"]


def test_the_result_does_not_wait(office, table):
    office.admin(f"TERMINATE {table.name}")
    assert table.mailed == ["result"]


def test_a_table_that_is_opened_and_closed_on_the_page_brings_its_host_no_mail(office):
    ann = office.player("Ann")
    front = signed_in(ann).get("/")
    new = next(command for command in front.commands if command.startswith("NEW plots ["))
    lobby = front.press(new, blanks={"guests": "bo@players.test"})
    assert [mail.kind for mail in office.player("Bo").mails] == ["invitation"]
    lobby.press("CLOSE")
    office.advance(HOUR)
    assert ann.mails == []
