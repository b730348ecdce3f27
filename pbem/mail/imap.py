"""Watches an IMAP inbox, and hands over each new mail with the place reached."""

import logging
import socket
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace

from imapclient.exceptions import IMAPClientAbortError

from pbem.errors import OperatorError
from pbem.mail.endpoint import Account, LoginRefusedError, describe
from pbem.mail.imap_folder import Folder, Listed, WithheldError, wait_to_read
from pbem.mail.imap_place import MARKS, Place
from pbem.mail.message import Delivery

__all__ = ["InboxWatcher", "Place"]

IDLE_SECONDS = 4  # short, because news can slip by as IDLE begins and a dead line is silent
QUIET_SECONDS = 60  # without IDLE, if nobody calls `poll`
PATIENCE_SECONDS = 900  # with one mail that the server will not send, while others wait
SHORTEST_CYCLE = 0.05
RETRY_SECONDS = (0.25, 1, 2, 4, 8, 15, 30)
REFUSED_PASSWORD_SECONDS = (300, 900, 1800)

log = logging.getLogger(__name__)


class _StoppedError(Exception):
    pass


class InboxWatcher:
    """`keep` stores a mail and its place together. If it raises, the mail is offered again."""

    def __init__(
        self,
        account: Account,
        place: Place | None,
        keep: Callable[[Delivery | None, Place], None],
        *,
        on_health: Callable[[str | None], None],
        delete: bool = False,
    ) -> None:
        self.first_attempt = threading.Event()
        self._account = account
        self._place = place
        self._keep = keep
        self._on_health = on_health
        self._delete = delete
        self._folder: Folder | None = None
        self._failures = self._refusals = 0
        self._withheld_since: float | None = None
        self._calling_back = threading.Lock()
        self._ringer: socket.socket | None = None

    def run(self, stop: threading.Event) -> None:
        """Watch until `stop` is set. No callback is made after this has returned."""
        # A name lookup or a connect cannot be interrupted, so they get a thread we can leave.
        self._stop = stop
        self._ringer, bell = socket.socketpair()
        self._ringer.setblocking(False)
        bell.setblocking(False)
        worker = threading.Thread(target=self._work, args=[bell], name="imap", daemon=True)
        worker.start()
        stop.wait()
        self._ringer.close()
        if folder := self._folder:
            folder.interrupt()
        worker.join(0.5)
        with self._calling_back:
            self.first_attempt.set()

    def poll(self) -> None:
        """Look now, unless waiting after a failure. For any thread."""
        if self._ringer:
            with suppress(OSError):  # it is ringing already, or we have stopped
                self._ringer.send(b"!")

    def _work(self, bell: socket.socket) -> None:
        with bell:
            while not self._stop.is_set():
                try:
                    with closing(Folder(self._account, writable=self._delete)) as self._folder:
                        self._watch(self._folder, bell)
                except _StoppedError:
                    return
                except Exception as error:  # imaplib raises nearly anything at an odd answer
                    self._stop.wait(self._failed(error))

    def _watch(self, folder: Folder, bell: socket.socket) -> None:
        place = self._find_place(folder)
        while not self._stop.is_set():
            began = time.monotonic()
            with suppress(BlockingIOError):
                bell.recv(65536)
            place = self._drain(folder, place)
            self._report(None)
            if folder.can_idle:
                folder.idle(IDLE_SECONDS, bell)
            else:
                wait_to_read([bell], QUIET_SECONDS)
            self._failures = self._refusals = 0
            self._stop.wait(began + SHORTEST_CYCLE - time.monotonic())

    def _find_place(self, folder: Folder) -> Place:
        endpoint, place = self._account.endpoint, self._place
        mailbox = f"{endpoint.user}/{endpoint.path or 'INBOX'}".lower()
        if place is None or place.mailbox not in ("", mailbox):
            now = time.time()
            old = list(folder.listing(folder.newest_uids(MARKS)))
            return self._move(None, Place.first(mailbox, folder.uidvalidity, old, now))
        # A server restored from a backup may hand out old UIDs again, and not say so.
        rewound = folder.uidnext is not None and folder.uidnext <= place.last_uid
        if place.uidvalidity != folder.uidvalidity or rewound:
            log.warning("%s renumbered the inbox, so recent mail is read again", endpoint)
            highest = max(folder.newest_uids(1), default=0)
            return self._move(None, place.renumbered(folder.uidvalidity, highest, time.time()))
        return place

    def _drain(self, folder: Folder, place: Place) -> Place:
        while uids := folder.uids_after(place.last_uid):
            for mail in folder.listing(uids):
                if place.wants(mail) and (delivery := self._fetch(folder, mail, uids[-1])):
                    place = self._move(delivery, place.after(mail))
                    if self._delete:
                        folder.delete(mail.uid)
            if place.last_uid < uids[-1]:
                place = self._move(None, replace(place, last_uid=uids[-1]))
        return place

    def _fetch(self, folder: Folder, mail: Listed, last_uid: int) -> Delivery | None:
        try:
            delivery = folder.fetch(mail)
        except WithheldError as error:
            self._withheld_since = since = self._withheld_since or time.monotonic()
            if mail.uid == last_uid or time.monotonic() < since + PATIENCE_SECONDS:
                raise
            log.warning("%s. It is left in the inbox, unread.", self._account.explain(error))
            delivery = None
        self._withheld_since = None
        return delivery

    def _move(self, delivery: Delivery | None, place: Place) -> Place:
        with self._calling_back:
            if self._stop.is_set():
                raise _StoppedError
            try:
                self._keep(delivery, place)
            except Exception as error:
                # A database error's text may quote the mail.
                reason = describe(error) if isinstance(error, OSError) else type(error).__name__
                raise OperatorError(f"mail waits there, as it cannot be stored: {reason}") from None
        self._place = place
        return place

    def _failed(self, error: Exception) -> float:
        """Report it, and say how long to wait."""
        dropped = isinstance(error, IMAPClientAbortError)
        self._report(
            self._account.explain(f"the connection was lost ({error})" if dropped else error)
        )
        if isinstance(error, LoginRefusedError):
            if not self._account.access_token:
                self._refusals += 1
                return _step(REFUSED_PASSWORD_SECONDS, self._refusals)
            if not (self._account.renew_token and self._account.renew_token()):
                return RETRY_SECONDS[-1]  # a token locks nothing, and pbem login may bring another
        self._failures += 1
        return _step(RETRY_SECONDS, self._failures)

    def _report(self, problem: str | None) -> None:
        with self._calling_back:
            try:
                if not self._stop.is_set():
                    self._on_health(problem)
            except Exception as error:
                log.warning("The inbox's health could not be noted: %s", type(error).__name__)
        self.first_attempt.set()


def _step(waits: tuple[float, ...], attempt: int) -> float:
    return waits[min(attempt, len(waits)) - 1]
