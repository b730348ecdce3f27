"""Mail on its way in: onto the disk first, and from there to the referee."""

import logging
import re
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from sqlmodel import Session

from pbem.daemon.health import Health
from pbem.daemon.worker import Worker
from pbem.mail.message import Delivery, Incoming, Proof
from pbem.mail.proof import Prover
from pbem.mail.reader import read_mail
from pbem.referee import tokens
from pbem.referee.referee import Referee, describe, is_passing
from pbem.store import queues
from pbem.store.models import InboxItem

log = logging.getLogger(__name__)

_BATCH = 200
_HEAD = 16_384
_MOST_CRASHES = 4
_FROM = re.compile(r"^from:.*?([^\s<>]{1,64}@[^\s<>]+)", re.IGNORECASE | re.MULTILINE)
_THREAD = re.compile(r"^(?:to|subject|in-reply-to|references):.*(?:\n[ \t].*)*", re.I | re.M)


def store_delivery(session: Session, delivery: Delivery, now: float) -> None:
    queues.add_mail(
        session,
        lane=_lane(delivery),
        raw=delivery.raw,
        size=delivery.size,
        envelope_from=delivery.envelope_from,
        envelope_to=list(delivery.envelope_to),
        arrived=min(delivery.arrived or now, now),
    )


def _head(raw: bytes) -> str:
    return re.split(r"\r?\n\r?\n", raw[:_HEAD].decode("ascii", "ignore"), maxsplit=1)[0]


def _lane(delivery: Delivery) -> str:
    """Its table's lane, else its sender's. Found without parsing, which may be what fails."""
    head = _head(delivery.raw)
    if found := tokens.tokens_in(*delivery.envelope_to, *_THREAD.findall(head)):
        return tokens.lane(found[0])
    sender = _FROM.search(head[:4096])
    return tokens.lane(tokens.new_token(sender[1].lower() if sender else ""))


@dataclass(frozen=True)
class _Asking:
    """A mail that waits for DNS to say whether its signature holds."""

    mail: Incoming
    proof: Future[Proof]


class Intake(Worker):
    name = "intake"

    def __init__(self, referee: Referee, prover: Prover, health: Health) -> None:
        super().__init__(health)
        self.referee = referee
        self.prover = prover
        self.database = referee.database
        self._dns = ThreadPoolExecutor(8, "dns")
        self._asking: dict[int, _Asking] = {}
        with self.database.reading() as session:
            self._inherited = {item_id for item_id, _ in queues.waiting_mail(session, _BATCH)}

    def accept(self, delivery: Delivery) -> None:
        with self.database.transaction() as session:
            store_delivery(session, delivery, self.referee.site.clock())
        self.ring()

    def step(self) -> bool:
        with self.database.reading() as session:
            waiting = queues.waiting_mail(session, _BATCH + len(self._asking))
        held_up: set[str] = set()
        progress = False
        for item_id, lane in waiting:
            if self.stopping.is_set():
                break
            if lane not in held_up and self._handle(item_id):
                progress = True
                self.on_progress()
            else:
                held_up.add(lane)
        return progress

    def _handle(self, item_id: int) -> bool:
        """False if it has to wait."""
        mail = Incoming()
        try:
            if asking := self._asking.get(item_id):
                if not asking.proof.done():
                    return False
                mail, proof = asking.mail, self._asking.pop(item_id).proof.result()
            else:
                delivery, crashes = self._load(item_id)
                if crashes >= _MOST_CRASHES:
                    return self._set_aside(item_id, delivery, crashes)
                mail = read_mail(delivery)
                proof = self.prover.by_receiver(delivery.raw, mail)
                if self._worth_asking(delivery, mail, proof):
                    self._ask(item_id, delivery, mail)
                    return False
            outcome = self.referee.hear(item_id, mail, proof)
        except Exception as error:
            if is_passing(error):
                raise
            log.error("mail %d is set aside: %s", item_id, describe(error))
            self.referee.set_aside(item_id, mail, describe(error))
            return True
        if outcome:
            log.info("mail %d: %s", item_id, outcome)
        return outcome is not None

    def _load(self, item_id: int) -> tuple[Delivery, int]:
        with self.database.reading() as session:
            item = session.get(InboxItem, item_id) or InboxItem(lane="", size=0)
        # Counting costs a write, so it is done only for mail that a crash may have left.
        if item_id in self._inherited:
            self._inherited.remove(item_id)
            with self.database.transaction() as session:
                queues.count_attempt(session, item_id)
        delivery = Delivery(item.raw or b"", item.size, item.envelope_from, item.envelope_to)
        return delivery, item.attempts

    def _set_aside(self, item_id: int, delivery: Delivery, crashes: int) -> bool:
        """Its headers say whom to tell, unless reading even those has killed the process."""
        head = _head(delivery.raw).encode() + b"\r\n\r\n"
        safe = crashes == _MOST_CRASHES
        mail = read_mail(Delivery(head, len(head), delivery.envelope_from)) if safe else Incoming()
        log.error("mail %d is set aside: the server stopped each time it was read", item_id)
        self.referee.set_aside(item_id, mail, "the server stopped each time it was read")
        return True

    def _worth_asking(self, delivery: Delivery, mail: Incoming, proof: Proof) -> bool:
        open_question = mail.kind == "human" and proof.verdict == "unproved"
        return (
            open_question
            and not tokens.tokens_of(mail)
            and self.prover.is_signed(delivery.raw, mail)
        )

    def _ask(self, item_id: int, delivery: Delivery, mail: Incoming) -> None:
        now = self.referee.site.clock()
        proof = self._dns.submit(self.prover.by_signature, delivery.raw, mail, now)
        self._asking[item_id] = _Asking(mail, proof)
        proof.add_done_callback(lambda _: self.ring())
