"""The worker that takes mail from the inbox table, in order within each lane.

Slow work is done in the background, and blocks only its own lane: parsing a large mail, asking DNS,
and an isolated run.
"""

from concurrent.futures import Future, ThreadPoolExecutor

from pbem.daemon.receive.inbox_writer import store_delivery
from pbem.daemon.receive.isolated_runner import IsolatedRunner, Reached
from pbem.daemon.receive.processor import MailProcessor, ParsedMail, headers_if_readable
from pbem.daemon.worker import Worker
from pbem.health.parts import Health
from pbem.mail.auth.verification import SenderVerifier
from pbem.mail.message import Delivery, IncomingMail
from pbem.referee.referee import Referee
from pbem.store import inbox

_BATCH = 200
_BACKGROUND_THREADS = 8
_LARGE_BYTES = 4_000_000

_Job = Future[ParsedMail | Reached | None]


class Intake(Worker):
    """Without `isolated`, a mail that a dead process had claimed is handled like any other."""

    name = "intake"

    def __init__(
        self,
        referee: Referee,
        verifier: SenderVerifier,
        health: Health,
        isolated: IsolatedRunner | None = None,
    ) -> None:
        super().__init__(health)
        self.referee = referee
        self.database = referee.database
        self._processor = MailProcessor(referee, verifier)
        self._isolated = isolated
        self._background = ThreadPoolExecutor(_BACKGROUND_THREADS, "intake background")
        self._large = ThreadPoolExecutor(1, "intake large mail")  # one at a time, to bound memory
        self._isolating = ThreadPoolExecutor(1, "intake isolated")
        self._pending: dict[int, _Job] = {}
        self._failed_lane: str | None = None

    def accept(self, delivery: Delivery) -> None:
        """Returns once the mail is on disk."""
        with self.database.transaction() as session:
            store_delivery(session, delivery, self.referee.site.clock())
        self.wake()

    def step(self) -> bool:
        blocked: set[str] = set()
        progress = False
        while not progress and (waiting := self._waiting(blocked)):
            for item_id, lane, size in waiting:
                if self.stopping.is_set():
                    return False
                if lane in blocked:
                    continue
                try:
                    handled = self._handle(item_id, size)
                except Exception:
                    self._failed_lane = lane
                    raise
                if handled:
                    progress = True
                    self.on_progress()
                else:
                    blocked.add(lane)
        return progress

    def finish(self) -> None:
        for pool in self._background, self._large, self._isolating:
            pool.shutdown(wait=False, cancel_futures=True)

    def stop(self) -> None:
        super().stop()
        if self._isolated:
            self._isolated.child.close()

    def _waiting(self, blocked: set[str]) -> list[tuple[int, str, int]]:
        """The lane on which the database last failed goes last, in case its mail is the cause."""
        with self.database.reading() as session:
            waiting = inbox.waiting(session, _BATCH, blocked)
        if not blocked and len(waiting) < _BATCH:
            for item_id in self._pending.keys() - {row[0] for row in waiting}:
                del self._pending[item_id]  # an isolated run has handled it
                self.on_progress()
        last, self._failed_lane = self._failed_lane, None
        return sorted(waiting, key=lambda row: row[1] == last)

    def _handle(self, item_id: int, size: int) -> bool:
        """Handle a mail or begin its slow work, and return whether it is done."""
        processor = self._processor
        if item_id in self._pending:
            return self._pending[item_id].done() and self._resume(item_id)
        with self.database.transaction(durable=False) as session:
            claims = inbox.claim(session, self.database.locks, item_id)
        if not claims:
            return False
        if claims > 1 and self._isolated:
            self._defer(item_id, self._isolating.submit(self._isolated.run, item_id))
        elif size > _LARGE_BYTES:
            self._defer(item_id, self._large.submit(processor.load_and_parse, item_id))
        elif delivery := processor.load(item_id):
            parsed = processor.parse(delivery)
            if not parsed.needs_dns:
                return processor.handle(item_id, parsed)
            self._defer(item_id, self._background.submit(processor.verify, delivery, parsed))
        return False

    def _defer(self, item_id: int, job: _Job) -> None:
        self._pending[item_id] = job
        job.add_done_callback(lambda _: self.wake())

    def _resume(self, item_id: int) -> bool:
        result = self._pending.pop(item_id).result()
        if isinstance(result, ParsedMail):
            return self._processor.handle(item_id, result)
        if result in (None, Reached.NOTHING, Reached.END):
            return False  # if it still waits, the run was cut short and will be repeated
        # Parsing the headers here is safe only if the child survived it.
        delivery = self._processor.load(item_id) if result == Reached.HEADERS else None
        mail = headers_if_readable(delivery) if delivery else IncomingMail()
        self._processor.set_aside(item_id, mail, "the server stopped each time it was read")
        return True
