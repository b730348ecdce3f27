"""SIGKILL at random moments of play, for each way in, on each database: 200 times at full size."""

import json
import random
import signal
import smtplib
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from tests.support.forking import Forker
from tests.support.live import LiveSite
from tests.support.players import SERVER, any_choice
from tests.support.servers import Dovecot, wait_until
from tests.support.sizes import size

pytestmark = pytest.mark.real

MOST_KILLS = 50
FEWEST_KILLS = size(6, MOST_KILLS)
TABLES = size(2, 4)
HIT_BY_A_KILL = "SELECT id FROM inbox WHERE attempts > 1"


class CrashingSite(LiveSite):
    """Its players' mail servers try again until they hear 250, and their programs hide repeats."""

    dovecot = None
    given_up = False

    def deliver(self, raw):
        if self.dovecot:
            self.dovecot.deliver(SERVER, raw)
        else:
            self.wait(lambda: self._accepts(raw))

    def _accepts(self, raw):
        try:
            super().deliver(raw)
        except (OSError, smtplib.SMTPException):
            return False
        return True

    def mailbox(self, address):
        return list({mail.id: mail for mail in super().mailbox(address)}.values())

    def wait(self, condition, seconds=180):
        assert_going = lambda: pytest.fail("given up") if self.given_up else condition()  # noqa: E731
        return wait_until(assert_going, seconds)


def play(site, number, enough):
    """Games with talk in them, since nothing but the queue keeps talk from acting twice."""
    rng = random.Random(number)
    games = []
    while not enough.is_set():
        names = [f"{name}{number}x{len(games)}" for name in ("Ann", "Bo")]
        party = site.party("plots", 2, "cards=3", names=names)
        moves, words = [], []

        def choose(state, party=party, moves=moves, words=words):
            if rng.random() < 0.4:
                words.append(f"word{len(words)}end")
                assert party.at(state["seat"]).reply(f"SAY {words[-1]}").kind != "error"
            moves.append(any_choice(rng)(state))
            return moves[-1]

        party.play_out(choose)
        games.append((party, moves, words))
    return games


def kill_repeatedly(site, forker, players):
    rng = random.Random(7)
    for kills in range(MOST_KILLS):
        if kills >= FEWEST_KILLS and site.rows(HIT_BY_A_KILL):
            break
        sent = len(site.relay.mails) + rng.randint(1, 8)
        forker.fork()
        if rng.random() < 0.2:
            time.sleep(rng.uniform(0, 0.5))  # perhaps while it starts
        else:
            site.wait(lambda n=sent: len(site.relay.mails) >= n or any(p.done() for p in players))
            time.sleep(rng.uniform(0, 0.05))
        assert forker.kill() == -signal.SIGKILL, site.log
        for player in players:
            assert not player.done(), player.result()


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
@pytest.mark.parametrize("way_in", ["listener", "imap"])
def test_every_mail_acts_once_whenever_the_daemon_is_killed(request, tmp_path, way_in, database):
    with ExitStack() as stack:
        site = CrashingSite(tmp_path)
        if database == "postgres":
            site.settings["database_url"] = request.getfixturevalue("postgres").new_database()
        if way_in == "imap":
            site.dovecot = stack.enter_context(Dovecot())
            imap = {"imap_url": site.dovecot.url(SERVER), "imap_password": site.dovecot.password}
            site.settings |= imap | {"listen": None}
        stack.enter_context(site).stop()
        forker = stack.enter_context(closing(Forker(site)))
        pool, enough = stack.enter_context(ThreadPoolExecutor(TABLES)), threading.Event()
        stack.callback(setattr, site, "given_up", True)
        players = [pool.submit(play, site, number, enough) for number in range(TABLES)]

        kill_repeatedly(site, forker, players)
        enough.set()
        site.start()
        games = [game for player in players for game in player.result()]
        site.wait(lambda: site.rows("SELECT DISTINCT stage FROM inbox") == [("done",)], 30)
        site.wait(lambda: site.rows("SELECT DISTINCT stage FROM outbox") == [("done",)], 30)

    copies = defaultdict(set)
    for party, moves, words in games:
        check_game(site, party, moves, words)
        for player in party:
            for mail in LiveSite.mailbox(site, player.address):
                copies[mail.id].add(mail.raw)
    assert all(len(versions) == 1 for versions in copies.values())
    assert site.rows("SELECT count(*) FROM outbox") == [(len(copies),)]
    assert site.rows(HIT_BY_A_KILL), "no kill hit a mail"
    print(f"{len(games)} games, {len(copies)} mails, {len(site.relay.mails) - len(copies)} repeats")


def check_game(site, party, moves, words):
    table = f"(SELECT id FROM tables WHERE name = '{party.name}')"
    rows = site.rows(
        f"SELECT CAST(entry AS TEXT) FROM log WHERE table_id = {table} ORDER BY number"
    )
    logged = [json.loads(entry) for (entry,) in rows]
    assert len(logged) == len(moves)
    assert all(move in entry.values() for move, entry in zip(moves, logged, strict=True))
    talk = site.rows(
        f"SELECT CAST(quotes AS TEXT) FROM events WHERE table_id = {table} "
        "AND speaker_id IS NOT NULL ORDER BY number"
    )
    assert [json.loads(quotes)[0][1] for (quotes,) in talk] == words
    for player in party:
        answered = [mail.answers for mail in player.mails if mail.answers]
        assert len(answered) == len(set(answered))
        assert all(any(word in mail for mail in player.mails) for word in words)
