"""Carries steps out on a real site, and notes what crosses the wire."""

import heapq
import itertools
import logging
from collections import defaultdict
from contextlib import ExitStack, redirect_stdout
from email.utils import formatdate
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlmodel import select

from pbem.config import Settings
from pbem.daemon.timekeeper import HEARTBEAT, Timekeeper
from pbem.durations import DAY, HOUR, MINUTE
from pbem.health.parts import Health
from pbem.mail.message import Delivery
from pbem.mail.transport.relay import NoSuchMailbox, Refused
from pbem.referee.tables import lobby
from pbem.store import outbox
from pbem.store.database import Database, sqlite_file
from pbem.store.models import OutboxItem
from pbem.store.site_values import write_site_value
from pbem.wiring.backup import write_backup
from tests.simulation.forms import Form
from tests.simulation.relay import DirectSender
from tests.simulation.steps import (
    Backup,
    Restart,
    Restore,
    SetClock,
    SetTranslator,
    Trouble,
    Wait,
    Write,
)
from tests.simulation.transcript import (
    TICK,
    Arrival,
    Letter,
    Moment,
    ServerMail,
    ServerPage,
    Transcript,
)
from tests.support.luck import seeded_luck
from tests.support.office import SIGNED, Office, restore_at
from tests.support.players import SERVER, compose
from tests.support.provider import bounce
from tests.support.web import URL

_BOUNCES = {"soft bounce": "552 5.2.2 Mailbox full", "hard bounce": "550 5.1.1 No such user"}
_REFUSALS = {"refusal": Refused, "no mailbox": NoSuchMailbox}
_ANY_WAITING = select(OutboxItem.id).where(outbox.WAITING).limit(1)


def address_of(name):
    return f"{name.lower()}@players.test"


class World(ExitStack):
    """A context manager. `new_database_url` gives an empty database each time that it is called."""

    def __init__(self, new_database_url):
        super().__init__()
        self.transcript = Transcript()
        self.mailboxes = defaultdict(list)
        """The mails that have reached each person."""
        self._new_database_url = new_database_url
        self._step = 0
        self._uptime = 0.0
        self._troubles = {}
        self._under_way = []
        """A heap of the letters that have yet to arrive."""
        self._posted = itertools.count()
        self._bounces = []
        self._backed_up = None
        self._inbox = []
        """What has arrived since the backup."""

    def __enter__(self):
        self.enter_context(seeded_luck())
        self._folder = Path(self.enter_context(TemporaryDirectory()))
        errors = logging.Handler(logging.ERROR)
        errors.addFilter(lambda record: not record.name.startswith("pbem.health"))
        errors.emit = lambda log: self.transcript.errors.append((self._moment, log.getMessage()))
        logging.getLogger("pbem").addHandler(errors)
        self.callback(logging.getLogger("pbem").removeHandler, errors)
        self.office = Office(self._new_database_url(), web_url=URL)
        self.callback(lambda: self.office.database.close())
        self._start()
        return self

    def do(self, step):
        self._step = step.number
        match step:
            case Write():
                self._write(step)
            case Wait():
                self._wait(step.hours * HOUR)
            case Trouble():
                self._troubles[step.who] = [step.how] * step.times
            case Restart():
                self._stop()
                self.office.now += step.hours_down * HOUR
                self._start(send_per_day=step.send_per_day, rate_limits=step.rate_limits)
            case SetClock():
                self._set_clock(step.hours * HOUR)
            case SetTranslator():
                self.office.translating = step.works
                self._settle()
            case Backup():
                self._back_up()
            case Restore():
                self._restore()

    def heal(self):
        self._troubles.clear()
        self.office.translating = True
        self._settle()

    def mail_answered_by(self, step):
        mails = [
            mail
            for mail in self.mailboxes[step.who]
            if mail.about == step.about and (step.as_of is None or mail.sent.step <= step.as_of)
        ]
        return mails[max(len(mails) - 1 - step.back, 0)] if mails else None

    # Mail to the server

    def _write(self, step):
        to = self.mail_answered_by(step)
        if step.about is not None and to is None:
            return
        letter = Letter(step.message_id, step.who, step.text, to, step.copied)
        headers = {"Message-ID": letter.id, "Date": formatdate(self.office.now)}
        if step.copied:
            headers["Cc"] = address_of(step.copied)
        if step.signed:
            headers = SIGNED | headers
        subject = ""
        if to:
            subject = "Re: " + " ".join(to.headers["Subject"].split())
            headers |= {"To": to.reply_to, "In-Reply-To": to.id, "Subject": subject}
        sender = f"{step.who} <{address_of(step.who)}>"
        raw = compose(sender, step.text, to if step.quoting else None, subject, headers)
        if step.by_form:
            raw = Form.for_letter(self.office, letter, step.by_form == "button") or raw
        for minutes in [step.late] if step.again is None else [step.late, step.late + step.again]:
            due = self._uptime + minutes * MINUTE
            heapq.heappush(self._under_way, (due, next(self._posted), letter, raw))
        self._deliver_what_is_due()

    def _deliver_what_is_due(self):
        while self._under_way and self._under_way[0][0] <= self._uptime:
            *_, letter, raw = heapq.heappop(self._under_way)
            (self._take_form if isinstance(raw, Form) else self._receive)(raw, letter)
            self._settle()

    def _take_form(self, form, letter):
        moment = self._next_moment()
        lobby.secrets.seed(f"{letter.id} {letter.text}")
        was_done, table, text = form.send(self.office)
        page = ServerPage(letter.who, table, text, moment, was_done)
        self.transcript.arrivals.append(Arrival(letter, moment, page=page))

    def _receive(self, raw, letter=None, arrived=None):
        moment = self._next_moment()
        if letter:
            self.transcript.arrivals.append(Arrival(letter, moment, read_again=bool(arrived)))
            lobby.secrets.seed(f"{letter.id} {letter.text}")
        self._inbox.append((raw, letter, arrived or self.office.now))
        self.office.intake.accept(Delivery(raw, len(raw), arrived=arrived))
        while self.office.intake.step():
            pass

    # Mail from the server

    def _settle(self):
        """Translate, send and bounce until nothing more happens."""
        while True:
            self._next_moment()
            while self.office.translating and self.office._translate():
                self._next_moment()
            self._sender.send_all_that_may_go()
            if not self._bounces:
                return
            while self._bounces:
                self._receive(self._bounces.pop(0))

    def _take(self, address, raw):
        mail = ServerMail(raw, address, self.transcript.moments, self._moment, None)
        self.transcript.mails.append(mail)
        if failures := self._troubles.get(mail.to) or self._troubles.get("*"):
            mail.failure = failures.pop()
        if mail.failure in _REFUSALS:
            raise _REFUSALS[mail.failure](mail.failure)
        if mail.failure:
            self._bounces.append(bounce(mail, address, _BOUNCES[mail.failure]))
        else:
            self.mailboxes[mail.to].append(mail)

    # Time

    def _next_moment(self):
        """No second is used twice, even after the clock was set back."""
        moments = self.transcript.moments
        self._pass(1)
        while int(self.office.now) in moments:
            self._pass(1)
        budget = self.office.site.send_per_day
        self._moment = Moment(len(moments), self._step, self._uptime, budget)
        moments[int(self.office.now)] = self._moment
        return self._moment

    def _pass(self, seconds):
        self.office.now += seconds
        self._uptime += seconds

    def _wait(self, seconds):
        end = self._uptime + seconds
        while (left := end - self._uptime) > 0:
            if self._under_way:
                left = min(left, max(self._under_way[0][0] - self._uptime, 1))
            self._pass_quietly(left)
            self._sweep()
            self._deliver_what_is_due()
        if seconds >= DAY:
            self.office.prune()

    def _pass_quietly(self, seconds):
        """Pass one tick, or as much more of this time as has nothing for the server to do."""
        if seconds > TICK and not self._mail_waits():
            while seconds > TICK and self.office.referee.has_work_due(self.office.now + seconds):
                seconds /= 4
            self._pass(max(seconds, TICK))
        else:
            self._pass(min(seconds, TICK))

    def _mail_waits(self):
        with self.office.database.reading() as session:
            return session.exec(_ANY_WAITING).first() is not None

    def _sweep(self):
        self._next_moment()
        swept = False
        while self.office.referee.sweep(self.office.now):
            self._next_moment()
            swept = True
        if swept or self._mail_waits():
            self._settle()

    def _set_clock(self, seconds):
        self._stop()
        self._next_moment()
        keeper = Timekeeper(self.office.referee, Health(), None)
        self.office.now += seconds
        self._next_moment()
        keeper.tick()
        self._settle()

    # Starting, stopping and going back

    def _stop(self):
        with self.office.database.transaction() as session:
            write_site_value(session, HEARTBEAT, self.office.now)

    def _start(self, inbox=(), **settings):
        self.office.reopen(**settings)
        self._sender = DirectSender(self.office.referee, self._take)
        self._next_moment()
        Timekeeper(self.office.referee, Health(), None)
        for delivery in inbox:
            self._receive(*delivery)
        self._settle()

    def _back_up(self):
        self._stop()
        settings = Settings(address=SERVER, data_dir=self._folder)
        write_backup(settings, self.office.database, self._folder / "backup.zip")
        self._backed_up, self._inbox = self._next_moment(), []

    def _restore(self):
        if self._backed_up is None:
            return
        self.office.database.close()
        url = self._new_database_url()
        if file := sqlite_file(url):
            file.unlink()
        self._pass(MINUTE)
        settings = Settings(address=SERVER, data_dir=self._folder, database_url=url)
        with redirect_stdout(None):
            restore_at(self.office.now, settings, self._folder / "backup.zip")
        self.office.database = Database(url)
        for moment in self.transcript.moments.values():
            moment.undone |= moment > self._backed_up
        lost = self._uptime - self._backed_up.uptime
        self._under_way = [(due - lost, *rest) for due, *rest in self._under_way]
        self._uptime -= lost
        inbox, self._inbox = self._inbox, []
        self._start(inbox)
