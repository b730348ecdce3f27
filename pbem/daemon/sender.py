"""Mail on its way out: from the outbox to the relay, within the provider's limits."""

import logging
import time
from collections.abc import Callable

from pbem.config import Settings
from pbem.daemon.accounts import signer, smtp_account
from pbem.daemon.health import BUDGET, RELAY, Health
from pbem.daemon.worker import Worker, backoff
from pbem.mail.relay import Deferred, Rejected, Relay, RelayDown
from pbem.referee.durations import DAY, HOUR, MINUTE
from pbem.referee.referee import Referee
from pbem.store import queues
from pbem.store.models import OutboxItem

log = logging.getLogger(__name__)

_BATCH = 20
_GIVE_UP_AFTER = 5 * DAY
_AFTER_REFUSED_LOGIN = 10 * MINUTE


class Sender(Worker):
    name = "sender"

    def __init__(self, settings: Settings, referee: Referee, health: Health) -> None:
        super().__init__(health)
        self.referee = referee
        self.database = referee.database
        self.clock = referee.site.clock
        self.relay = Relay(smtp_account(settings), referee.site.domain)
        key = signer(settings)
        self.sign: Callable[[bytes], bytes] = key.sign if key else bytes
        self.budgets = {MINUTE: settings.send_per_minute, DAY: settings.send_per_day}
        self._failures = 0
        self._resume_at = 0.0

    def step(self) -> bool:
        if time.monotonic() < self._resume_at:
            return False
        items = self._next_batch()
        sent: list[OutboxItem] = []
        try:
            for item in items:
                if not self.stopping.is_set() and self._send(item):
                    sent.append(item)
        except RelayDown as down:
            self._rest(down)
        finally:
            if sent:
                with self.database.transaction() as session:
                    queues.finish_sending(session, sent, self.clock(), "accepted by the relay")
        return bool(items)

    def _next_batch(self) -> list[OutboxItem]:
        now = self.clock()
        budgets = {period: most for period, most in self.budgets.items() if most}
        with self.database.reading() as session:
            left = {p: most - queues.sent_since(session, now - p) for p, most in budgets.items()}
            items = queues.sendable(session, now, _BATCH)
        spent = bool(items) and left.get(DAY, 1) <= 0
        self.health.report(BUDGET, "send_per_day is used up" if spent else None)
        allowed = min(left.values(), default=_BATCH)
        if 0 < allowed < len(items):
            with self.database.transaction() as session:
                queues.hurry_lanes(session)
                items = queues.sendable(session, now, allowed)
        return items[: max(allowed, 0)]

    def _send(self, item: OutboxItem) -> bool:
        try:
            self.relay.send(self.referee.site.address, item.recipient, self.sign(item.raw or b""))
        except Deferred as deferred:
            if self.clock() - item.created > _GIVE_UP_AFTER:
                self._give_up(item, str(deferred))
            else:
                self._put_off(item, backoff(item.attempts, 2, HOUR), str(deferred))
            accepted = False
        except Rejected as rejected:
            if rejected.bad_address and item.person_id:
                self.referee.undeliverable(item.person_id)
            self._give_up(item, str(rejected))
            accepted = False
        else:
            accepted = True
        self._failures = 0
        self.health.report(RELAY, None)
        return accepted

    def _put_off(self, item: OutboxItem, seconds: float, why: str) -> None:
        with self.database.transaction() as session:
            queues.put_off(session, item, self.clock() + seconds, f"to be tried again: {why}")

    def _give_up(self, item: OutboxItem, why: str) -> None:
        log.warning("outgoing mail %d is given up; ADMIN TRACE tells why", item.id)
        with self.database.transaction() as session:
            queues.finish_sending(session, [item], None, f"refused: {why}")

    def _rest(self, down: RelayDown) -> None:
        self.health.report(RELAY, str(down))
        pause = _AFTER_REFUSED_LOGIN if down.slow else backoff(self._failures, 0.5, 10)
        self._failures += 1
        self._resume_at = time.monotonic() + pause
