"""Keeps a connection to an IMAP mailbox, and reads the new mail in its inbox and junk folder."""

import logging
import re
import socket
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from imapclient.exceptions import IMAPClientAbortError
from imapclient.imapclient import JUNK

from pbem.durations import HOUR, format_duration
from pbem.errors import OperatorError
from pbem.mail.message import Delivery
from pbem.mail.transport.endpoint import Account, LoginRefusedError, describe
from pbem.mail.transport.imap_cursor import MAX_FINGERPRINTS, Cursor
from pbem.mail.transport.imap_folder import FetchRefusedError, Folder, MailSummary, is_throttling

BUSY_POLL_SECONDS = 4  # at first and after each mail, as news can be missed when IDLE begins
MAX_POLL_SECONDS = 300  # a dead link is silent
MIN_CYCLE_SECONDS = 0.05
STOP_SECONDS = 5
RETRY_SECONDS = (0.25, 1, 2, 4, 8, 15, 30, 30, 60, 120)
REFUSED_TOKEN_SECONDS = 30
REFUSED_PASSWORD_SECONDS = (300, 900, 1800)
THROTTLED_SECONDS = (60, 300, 900, 1800)  # if the server names no time
MAX_SUGGESTED_SECONDS = 6 * HOUR
FETCH_RETRY_SECONDS = 900  # then a mail that the server will not send is skipped, if others wait

_NO_FOLDER = 0  # never a real UIDVALIDITY
_SUGGESTED_WAIT = re.compile(r"Backoff Time: (\d{1,12}) milliseconds", re.IGNORECASE)

log = logging.getLogger(__name__)


class InboxWatcher(ABC):
    """A subclass keeps what is read. A folder's `role` is "inbox" or "junk"."""

    def __init__(
        self,
        account: Account,
        cursors: dict[str, Cursor],
        *,
        junk: bool,
        delete: bool,
        poll_seconds: float = MAX_POLL_SECONDS,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.account = account
        self.cursors = {r: c for r, c in cursors.items() if c.mailbox in ("", self._mailbox(r))}
        self.first_attempt = threading.Event()
        self.drained_at = 0.0
        """All mail that had reached either folder by this time of `clock` has been stored."""
        self.reads_junk = junk
        self._deletes = delete
        self._poll_seconds = min(poll_seconds, MAX_POLL_SECONDS)
        self._clock = clock
        self._folder: Folder | None = None
        self._failures: Counter[Sequence[float]] = Counter()
        self._fetch_failing_since: float | None = None
        self._stop = threading.Event()
        self._wake_writer, self._wake_reader = socket.socketpair()
        self._wake_writer.setblocking(False)
        self._wake_reader.setblocking(False)
        # A name lookup or a connect cannot be interrupted, so no exit may wait for this thread.
        self._thread = threading.Thread(target=self._run, name="imap", daemon=True)

    @abstractmethod
    def store(self, role: str, delivery: Delivery | None, cursor: Cursor) -> None:
        """Save a mail and the cursor after it together. If this raises, it is offered again."""

    @abstractmethod
    def is_reply(self, junk: MailSummary) -> bool:
        """Whether a mail in the junk folder is worth fetching."""

    @abstractmethod
    def clean(self, folder: Folder) -> bool:
        """Called when all mail is stored. Returns whether it left the inbox."""

    @abstractmethod
    def deletable(self, folder: Folder, uids: Sequence[int]) -> list[int] | None:
        """Those of the inbox's stored mails that may go, or None if that is not yet known."""

    @abstractmethod
    def report(self, problem: str | None) -> None: ...

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A mail that is being stored gets `STOP_SECONDS` to finish."""
        self._stop.set()
        self._wake_writer.close()
        if folder := self._folder:
            folder.interrupt()
            self._thread.join(STOP_SECONDS)
        self.first_attempt.set()

    def poll(self) -> None:
        """Check for mail now, unless waiting after a failure. Safe from any thread."""
        with suppress(OSError):  # a wake-up is pending, or we have stopped
            self._wake_writer.send(b"!")

    def _run(self) -> None:
        with self._wake_reader:
            while not self._stop.is_set():
                try:
                    with Folder(self.account, writable=self._deletes) as self._folder:
                        self._watch(self._folder)
                except Exception as error:  # a malformed answer makes imaplib raise anything
                    self._folder = None
                    if not self._stop.is_set():
                        self._stop.wait(self._handle_failure(error))

    def _watch(self, folder: Folder) -> None:
        if not self._stop.is_set():
            self._resume(folder, "inbox")
        busy = True
        while not self._stop.is_set():
            began = time.monotonic()
            with suppress(BlockingIOError):
                self._wake_reader.recv(65536)
            looked_at = self._clock()
            busy |= self._read_new(folder, "inbox")
            left_for_junk = self.reads_junk and self._read_junk(folder)
            if self.clean(folder) or left_for_junk:
                self._resume(folder, "inbox")
                busy |= self._read_new(folder, "inbox")  # IDLE does not tell of what came meanwhile
            self.drained_at = looked_at
            self._report(None)
            seconds = min(BUSY_POLL_SECONDS, self._poll_seconds) if busy else self._poll_seconds
            folder.wait(seconds, self._wake_reader)
            busy = False
            self._failures.clear()
            self._stop.wait(began + MIN_CYCLE_SECONDS - time.monotonic())

    def _mailbox(self, role: str) -> str:
        name = "\\junk" if role == "junk" else self.account.endpoint.path or "INBOX"
        return f"{self.account.endpoint.user}/{name}".lower()

    def _read_junk(self, folder: Folder) -> bool:
        """Read the junk folder if it has changed. Returns whether the inbox was left for that."""
        name = folder.special_folder(JUNK)
        if not name and "junk" not in self.cursors:  # if one appears, all that comes there is new
            self._advance("junk", Cursor.first(self._mailbox("junk"), _NO_FOLDER, [], time.time()))
        if not name or not folder.has_changed(name):
            return False
        with folder.visiting(name):
            self._resume(folder, "junk")
            self._read_new(folder, "junk")
        return True

    def _resume(self, folder: Folder, role: str) -> None:
        """Find our place, each time that the folder has been opened."""
        cursor, now = self.cursors.get(role), time.time()
        if cursor is None:
            old = list(folder.listing(folder.newest_uids(MAX_FINGERPRINTS)))
            self._advance(role, Cursor.first(self._mailbox(role), folder.uidvalidity, old, now))
        # A server restored from a backup may hand out old UIDs again, and not say so.
        elif cursor.uidvalidity != folder.uidvalidity or 0 < folder.uidnext <= cursor.last_uid:
            if cursor.uidvalidity != _NO_FOLDER:
                where = self.account.endpoint, folder.name
                log.warning("%s renumbered %s, so recent mail is read again", *where)
            highest = max(folder.newest_uids(1), default=0)
            self._advance(role, cursor.renumbered(folder.uidvalidity, highest, now))

    def _read_new(self, folder: Folder, role: str) -> bool:
        """Store the mail after the cursor, and return whether there was any."""
        before = cursor = self.cursors[role]
        deletes = self._deletes and role == "inbox"
        while uids := folder.uids_after(cursor.last_uid):
            for mail in folder.listing(uids):
                with _without_error_text():
                    is_wanted = cursor.wants(mail) and (role == "inbox" or self.is_reply(mail))
                if is_wanted and (delivery := self._fetch(folder, mail, uids[-1])):
                    if deletes:
                        cursor = replace(cursor, to_delete=[*cursor.to_delete, mail.uid])
                    cursor = self._advance(role, cursor.after(mail), delivery)
            if cursor.last_uid < uids[-1]:
                cursor = self._advance(role, replace(cursor, last_uid=uids[-1]))
        unwanted = (
            self.deletable(folder, cursor.to_delete) if deletes and cursor.to_delete else None
        )
        if unwanted is not None:
            folder.delete(unwanted)
            self._advance(role, replace(cursor, to_delete=[]))
        return cursor != before

    def _fetch(self, folder: Folder, mail: MailSummary, last_uid: int) -> Delivery | None:
        try:
            delivery = folder.fetch(mail)
        except FetchRefusedError as error:
            self._fetch_failing_since = since = self._fetch_failing_since or time.monotonic()
            if mail.uid == last_uid or time.monotonic() < since + FETCH_RETRY_SECONDS:
                raise
            log.warning("%s. It is left in %s, unread.", self.account.explain(error), folder.name)
            delivery = None
        self._fetch_failing_since = None
        return delivery

    def _advance(self, role: str, cursor: Cursor, delivery: Delivery | None = None) -> Cursor:
        with _without_error_text():
            self.store(role, delivery, cursor)
        self.cursors[role] = cursor
        return cursor

    def _handle_failure(self, error: Exception) -> float:
        """Report the error, and return the seconds to wait."""
        problem, account = describe(error), self.account
        if is_throttling(error):
            wait = self._back_off(THROTTLED_SECONDS)
            if suggested := _SUGGESTED_WAIT.search(problem):
                wait = min(int(suggested[1]) / 1000 + 1, MAX_SUGGESTED_SECONDS)
            pause = f"it asks for a pause, so the next try is in {format_duration(wait)}"
            self._report(f"{pause} ({problem})")
            return wait
        dropped = isinstance(error, IMAPClientAbortError)
        self._report(f"the connection was lost ({problem})" if dropped else problem)
        if not isinstance(error, LoginRefusedError) or account.renew_token():
            return self._back_off(RETRY_SECONDS)
        # A refused token locks nothing, and pbem login may bring another.
        return (
            REFUSED_TOKEN_SECONDS
            if account.access_token
            else self._back_off(REFUSED_PASSWORD_SECONDS)
        )

    def _back_off(self, waits: Sequence[float]) -> float:
        self._failures[waits] += 1
        return waits[min(self._failures[waits], len(waits)) - 1]

    def _report(self, problem: str | None) -> None:
        if not self._stop.is_set():
            self.report(problem and self.account.explain(problem))
        self.first_attempt.set()


@contextmanager
def _without_error_text() -> Iterator[None]:
    """A database's error may quote the mail."""
    try:
        yield
    except Exception as error:
        reason = describe(error) if isinstance(error, OSError) else type(error).__name__
        raise OperatorError(f"mail waits there, as it cannot be stored: {reason}") from None
