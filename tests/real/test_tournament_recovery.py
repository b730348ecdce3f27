"""A tournament through the real daemon, which is killed and restored as its heats end."""

import signal
import time
from random import Random

import pytest

from tests.support.club import Club
from tests.support.live import LiveSite
from tests.support.players import compose
from tests.support.sizes import size

pytestmark = pytest.mark.real

WAITING = (
    "SELECT id FROM inbox WHERE stage != 'done' UNION SELECT id FROM outbox WHERE stage != 'done'"
)
TABLES = ["cup-1", "cup-2", "cup-3", "cup-4", "cup-final"]


class SettlingSite(LiveSite):
    def deliver(self, raw):
        super().deliver(raw)
        self.settle()

    def settle(self):
        self.wait(lambda: not self.rows(WAITING))

    def tables(self):
        return [name for (name,) in self.rows("SELECT name FROM tables ORDER BY id")]


def last_moves(club):
    """Plays the heats up to one last pass at each table, and gives those as mails."""
    mails = []
    for name, seats in club.seating.items():
        *others, last = seats.values()
        for player in others:
            player.reply("PASS", player.tables[name])
        mails.append(compose(last.address, "PASS", last.tables[name]))
    return mails


def check_the_end(site, club):
    assert "The champion of cup is" in club.play_out(Random(0))
    assert site.tables() == TABLES


@pytest.mark.parametrize("delay", size([0.05], [0, 0.05, 0.2]))
def test_a_kill_as_the_last_heat_ends(tmp_path, delay):
    with SettlingSite(tmp_path) as site:
        club = Club(site, 8).join()
        *earlier, last = last_moves(club)
        for raw in earlier:
            site.deliver(raw)
        LiveSite.deliver(site, last)
        time.sleep(delay)
        site.stop(signal.SIGKILL)
        site.start()
        site.deliver(last)  # its sender's server cannot know that it arrived
        check_the_end(site, club)
        for player in club.players:
            assert len({mail.id for mail in player.bulletins()}) == 3


@pytest.mark.parametrize("final_is_open", size([False], [False, True]))
def test_a_backup_and_restore_between_the_heats_and_the_final(tmp_path, final_is_open):
    with SettlingSite(tmp_path) as site:
        club = Club(site, 8).join()
        *earlier, last = last_moves(club)
        for raw in earlier + [last] * final_is_open:
            site.deliver(raw)
        assert site.pbem("backup", "backup.zip").returncode == 0
        site.deliver(last)
        site.stop(signal.SIGKILL)
        site.settings["data_dir"] = tmp_path / "restored"
        assert site.pbem("restore", "backup.zip").returncode == 0
        site.start()
        site.deliver(last)
        check_the_end(site, club)


def test_heats_that_end_at_once_in_two_processes_open_one_final(tmp_path, postgres):
    with (
        SettlingSite(tmp_path, database_url=postgres.new_database()) as site,
        site.twin("b") as twin,
    ):
        club = Club(site, 8).join()
        for number, raw in enumerate(last_moves(club)):
            LiveSite.deliver((site, twin)[number % 2], raw)
        site.settle()
        check_the_end(site, club)
