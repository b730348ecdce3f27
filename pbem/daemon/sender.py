"""Mail on its way out: from the outbox to the relay, within the provider's limits."""

import logging
import time
from collections import defaultdict

from sqlmodel import Session

from pbem.config import Settings
from pbem.daemon.couriers import Blame, Couriers, Round
from pbem.daemon.health import BUDGET, RELAY, Health
from pbem.daemon.worker import Worker, backoff
from pbem.durations import DAY, HOUR, MINUTE
from pbem.faults import describe, is_passing
from pbem.mail.relay import Deferred, Rejected, RelayDown
from pbem.referee.referee import Referee
from pbem.store import queues
from pbem.store.marks import clear_mark, read_mark, write_mark
from pbem.store.presence import Lock
from pbem.store.queues import Parcel

log = logging.getLogger(__name__)

_BATCH = 20
_GIVE_UP_AFTER = 5 * DAY
_AFTER_REFUSED_LOGIN = 10 * MINUTE
_LONGEST_REST = 10.0
_STOP_PATIENCE = 3.0
_RELAY_DOWN = "relay down"


def relay_is_down(session: Session) -> bool:
    """As the last process to try it found, and as long as mail waits for it."""
    return bool(read_mark(session, _RELAY_DOWN)) and queues.any_unsent(session)


class Sender(Worker):
    name = "sender"
    pace = 0.025

    def __init__(self, settings: Settings, referee: Referee, health: Health) -> None:
        super().__init__(health)
        self.referee = referee
        self.database = referee.database
        self.clock = referee.site.clock
        self.couriers = Couriers(settings, self._may_send, self.ring)
        budgets = {MINUTE: settings.send_per_minute, DAY: settings.send_per_day}
        self.budgets = {period: most for period, most in budgets.items() if most}
        self._out: dict[str, Round] = {}
        """By recipient. A round stays here until its result is on disk."""
        self._failures = 0
        self._resume_at = 0.0
        self._blame = Blame()

    def start(self) -> None:
        self.couriers.start()
        super().start()

    def step(self) -> bool:
        self._take_stock()
        if self._failures:
            self._see_if_others_get_through()
        # After a failure one mail finds out whether the relay is back.
        room = (1 if self._failures else _BATCH) - len(self._out)
        if room <= 0 or not self._may_send():
            return False
        parcels = self._claim(room)
        rounds: dict[str, list[Parcel]] = defaultdict(list)
        for parcel in parcels:
            rounds[parcel.recipient].append(parcel)
        for recipient, theirs in rounds.items():
            self._out[recipient] = self.couriers.hand(theirs)
        return len(parcels) == room

    def finish(self) -> None:
        """Note what is on its way out, or the next start would send it again."""
        until = time.monotonic() + _STOP_PATIENCE
        for round_ in self._out.values():
            round_.over.wait(max(until - time.monotonic(), 0))
        self.couriers.dismiss()
        self._take_stock()

    def _may_send(self) -> bool:
        return not self.stopping.is_set() and time.monotonic() >= self._resume_at

    def _claim(self, most: int) -> list[Parcel]:
        now, presence = self.clock(), self.database.presence
        if self.database.is_sqlite and not self.budgets:  # nobody to share with, nothing to count
            with self.database.reading() as session:
                return queues.sendable(session, now, most, but_to=self._out)
        with self.database.transaction() as session:
            allowed, for_news = self._allowance(session, now) if self.budgets else (most, most)
            due = queues.sendable(session, now, min(allowed, most), presence, self._out)
            parcels = [parcel for parcel in due if not parcel.priority]
            parcels += [parcel for parcel in due if parcel.priority][:for_news]
            queues.take_parcels(session, presence, parcels, now)
        return parcels

    def _allowance(self, session: Session, now: float) -> tuple[int, int]:
        """How many mails may go now, and how many of those may be ones that need no move."""
        self.database.presence.take_turns(session, Lock.BUDGET)
        # Mail dated far ahead was sent before the clock was set back.
        left = {
            period: budget - queues.sent_since(session, now - period, now + period)
            for period, budget in self.budgets.items()
        }
        spent = left.get(DAY, 1) <= 0 and queues.any_unsent(session)
        self.health.report(BUDGET, "send_per_day is used up" if spent else None)
        allowed = min(left.values())
        if allowed <= 0:
            return 0, 0
        queues.hurry_lanes(session)
        return allowed, max(allowed - queues.urgent_ready(session, now), 0)

    def _take_stock(self) -> None:
        over = {recipient: each for recipient, each in self._out.items() if each.over.is_set()}
        if not over:
            return
        rounds = list(over.values())
        answered = any(round_.answered for round_ in rounds)
        outage = self._blame.outage(rounds)
        for round_ in rounds:
            if isinstance(round_.failure, Rejected) and round_.failure.bad_address:
                self._suspend(round_.parcels[round_.sent])
        with self.database.transaction() as session:
            sent = [parcel for r in rounds for parcel in r.parcels[: r.sent]]
            queues.finish_sending(session, sent, self.clock(), "accepted by the relay")
            for round_ in rounds:
                self._return_unsent(session, round_, blameless=outage is not None)
            if outage:
                write_mark(session, _RELAY_DOWN, True)
            elif answered:
                clear_mark(session, _RELAY_DOWN)
                if self._failures:  # the clocks run again, so no turn mail may still sit out
                    queues.hasten_blameless(session)
        for recipient in over:
            del self._out[recipient]
        if outage:
            self._rest(outage)
        elif answered:
            self._recover()

    def _return_unsent(self, session: Session, round_: Round, *, blameless: bool) -> None:
        unsent, failure = round_.parcels[round_.sent :], round_.failure
        queues.return_parcels(session, unsent)
        if failure is None:
            return
        parcel, now = unsent[0], self.clock()
        known = isinstance(failure, RelayDown | Deferred | Rejected)
        why = str(failure).replace("\0", "") if known else describe(failure)
        if blameless and isinstance(failure, RelayDown):
            # It sits out the next try, in case it is this mail that the relay chokes on.
            attempts, wait = parcel.attempts, 2 * self._pause() + round_.failed_after
        elif isinstance(failure, Rejected) or now - parcel.created > _GIVE_UP_AFTER:
            log.warning("outgoing mail %d is given up; ADMIN TRACE tells why", parcel.id)
            queues.finish_sending(session, [parcel], None, f"refused: {why}")
            return
        else:
            attempts, wait = parcel.attempts + 1, backoff(parcel.attempts, 2, HOUR)
        outcome = f"to be tried again: {why}"
        queues.return_parcels(
            session, [parcel], not_before=now + wait, attempts=attempts, outcome=outcome
        )

    def _suspend(self, parcel: Parcel) -> None:
        try:
            if parcel.person_id:
                self.referee.undeliverable(parcel.person_id)
        except Exception as error:
            if is_passing(error):
                raise
            log.error("mail %d bounced, which could not be noted: %s", parcel.id, describe(error))
        self.on_progress()

    def _pause(self) -> float:
        return backoff(self._failures, 0.5, _LONGEST_REST)

    def _rest(self, down: RelayDown) -> None:
        self.health.report(RELAY, str(down))
        self._resume_at = time.monotonic() + (_AFTER_REFUSED_LOGIN if down.slow else self._pause())
        self._failures += 1

    def _recover(self) -> None:
        self._failures = 0
        self.health.report(RELAY, None)

    def _see_if_others_get_through(self) -> None:
        with self.database.reading() as session:
            if not relay_is_down(session):
                self._recover()
