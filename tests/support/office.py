"""A site without its threads: the real reader, referee and database, under a clock that we move."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import formatdate
from unittest import mock

from sqlalchemy import event

from pbem.cli.restore import restore
from pbem.daemon.receive.intake import Intake
from pbem.daemon.receive.processor import MailProcessor
from pbem.health.parts import Health
from pbem.kit import Facilities
from pbem.kit.registry import installed_games
from pbem.mail.message import Delivery
from pbem.referee.referee import Referee
from pbem.referee.site import Site
from pbem.referee.upkeep.prune import prune_in_batches
from pbem.store import outbox, translations
from pbem.store.database import Database
from pbem.store.schema import migrate
from tests.support.players import SERVER, Mail, Player, seat_party
from tests.support.snapshots import set_up_once

MONDAY = datetime(2027, 1, 4, 9, tzinfo=UTC).timestamp()
RECEIVER = "mx.games.test"
SIGNED = {
    "Authentication-Results": f"{RECEIVER}; dmarc=pass header.from=players.test",
    "Date": formatdate(MONDAY),
}


def garble(text, path):
    """Stands in for the models: each hop shifts the letters by one."""
    shift = str.maketrans("abcdefghijklmnopqrstuvwxyz", "bcdefghijklmnopqrstuvwxyza")
    return [text := text.translate(shift) for _ in path[1:]]


def restore_at(now, settings, file):
    """A restore notes its time, which must be the office's and not the machine's."""
    with mock.patch("time.time", return_value=now):
        restore(settings, file)


class Office:
    blank_settings = None
    """What it was opened with, until something happens at it. See `set_up_once`."""

    def __init__(self, url, languages=("de", "fr", "zh", "ja"), dns=None, **site):
        self.now = MONDAY
        self.translating = True
        self.database = Database(url)
        migrate(self.database)
        usual = {"games": installed_games(), "moderators": ("mod@players.test",)}
        usual |= {"rate_limits": False, "facilities": Facilities(lambda: languages)}
        self.site = Site(SERVER, clock=lambda: self.now, **usual | site)
        self.dns = dns
        self.mailboxes = defaultdict(list)
        self.reopen()

    def reopen(self, **changes):
        """As after a restart, with these settings changed."""
        self.site, self.blank_settings = replace(self.site, **changes), None
        self.referee = Referee(self.database, self.site)
        self.intake = Intake(MailProcessor(self.referee, RECEIVER, self.dns), Health())

    def allow_snapshots(self, settings):
        self.blank_settings = repr(settings), *self.site.games.values()
        event.listen(
            self.database.engine, "commit", lambda _: setattr(self, "blank_settings", None)
        )

    def player(self, name):
        return Player(self, name)

    @set_up_once
    def party(self, game="plots", count=2, options="", **names):
        return seat_party(self, game, count, options, **names)

    def admin(self, command):
        return self.player("Mod").command(f"ADMIN {command}")

    def mailbox(self, address):
        return self.mailboxes[address]

    @property
    def sent(self):
        return sum(map(len, self.mailboxes.values()))

    def wait(self, condition):
        return condition()

    def accept(self, raw, envelope_from=None):
        self.now += 0.001
        self.intake.accept(Delivery(raw, len(raw), envelope_from))

    def deliver(self, raw, envelope_from=None):
        self.accept(raw, envelope_from)
        self.run()

    def advance(self, seconds):
        self.now += seconds
        while self.referee.sweep(self.now):
            pass
        self.run()

    def prune(self):
        for _ in prune_in_batches(self.database, self.site):
            pass

    def run(self):
        while self.intake.step():
            pass
        while self.send() or (self.translating and self._translate()):
            pass

    def _translate(self):
        with self.database.reading() as session:
            jobs = translations.due(session, self.database.locks, self.now, 10)
        for job in jobs:
            self.referee.translated(job.id, job.table_id, garble(job.text, job.path))
        return jobs

    def send(self):
        with self.database.transaction() as session:
            items = outbox.due(session, self.database.locks, self.now, 100)
            for item in items:
                self.mailboxes[item.recipient].append(Mail(item.raw))
            if items:
                outbox.close(session, items, self.now, "accepted by the relay")
        return items
