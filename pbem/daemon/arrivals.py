"""Putting mail on the disk as it arrives."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue

from sqlmodel import Session

from pbem.mail.message import Delivery, Incoming
from pbem.mail.reader import read_mail
from pbem.referee import tokens
from pbem.store import queues
from pbem.store.database import Database

_HEAD = 16_384
_FROM = re.compile(r"^from:.*?([^\s<>]{1,64}@[^\s<>]+)", re.IGNORECASE | re.MULTILINE)
_THREAD = re.compile(r"^(?:to|subject|in-reply-to|references):.*(?:\n[ \t].*)*", re.I | re.M)


class Arrivals:
    """Mails that arrive while the database is busy share the next commit."""

    def __init__(self, database: Database, clock: Callable[[], float]) -> None:
        self._database = database
        self._clock = clock
        self._waiting: SimpleQueue[tuple[Delivery, Future[None]]] = SimpleQueue()
        self._storing = threading.Lock()

    def store(self, delivery: Delivery) -> None:
        """Returns once it is on disk."""
        stored: Future[None] = Future()
        self._waiting.put((delivery, stored))
        with self._storing:
            if not stored.done():
                self._store_waiting()
        stored.result()

    def _store_waiting(self) -> None:
        taken: list[tuple[Delivery, Future[None]]] = []
        try:
            with self._database.transaction() as session:
                while not self._waiting.empty():
                    taken.append(self._waiting.get())
                    store_delivery(session, taken[-1][0], self._clock())
        except Exception as error:
            while not self._waiting.empty():
                taken.append(self._waiting.get())
            for _, stored in taken:
                stored.set_exception(error)
        else:
            for _, stored in taken:
                stored.set_result(None)


def store_delivery(session: Session, delivery: Delivery, now: float) -> None:
    sender = delivery.envelope_from
    queues.add_mail(
        session,
        lane=_lane(delivery),
        raw=delivery.raw,
        size=delivery.size,
        envelope_from=sender and sender.replace("\0", ""),  # PostgreSQL's text has no NUL
        envelope_to=list(delivery.envelope_to),
        arrived=min(delivery.arrived or now, now),
    )


def read_headers(delivery: Delivery) -> Incoming:
    head = _head(delivery.raw).encode() + b"\r\n\r\n"
    return read_mail(Delivery(head, len(head), delivery.envelope_from, delivery.envelope_to))


def _head(raw: bytes) -> str:
    return re.split(r"\r?\n\r?\n", raw[:_HEAD].decode("ascii", "ignore"), maxsplit=1)[0]


def _lane(delivery: Delivery) -> str:
    """Its table's lane, else its sender's. Found without parsing, which may be what fails."""
    if found := tokens.tokens_in(*delivery.envelope_to):
        return tokens.lane(found[0])
    head = _head(delivery.raw)
    if found := tokens.tokens_in(*_THREAD.findall(head)):
        return tokens.lane(found[0])
    sender = _FROM.search(head[:4096])
    return tokens.lane_for(sender[1].lower() if sender else "")
