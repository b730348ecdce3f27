"""Enforces deadlines, counting only the time in which players could have played."""

import logging
import time

from pbem.daemon.send.sender import relay_is_down
from pbem.durations import format_duration
from pbem.health.parts import INBOX, LISTENER, Health
from pbem.mail.transport.imap import InboxWatcher
from pbem.referee.referee import Referee
from pbem.referee.tables import deadlines
from pbem.store import inbox, queues
from pbem.store.site_values import RESTORED, read_site_value, write_site_value

log = logging.getLogger(__name__)

TICK = 0.25
_MAX_TICK_GAP = 3.0
"""A longer gap between ticks is an outage, or a jump of the machine's clock."""
_HEARTBEAT_INTERVAL = 2.0
HEARTBEAT = "heartbeat"


class Timekeeper:
    def __init__(self, referee: Referee, health: Health, inbox: InboxWatcher | None) -> None:
        """Gives back the time for which the server was not running."""
        self.referee = referee
        self.health = health
        self.inbox = inbox
        self.clock = referee.site.clock
        with self.referee.database.reading() as session:
            self._counted_to: float = read_site_value(session, HEARTBEAT) or self.clock()
        self._write_heartbeat(self.clock(), give_back=True)
        self.referee.review_games()

    def tick(self) -> bool:
        """Enforce what has fallen due, and return whether there was anything."""
        now, began = self.clock(), time.monotonic()
        if self._mail_is_blocked():
            return False
        interrupted = abs(now - self._counted_to) > _MAX_TICK_GAP
        if interrupted or now - self._last_heartbeat >= _HEARTBEAT_INTERVAL:
            self._write_heartbeat(now, give_back=interrupted)
        due = self.referee.has_work_due(now)
        swept = self.referee.sweep(self._handled_until(now)) if due else 0
        self._counted_to = now + time.monotonic() - began
        return bool(swept)

    def _mail_is_blocked(self) -> bool:
        with self.referee.database.reading() as session:
            return bool(self.health.troubles.keys() & {INBOX, LISTENER}) or relay_is_down(session)

    def _write_heartbeat(self, now: float, *, give_back: bool) -> None:
        gap = now - self._counted_to
        with self.referee.database.transaction() as session:
            if give_back:
                deadlines.shift_all(session, self._counted_to, now)
            if give_back and gap < 0:
                queues.retry_now(session)
                if restored := read_site_value(session, RESTORED):  # or new mail would seem older
                    write_site_value(session, RESTORED, min(restored, now))
            write_site_value(session, HEARTBEAT, now)
        if give_back and abs(gap) > _MAX_TICK_GAP:
            way = "later" if gap > 0 else "earlier"
            log.info("deadlines are moved %s by %s", way, format_duration(abs(gap)))
        self._counted_to = self._last_heartbeat = now

    def _handled_until(self, now: float) -> float:
        """The moment up to which every mail that arrived has been handled."""
        drained = min(self.inbox.drained_at, now) if self.inbox else now
        with self.referee.database.reading() as session:
            oldest = inbox.oldest_arrival(session)
        if self.inbox and (oldest is None or drained <= oldest):  # else stored mail is the delay
            self.inbox.poll()
        return drained if oldest is None else min(drained, oldest)
