"""The worker that takes mail from the inbox table, in order within each lane.

A slow mail is handled in the background, and blocks only its own lane. That is one which is large,
needs DNS, or gets an isolated run.
"""

from concurrent.futures import Future, ThreadPoolExecutor

from pbem.daemon.receive.inbox_writer import store_delivery
from pbem.daemon.receive.isolated_runner import IsolatedRunner
from pbem.daemon.receive.processor import MailProcessor, WouldWait
from pbem.daemon.worker import Worker
from pbem.health.parts import Health
from pbem.mail.auth.verification import SenderVerifier
from pbem.mail.message import Delivery
from pbem.referee.referee import Referee
from pbem.store import inbox

_BATCH = 200
_BACKGROUND_THREADS = 8
_LARGE_BYTES = 4_000_000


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
        self._pending: dict[int, Future[object]] = {}
        self._failed_lane: str | None = None

    def accept(self, delivery: Delivery) -> None:
        """Returns once the mail is on disk."""
        with self.database.transaction() as session:
            store_delivery(session, delivery, self.referee.site.clock())
        self.wake()

    def step(self) -> bool:
        for item_id in [each for each, job in self._pending.items() if job.done()]:
            self._pending.pop(item_id).result()
            self.on_progress()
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
        last, self._failed_lane = self._failed_lane, None
        return sorted(waiting, key=lambda row: row[1] == last)

    def _handle(self, item_id: int, size: int) -> bool:
        """Handle a mail or pass it to the background, and return whether it is done."""
        if item_id in self._pending:
            return False
        with self.database.transaction(durable=False) as session:
            claims = inbox.claim(session, self.database.locks, item_id)
        if not claims:
            return False
        job: Future[object]
        if claims > 1 and self._isolated:
            job = self._isolating.submit(self._isolated.run, item_id, self._processor)
        elif size > _LARGE_BYTES:
            job = self._large.submit(self._processor.process, item_id)
        else:
            try:
                return self._processor.process(item_id, may_wait=False)
            except WouldWait:
                job = self._background.submit(self._processor.process, item_id)
        self._pending[item_id] = job
        job.add_done_callback(lambda _: self.wake())
        return False
