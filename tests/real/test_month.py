"""A month on Gmail's budget, with spam, a flooding player and a day of refusals.

The small size is its first days, and the games that began in them.
"""

import math
import random
import tomllib
from bisect import bisect_right
from email.utils import formatdate

import pytest

from pbem.durations import DAY, HOUR
from pbem.resources import DATA
from tests.support.office import SIGNED
from tests.support.players import any_choice, compose
from tests.support.provider import ProviderOffice
from tests.support.sizes import size

pytestmark = pytest.mark.real

GMAIL = tomllib.loads((DATA / "providers.toml").read_text())["gmail"]["settings"]
TABLES = [*(("plots", n, "cards=3") for n in (2, 3, 3, 4, 4, 6)), *[("messenger", 2, "")] * 2]
SPAM = [
    "Cheap watches, today only! http://spam.test/{}",
    "Dear friend, can you help me move {} million dollars?",
    "Join now\nWatch video {}\nhttp://spam.test\n\nUnsubscribe",
    "Your invoice {} is attached.",
]
SPAMS_A_DAY = size(72, 1000)
STEP = HOUR
REFUSED_ON_DAY = size(1, 9)
DAYS = size(3, 30)
LAST_GAMES_BEGIN_ON_DAY = size(0, 23)
MOST_DAYS = 40
"""A six-player game takes about five days, but chance may stretch the last beyond the month."""
SLOWEST_ANSWER = 12 * HOUR
"""Well within the deadline, so that only the site can cost a player a turn."""
FLOOD = 100
"""So many lines at once, every fifth day."""


def signed(office):
    return SIGNED | {"Date": formatdate(office.now)}


class Club:
    """The same players all month, who begin a new game when the last is over."""

    def __init__(self, office, number, rng):
        self.office, self.number, self.rng = office, number, rng
        self.finished, self.party = 0, None
        self.asked_at = {}

    def step(self, may_begin):
        if self.party and self.party.over:
            self.finished, self.party = self.finished + 1, None
        if self.party is None and may_begin:
            game, count, options = TABLES[self.number]
            names = [f"T{self.number}p{each}" for each in range(count)]
            self.party = self.begin(game, names, f"{options} deadline=1d")
        for player in self.party or ():
            # A person plays only from a mail that has reached them, some hours later.
            mail = next((mail for mail in reversed(player.mails) if mail.state), None)
            is_new = mail and mail.table == self.table and mail is not getattr(player, "done", None)
            if is_new and mail.state["your_move"] and self.answers_now(player):
                player.done = mail
                player.reply(any_choice(self.rng)(mail.state), mail)
            elif player.last.kind == "invitation" and player.last is not getattr(player, "done", 0):
                player.done = player.last
                player.reply("SET JSON on\nJOIN")

    def answers_now(self, player):
        now = self.office.now
        waited = now - self.asked_at.setdefault(player.address, now)
        if answers := self.rng.random() < 0.3 or waited >= SLOWEST_ANSWER:
            del self.asked_at[player.address]
        return answers

    def begin(self, game, names, options):
        host, *guests = players = [self.office.player(name) for name in names]
        self.table = f"table{self.number}-{self.finished}"
        invited = ", ".join(guest.address for guest in guests)
        answer = host.write(
            f"SET JSON on\nNEW {game} WITH {invited} {options} name={self.table}",
            **signed(self.office),
        )
        assert not answer or answer.kind != "error", answer
        return Game(players, self.table)


class Game(list):
    def __init__(self, players, table):
        super().__init__(players)
        self.table = table

    @property
    def over(self):
        return all(any((m.kind, m.table) == ("result", self.table) for m in p.mails) for p in self)


def most_in_a_day(times):
    return max(bisect_right(times, at + DAY - 1) - first for first, at in enumerate(times))


def test_a_month_on_gmail(tmp_path):
    limits = {name: GMAIL[name] for name in ("send_per_day", "send_per_minute")}
    rng = random.Random(1)
    with ProviderOffice(f"sqlite:///{tmp_path / 'site.sqlite3'}", **limits) as office:
        clubs = [Club(office, number, rng) for number in range(len(TABLES))]
        flooder = office.player("T5p1")
        for step in range(round(MOST_DAYS * DAY / STEP)):
            day = step * STEP // DAY
            if day >= DAYS and not any(club.party for club in clubs):
                break
            office.relay.replies.clear()
            if day == REFUSED_ON_DAY:
                office.relay.replies["DATA"] = "550 5.4.5 Daily user sending limit exceeded"
            for number in range(math.ceil(SPAMS_A_DAY * STEP / DAY)):
                headers = signed(office) if number % 2 else {}
                text = rng.choice(SPAM).format(step)
                office.accept(
                    compose(f"spam{step}-{number}@players.test", text, None, "Hi", headers)
                )
            for club in clubs:
                office.advance(STEP / len(clubs))
                club.step(may_begin=day <= LAST_GAMES_BEGIN_ON_DAY)
            for number in range(FLOOD if day % 5 == 2 and step % 24 == 12 else 0):
                flooder.reply(f"SAY Flood {step} {number}")

        with office.database.reading() as session:
            ask = session.connection().exec_driver_sql
            assert ask("SELECT sum(missed) FROM members").scalar() == 0
            assert ask("SELECT DISTINCT status FROM tables").all() == [("over",)]
            unsent = "SELECT count(*) FROM outbox WHERE priority = 0 AND sent IS NULL"
            lost = f"{unsent} AND outcome != 'merged into a later mail'"
            assert ask(lost).scalar() == 0
        assert [club.table for club in clubs if club.party or not club.finished] == []
        assert most_in_a_day([at for at, _, _ in office.accepted]) <= limits["send_per_day"]
        assert most_in_a_day([at for at, to, _ in office.accepted if to.startswith("spam")]) <= 20
        alerts = office.player("Mod").mails
        assert any("5.4.5" in mail for mail in alerts) and any("send_per_day" in m for m in alerts)
