"""Mail on its way from the disk to the referee."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from pbem.daemon.arrivals import Arrivals, read_headers
from pbem.daemon.health import Health
from pbem.daemon.trial import Reached, Trials
from pbem.daemon.worker import Worker, despite_clashes
from pbem.faults import describe, is_passing
from pbem.mail.message import Delivery, Incoming, Proof
from pbem.mail.proof import Prover
from pbem.mail.reader import read_mail
from pbem.referee import tokens
from pbem.referee.referee import Referee
from pbem.store import queues

log = logging.getLogger(__name__)

_BATCH = 200
_TOGETHER = 16
_ORDINARY_BYTES = 200_000


class Intake(Worker):
    """Without `trials`, a mail that a dead process had in hand is handled like any other."""

    name = "intake"

    def __init__(
        self, referee: Referee, prover: Prover, health: Health, trials: Trials | None = None
    ) -> None:
        super().__init__(health)
        self.referee = referee
        self.prover = prover
        self.trials = trials
        self.database = referee.database
        self._arrivals = Arrivals(referee.database, referee.site.clock)
        self._errands = ThreadPoolExecutor(8, "errand")
        self._awaited: dict[int, tuple[Future[Any], Callable[[Any], bool]]] = {}
        """For each mail that waits for DNS or a trial: that, and what to do with its result."""
        self._stumbled_at: str | None = None
        with self.database.reading() as session:
            self._inherited = {item_id for item_id, _ in queues.waiting_mail(session, _BATCH)}

    def accept(self, delivery: Delivery) -> None:
        self._arrivals.store(delivery)
        self.ring()

    def step(self) -> bool:
        held_up: set[str] = set()
        progress = False
        while not progress and (waiting := self._waiting(held_up)):
            if self._handle_together(waiting):
                self.on_progress()
                return True
            for item_id, lane in waiting:
                if self.stopping.is_set():
                    return False
                if lane in held_up:
                    continue
                try:
                    handled = self._handle(item_id)
                except Exception:
                    self._stumbled_at = lane
                    raise
                if handled:
                    progress = True
                    self.on_progress()
                else:
                    held_up.add(lane)
        return progress

    def finish(self) -> None:
        self._errands.shutdown(wait=False, cancel_futures=True)

    def stop(self) -> None:
        super().stop()
        if self.trials:
            self.trials.close()

    def load(self, item_id: int) -> Delivery | None:
        with self.database.reading() as session:
            row = queues.load_mail(session, item_id)
        return Delivery(*row) if row else None

    def see_through(self, item_id: int, delivery: Delivery) -> None:
        """Handle one mail to the end, on this thread."""
        self._read(item_id, delivery)
        if item_id in self._awaited:
            self._resume(item_id)

    def _waiting(self, held_up: set[str]) -> list[tuple[int, str]]:
        """A lane on which the database last failed goes last, in case it is to blame."""
        with self.database.reading() as session:
            waiting = queues.waiting_mail(session, _BATCH, held_up)
        if not held_up and len(waiting) < _BATCH:
            for item_id in self._awaited.keys() - dict(waiting):  # a trial has handled it
                del self._awaited[item_id]
                self.on_progress()
        last, self._stumbled_at = self._stumbled_at, None
        return sorted(waiting, key=lambda row: row[1] == last)

    def _handle_together(self, waiting: list[tuple[int, str]]) -> bool:
        """On a busy site, ordinary replies share a commit. False leaves them all to `_handle`.

        Not on PostgreSQL, where holding several tables at once would stall the other processes.
        """
        ids = [item_id for item_id, _ in waiting[:_TOGETHER]]
        unusual = any(item_id in self._inherited or item_id in self._awaited for item_id in ids)
        if len(ids) < 2 or unusual or not self.database.is_sqlite:
            return False
        try:
            mails = list(self._read_replies(ids))
            outcomes = self.referee.hear_together(mails) if mails else []
        except (Exception, SystemExit):
            return False
        for (item_id, _, _), outcome in zip(mails, outcomes, strict=True):
            log.info("mail %d: %s", item_id, outcome)
        return bool(mails)

    def _read_replies(self, ids: list[int]) -> Iterator[tuple[int, Incoming, Proof]]:
        """Up to the first that is large or has no token."""
        with self.database.reading() as session:
            for item_id in ids:
                row = queues.load_mail(session, item_id)
                delivery = Delivery(*row) if row else None
                if not delivery or delivery.size > _ORDINARY_BYTES:
                    return
                mail, now = read_mail(delivery), self.referee.site.clock()
                if not tokens.tokens_of(mail):
                    return
                yield item_id, mail, self.prover.by_receiver(delivery.raw, mail, now)

    def _handle(self, item_id: int) -> bool:
        """False if it has to wait."""
        if item_id in self._awaited:
            return self._awaited[item_id][0].done() and self._resume(item_id)
        takers = self._take(item_id)
        if takers and takers > 1 and self.trials:
            return self._await(item_id, partial(self.trials.run, item_id), self._judge)
        delivery = self.load(item_id) if takers else None
        return delivery is not None and self._read(item_id, delivery)

    def _take(self, item_id: int) -> int | None:
        # A claim costs a write. Alone on SQLite, only mail that a crash may have left needs one.
        if self.database.is_sqlite and item_id not in self._inherited:
            return 1
        with self.database.transaction() as session:
            return queues.take_mail(session, self.database.presence, item_id)

    def _read(self, item_id: int, delivery: Delivery) -> bool:
        mail = None
        try:
            mail = read_mail(delivery)
            proof = self.prover.by_receiver(delivery.raw, mail, self.referee.site.clock())
            ask_dns = self._worth_asking(delivery, mail, proof)
        except Exception as error:
            return self._set_aside(item_id, describe(error), lambda: mail or read_headers(delivery))
        if not ask_dns:
            return self._hear(mail, item_id, proof)
        verify = partial(self.prover.by_signature, delivery.raw, mail, self.referee.site.clock())
        return self._await(item_id, verify, partial(self._hear, mail))

    def _hear(self, mail: Incoming, item_id: int, proof: Proof) -> bool:
        try:
            outcome = despite_clashes(lambda: self.referee.hear(item_id, mail, proof))
        except (Exception, SystemExit) as error:
            if is_passing(error):
                raise
            return self._set_aside(item_id, describe(error), lambda: mail)
        if outcome:
            log.info("mail %d: %s", item_id, outcome)
        return outcome is not None

    def _judge(self, item_id: int, reached: Reached) -> bool:
        if reached not in (Reached.START, Reached.HEADERS):
            return False  # if it still waits, the trial was cut short, and is held again
        delivery = self.load(item_id) if reached == Reached.HEADERS else None
        why = "the server stopped each time it was read"
        return self._set_aside(item_id, why, partial(read_headers, delivery or Delivery(b"", 0)))

    def _set_aside(self, item_id: int, why: str, read: Callable[[], Incoming]) -> bool:
        """Its sender is told, unless that fails too."""
        try:
            despite_clashes(lambda: self.referee.set_aside(item_id, read(), why))
        except Exception as error:
            if is_passing(error):
                raise
            self.referee.set_aside(item_id, Incoming(), why)
        log.error("mail %d is set aside: %s", item_id, why)
        return True

    def _worth_asking(self, delivery: Delivery, mail: Incoming, proof: Proof) -> bool:
        open_question = mail.kind == "human" and proof.verdict == "unproved"
        return (
            open_question
            and not tokens.tokens_of(mail)
            and self.prover.is_signed(delivery.raw, mail)
        )

    def _await(
        self, item_id: int, errand: Callable[[], Any], then: Callable[[int, Any], bool]
    ) -> bool:
        future = self._errands.submit(errand)
        self._awaited[item_id] = (future, partial(then, item_id))
        future.add_done_callback(lambda _: self.ring())
        return False

    def _resume(self, item_id: int) -> bool:
        future, then = self._awaited.pop(item_id)
        if error := future.exception():
            return self._set_aside(item_id, describe(error), Incoming)
        return then(future.result())
