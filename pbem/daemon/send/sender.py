"""The worker that takes mail from the outbox to the relay, within the provider's limits."""

import logging
import time
from collections import defaultdict

from sqlmodel import Session

from pbem.config import Settings
from pbem.daemon.send.relay_pool import Batch, RelayPool
from pbem.daemon.worker import Worker, backoff
from pbem.durations import DAY, HOUR, MINUTE
from pbem.faults import describe, is_transient
from pbem.health.parts import BUDGET, RELAY, Health
from pbem.mail.transport.relay import NoSuchMailbox, Refused, RelayDown
from pbem.referee.referee import Referee
from pbem.store import budget, delivery, outbox
from pbem.store.advisory_locks import Lock
from pbem.store.budget import Priority
from pbem.store.outbox import QueuedMail
from pbem.store.site_values import clear_site_value, read_site_value, write_site_value

log = logging.getLogger(__name__)

_MAX_IN_FLIGHT = 20
_GIVE_UP_AFTER = {Priority.PLAY: 30 * DAY, Priority.STRANGER: DAY, Priority.SURPLUS: 2 * DAY}
_GIVE_UP_OTHERS_AFTER = 5 * DAY
_RATIONED_EXPIRES_AFTER = DAY
_OVER_SHARE_WAITS = 4 * HOUR
"""On a site that is always half busy, mail beyond a person's share would otherwise never go."""
_REFUSED_LOGIN_DELAY = 10 * MINUTE
_MIN_OUTAGE_DELAY = 0.5
_MAX_OUTAGE_DELAY = 5 * MINUTE
_STOP_TIMEOUT = 3.0
_RELAY_DOWN = "relay down"


def relay_is_down(session: Session) -> bool:
    """Whether the relay failed for the last process that tried it, and mail still waits."""
    return bool(read_site_value(session, _RELAY_DOWN)) and outbox.any_waiting(session)


class Sender(Worker):
    name = "sender"
    min_interval = 0.05

    def __init__(self, settings: Settings, referee: Referee, health: Health) -> None:
        super().__init__(referee, health)
        self.pool = RelayPool(settings, self._may_send, self.wake)
        budgets = {MINUTE: settings.send_per_minute, DAY: settings.send_per_day}
        self.budgets = {period: limit for period, limit in budgets.items() if limit}
        self._in_flight: dict[str, Batch] = {}
        """By recipient. A batch stays here until its result is on disk."""
        self._down_since: float | None = None
        self._resume_at = 0.0

    def start(self) -> None:
        self.pool.start()
        super().start()

    def step(self) -> bool:
        self._record_results()
        if self._down_since:
            with self.database.reading() as session:
                if not relay_is_down(session):  # another process has found it working
                    self._recover()
        # After a failure one mail finds out whether the relay is back.
        capacity = (1 if self._down_since else _MAX_IN_FLIGHT) - len(self._in_flight)
        if capacity <= 0 or not self._may_send():
            return False
        mails = self._claim(capacity)
        batches: dict[str, list[QueuedMail]] = defaultdict(list)
        for mail in mails:
            batches[mail.recipient].append(mail)
        for recipient, theirs in batches.items():
            self._in_flight[recipient] = self.pool.submit(theirs)
        return len(mails) == capacity

    def finish(self) -> None:
        """Record what is being sent, or the next start would send it again."""
        until = time.monotonic() + _STOP_TIMEOUT
        for batch in self._in_flight.values():
            batch.done.wait(max(until - time.monotonic(), 0))
        self.pool.stop()
        self._record_results()

    def _may_send(self) -> bool:
        return not self.stopping.is_set() and time.monotonic() >= self._resume_at

    def _claim(self, limit: int) -> list[QueuedMail]:
        """This puts on disk all that the mails tell of, with one wait for the whole batch."""
        now, locks = self.clock(), self.database.locks
        with self.database.transaction() as session:
            allowed, room = self._allowance(session, now) if self.budgets else (limit, None)
            rationed_below = len(Priority) if room is None else sum(left > 0 for left in room)
            due = outbox.due(
                session, locks, now, min(allowed, limit), self._in_flight, rationed_below
            )
            mails = [
                mail
                for ahead, mail in enumerate(due)
                if room is None or not mail.rationed or ahead < room[mail.priority]
            ]
            if self.budgets:  # urgent mail that stands behind another in its lane needs room too
                spare = max(allowed - outbox.count_urgent(session, now), 0)
                mails = mails[: sum(mail.priority == Priority.PLAY for mail in mails) + spare]
            outbox.claim(session, locks, mails, now)
        return mails

    def _allowance(self, session: Session, now: float) -> tuple[int, list[int] | None]:
        """How many mails may go now, and by class how many rationed ones."""
        self.database.locks.hold_until_commit(session, Lock.BUDGET)
        left = {
            period: most - outbox.count_sent(session, now, period)
            for period, most in self.budgets.items()
        }
        used_up = left.get(DAY, 1) <= 0 and outbox.any_waiting(session)
        self.health.report(BUDGET, "send_per_day is used up" if used_up else None)
        outbox.promote_urgent_lanes(session)
        room = None
        if per_day := self.budgets.get(DAY):
            outbox.expire_rationed(session, now - _RATIONED_EXPIRES_AFTER)
            outbox.promote_rationed(session, now - _OVER_SHARE_WAITS, int(Priority.NEWS))
            outbox.promote_rationed(session, now - _RATIONED_EXPIRES_AFTER, int(Priority.ANSWER))
            spent = budget.spent(session, now)
            room = [budget.ceiling(per_day, priority) - spent for priority in Priority]
        return max(min(left.values()), 0), room

    def _record_results(self) -> None:
        batches = [batch for batch in self._in_flight.values() if batch.done.is_set()]
        if not batches:
            return
        answered = any(batch.sent or isinstance(batch.failure, Refused) for batch in batches)
        outage = next((b.failure for b in batches if isinstance(b.failure, RelayDown)), None)
        lost = [batch for batch in batches if self._is_given_up(batch)]
        for batch in lost:
            self._note_loss(batch.mails[batch.sent], batch.failure)
        with self.database.transaction() as session:
            sent = [mail for batch in batches for mail in batch.mails[: batch.sent]]
            outbox.close(session, sent, self.clock(), "accepted by the relay")
            for batch in batches:
                self._release_unsent(session, batch, is_lost=batch in lost)
            if outage:
                write_site_value(session, _RELAY_DOWN, True)
            elif answered:
                clear_site_value(session, _RELAY_DOWN)
        for batch in batches:
            del self._in_flight[batch.mails[0].recipient]
        if outage:
            self._back_off(outage)
        elif answered:
            self._recover()

    def _release_unsent(self, session: Session, batch: Batch, *, is_lost: bool) -> None:
        unsent, failure = batch.mails[batch.sent :], batch.failure
        outbox.release(session, unsent)
        if failure is None:
            return
        mail, now = unsent[0], self.clock()
        known = isinstance(failure, RelayDown | Refused)
        why = str(failure).replace("\0", "") if known else describe(failure)
        outcome = f"to be tried again: {why}"
        if isinstance(failure, RelayDown):
            outbox.release(session, [mail], outcome=outcome)
        elif is_lost:
            log.warning("outgoing mail %d is given up; ADMIN TRACE tells why", mail.id)
            outbox.close(session, [mail], None, f"refused: {why}")
        else:
            again: dict[str, object]
            again = {"not_before": now + backoff(mail.attempts, 2, HOUR), "refused": now}
            # If other mail gets through, a filter may be refusing this mail's words.
            since = mail.created + outbox.BLOCKS_ITS_LANE_FOR
            if delivery.others_reached(session, mail.recipient, since) is not None:
                again["lane"] = f"refused {mail.id}"
            outbox.release(session, [mail], attempts=mail.attempts + 1, outcome=outcome, **again)

    def _is_given_up(self, batch: Batch) -> bool:
        if batch.failure is None or isinstance(batch.failure, RelayDown):
            return False
        mail = batch.mails[batch.sent]
        kept_for = _GIVE_UP_AFTER.get(Priority(mail.priority), _GIVE_UP_OTHERS_AFTER)
        return isinstance(batch.failure, NoSuchMailbox) or self.clock() - mail.created > kept_for

    def _note_loss(self, mail: QueuedMail, failure: Exception | None) -> None:
        try:
            self.referee.undeliverable(mail.id, has_no_mailbox=isinstance(failure, NoSuchMailbox))
        except Exception as error:
            if is_transient(error):
                raise
            log.error("mail %d bounced, which could not be noted: %s", mail.id, describe(error))
        self.on_progress()

    def _back_off(self, down: RelayDown) -> None:
        """Pause sending for a tenth as long as the outage has lasted."""
        self.health.report(RELAY, str(down))
        now = time.monotonic()
        self._down_since = self._down_since or now
        delay = min(max((now - self._down_since) / 10, _MIN_OUTAGE_DELAY), _MAX_OUTAGE_DELAY)
        self._resume_at = now + (_REFUSED_LOGIN_DELAY if down.login_refused else delay)

    def _recover(self) -> None:
        self._down_since = None
        self.health.report(RELAY, None)
