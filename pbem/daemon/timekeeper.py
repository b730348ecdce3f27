"""Lets deadlines fall, but only for time in which players could have played."""

import logging
import time

from pbem.daemon.health import BUDGET, INBOX, Health
from pbem.daemon.inbox import Inbox
from pbem.daemon.sender import relay_is_down
from pbem.durations import tell_duration
from pbem.referee import clock, sweep
from pbem.referee.referee import Referee
from pbem.store import queues
from pbem.store.marks import read_mark, write_mark

log = logging.getLogger(__name__)

TICK = 0.25
_OUTAGE = 3.0
"""A longer gap between ticks is an outage, or a jump of the machine's clock."""
_NOTE_EVERY = 2.0
HEARTBEAT = "heartbeat"


class Timekeeper:
    def __init__(self, referee: Referee, health: Health, inbox: Inbox | None) -> None:
        self.referee = referee
        self.health = health
        self.inbox = inbox
        self.clock = referee.site.clock
        self._counted_to = self._noted = 0.0

    def start(self) -> None:
        """Give back the time for which the server was not running."""
        with self.referee.database.reading() as session:
            self._counted_to = read_mark(session, HEARTBEAT) or self.clock()
        self._note(self.clock(), give_back=True)

    def tick(self) -> bool:
        """True if anything fell due."""
        now, began = self.clock(), time.monotonic()
        if self._out_of_order():
            return False
        interrupted = abs(now - self._counted_to) > _OUTAGE
        if interrupted or now - self._noted >= _NOTE_EVERY:
            self._note(now, give_back=interrupted)
        with self.referee.database.reading() as session:
            due = sweep.due_tables(session, now)
        swept = self.referee.sweep(self._heard_up_to(now)) if due else 0
        self._counted_to = now + time.monotonic() - began
        return bool(swept)

    def _out_of_order(self) -> bool:
        with self.referee.database.reading() as session:
            return bool(self.health.troubles.keys() & {INBOX, BUDGET}) or relay_is_down(session)

    def _note(self, now: float, *, give_back: bool) -> None:
        gap = now - self._counted_to
        with self.referee.database.transaction() as session:
            if give_back:
                clock.shift_all(session, gap)
            if give_back and gap < 0:
                queues.hasten_retries(session)
            write_mark(session, HEARTBEAT, now)
        if give_back and abs(gap) > _OUTAGE:
            way = "later" if gap > 0 else "earlier"
            log.info("deadlines are moved %s by %s", way, tell_duration(abs(gap)))
        self._counted_to = self._noted = now

    def _heard_up_to(self, now: float) -> float:
        """The moment up to which every mail that arrived has been handled."""
        drained = min(self.inbox.drained_at, now) if self.inbox else now
        if self.inbox:
            self.inbox.watcher.poll()
        with self.referee.database.reading() as session:
            oldest = queues.oldest_arrival(session)
        return drained if oldest is None else min(drained, oldest)
