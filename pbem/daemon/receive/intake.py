"""The worker that takes mail from the inbox table, in order within each lane.

A slow mail is handled in the background, and blocks only its own lane. That is one which is large,
needs DNS, or gets an isolated run.
"""

import re
from concurrent.futures import Future, ThreadPoolExecutor

from sqlmodel import Session

from pbem.child import Child
from pbem.config import Settings
from pbem.daemon.receive.processor import MailProcessor, WouldWait
from pbem.daemon.worker import Worker
from pbem.health.parts import Health
from pbem.mail.message import Delivery
from pbem.mail.parse.mime import split_mail
from pbem.referee import tokens
from pbem.store import inbox
from pbem.store.models import InboxItem, add_row
from pbem.store.site_values import READING_AGAIN, read_site_value

_BATCH = 200
_BACKGROUND_THREADS = 8
_ISOLATED_TIMEOUT = 120.0
_LARGE_BYTES = 4_000_000
_HEAD = 16_384
_FROM = re.compile(r"^from:.*?([^\s<>]{1,64}@[^\s<>]+)", re.IGNORECASE | re.MULTILINE)
_THREAD = re.compile(r"^(?:to|subject|in-reply-to|references):.*(?:\n[ \t].*)*", re.I | re.M)


class Intake(Worker):
    """With `settings`, a mail that a dead process had claimed is handled in a child process."""

    name = "intake"

    def __init__(
        self, processor: MailProcessor, health: Health, settings: Settings | None = None
    ) -> None:
        super().__init__(processor.referee, health)
        self._processor = processor
        self._settings = settings
        self._child = Child(_ISOLATED_TIMEOUT)
        self._background = ThreadPoolExecutor(_BACKGROUND_THREADS, "intake background")
        self._heavy = ThreadPoolExecutor(1, "intake heavy")  # one at a time, to bound memory
        self._isolated = ThreadPoolExecutor(1, "intake isolated")  # a run there may hang
        self._pending: dict[int, Future[object]] = {}
        self._failed_lane: str | None = None

    def accept(self, delivery: Delivery) -> None:
        """Returns once the mail is on disk."""
        with self.database.transaction() as session:
            store_delivery(session, delivery, self.clock())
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
        for pool in self._background, self._heavy, self._isolated:
            pool.shutdown(wait=False, cancel_futures=True)

    def stop(self) -> None:
        super().stop()
        self._child.close()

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
        if claims > 1 and self._settings:
            run = self._processor.process_isolated
            job = self._isolated.submit(run, item_id, self._child, self._settings)
        elif size > _LARGE_BYTES:
            job = self._heavy.submit(self._processor.process, item_id)
        else:
            try:
                return self._processor.process(item_id, may_wait=False)
            except WouldWait:
                job = self._background.submit(self._processor.process, item_id)
        self._pending[item_id] = job
        job.add_done_callback(lambda _: self.wake())
        return False


def store_delivery(session: Session, delivery: Delivery, now: float) -> None:
    """Write an arriving mail to the inbox table, unparsed."""
    sender, arrived = delivery.envelope_from, min(delivery.arrived or now, now)
    if delivery.arrived and (restored := read_site_value(session, READING_AGAIN)):
        arrived = min(arrived, restored - 1)  # the mailbox's clock may differ from ours
    add_row(
        session,
        InboxItem,
        lane=_lane(delivery),
        raw=delivery.raw,
        size=delivery.size,
        envelope_from=sender and sender.replace("\0", ""),  # PostgreSQL's text has no NUL
        envelope_to=list(delivery.envelope_to),
        arrived=arrived,
    )


def _lane(delivery: Delivery) -> str:
    """Find the lane of the mail's table, or else of its sender, without parsing the mail."""
    if found := tokens.tokens_in(*delivery.envelope_to):
        return tokens.lane(found[0])
    head = split_mail(delivery.raw[:_HEAD])[0].decode("ascii", "ignore")
    if found := tokens.tokens_in(*_THREAD.findall(head)):
        return tokens.lane(found[0])
    sender = _FROM.search(head[:4096])
    return tokens.lane_for(sender[1].lower() if sender else "")
