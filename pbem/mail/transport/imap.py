"""Keeps a connection to an IMAP mailbox, and has its inbox and its junk folder read."""

import re
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from imapclient.exceptions import IMAPClientAbortError
from imapclient.imapclient import JUNK

from pbem.durations import HOUR, format_duration
from pbem.mail.transport.endpoint import LoginRefusedError
from pbem.mail.transport.imap_folder import Folder, is_throttling, wait_to_read
from pbem.mail.transport.imap_reader import FolderReader

BUSY_POLL_SECONDS = 4  # at first and after each mail, as news can be missed when IDLE begins
MAX_POLL_SECONDS = 300  # a dead link is silent
MIN_CYCLE_SECONDS = 0.05
STOP_SECONDS = 5
RETRY_SECONDS = (0.25, 1, 2, 4, 8, 15, 30, 30, 60, 120)
REFUSED_TOKEN_SECONDS = 30
REFUSED_PASSWORD_SECONDS = (300, 900, 1800)
THROTTLED_SECONDS = (60, 300, 900, 1800)  # if the server names no time
MAX_SUGGESTED_SECONDS = 6 * HOUR

_SUGGESTED_WAIT = re.compile(r"Backoff Time: (\d{1,12}) milliseconds", re.IGNORECASE)


class InboxWatcher:
    def __init__(
        self,
        inbox: FolderReader,
        junk: FolderReader | None,
        on_health: Callable[[str | None], None],
        poll_seconds: float = MAX_POLL_SECONDS,
        clock: Callable[[], float] = time.time,
        clean: Callable[[Folder], bool] = lambda folder: False,
    ) -> None:
        """`clean` is called when all mail is stored, and returns whether it left the inbox."""
        self._clean = clean
        self.first_attempt = threading.Event()
        self.drained_at = 0.0
        """All mail that had reached either folder by this time of `clock` has been stored."""
        self._account = inbox.account
        self._inbox = inbox
        self._junk = junk
        self._on_health = on_health
        self._poll_seconds = min(poll_seconds, MAX_POLL_SECONDS)
        self._clock = clock
        self._folder: Folder | None = None
        self._failures = self._refusals = self._throttlings = 0
        self._stop = threading.Event()
        self._wake_writer, self._wake_reader = socket.socketpair()
        self._wake_writer.setblocking(False)
        self._wake_reader.setblocking(False)
        # A name lookup or a connect cannot be interrupted, so no exit may wait for this thread.
        self._thread = threading.Thread(target=self._run, name="imap", daemon=True)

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
                    with Folder(self._account, writable=self._inbox.delete) as self._folder:
                        self._watch(self._folder)
                except Exception as error:  # a malformed answer makes imaplib raise anything
                    self._folder = None
                    if not self._stop.is_set():
                        self._stop.wait(self._handle_failure(error))

    def _watch(self, folder: Folder) -> None:
        if not self._stop.is_set():
            self._inbox.resume(folder)
        busy = True
        while not self._stop.is_set():
            began = time.monotonic()
            with suppress(BlockingIOError):
                self._wake_reader.recv(65536)
            looked_at = self._clock()
            busy |= self._inbox.read_new(folder)
            left_for_junk = self._junk and self._read_junk(folder, self._junk)
            if self._clean(folder) or left_for_junk:
                self._inbox.resume(folder)
                busy |= self._inbox.read_new(folder)  # IDLE does not tell of what came meanwhile
            self.drained_at = looked_at
            self._report(None)
            seconds = min(BUSY_POLL_SECONDS, self._poll_seconds) if busy else self._poll_seconds
            if folder.can_idle:
                folder.idle(seconds, self._wake_reader)
            else:
                wait_to_read([self._wake_reader], seconds)
            busy = False
            self._failures = self._refusals = self._throttlings = 0
            self._stop.wait(began + MIN_CYCLE_SECONDS - time.monotonic())

    def _read_junk(self, folder: Folder, reader: FolderReader) -> bool:
        """Read the junk folder if it has changed. Returns whether the inbox was left for that."""
        if not (name := folder.special_folder(JUNK)):
            reader.expect_folder()
        if not name or not folder.has_changed(name):
            return False
        with folder.visiting(name):
            reader.resume(folder)
            reader.read_new(folder)
        return True

    def _handle_failure(self, error: Exception) -> float:
        """Report the error, and return the seconds to wait."""
        if is_throttling(error):
            self._throttlings += 1
            wait = _backoff(THROTTLED_SECONDS, self._throttlings)
            if suggested := _SUGGESTED_WAIT.search(str(error)):
                wait = min(int(suggested[1]) / 1000 + 1, MAX_SUGGESTED_SECONDS)
            pause = f"it asks for a pause, so the next try is in {format_duration(wait)}"
            self._report(self._account.explain(f"{pause} ({error})"))
            return wait
        dropped = isinstance(error, IMAPClientAbortError)
        self._report(
            self._account.explain(f"the connection was lost ({error})" if dropped else error)
        )
        if isinstance(error, LoginRefusedError):
            if not self._account.access_token:
                self._refusals += 1
                return _backoff(REFUSED_PASSWORD_SECONDS, self._refusals)
            if not (self._account.renew_token and self._account.renew_token()):
                return REFUSED_TOKEN_SECONDS  # it locks nothing, and pbem login may bring another
        self._failures += 1
        return _backoff(RETRY_SECONDS, self._failures)

    def _report(self, problem: str | None) -> None:
        if not self._stop.is_set():
            self._on_health(problem)
        self.first_attempt.set()


def _backoff(waits: tuple[float, ...], attempt: int) -> float:
    return waits[min(attempt, len(waits)) - 1]
