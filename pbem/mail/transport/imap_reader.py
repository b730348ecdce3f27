"""Passes on the new mail of one IMAP folder, each with the cursor after it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from pbem.errors import OperatorError
from pbem.mail.message import Delivery
from pbem.mail.transport.endpoint import Account, describe
from pbem.mail.transport.imap_cursor import MAX_FINGERPRINTS, Cursor
from pbem.mail.transport.imap_folder import FetchRefusedError, Folder, MailSummary

FETCH_RETRY_SECONDS = 900  # then a mail that the server will not send is skipped, if others wait
JUNK = "\\Junk"
_NO_FOLDER = 0  # never a real UIDVALIDITY

log = logging.getLogger(__name__)


@dataclass
class FolderReader:
    account: Account
    role: str
    """The folder's name or `JUNK`, as its cursor records it."""
    cursor: Cursor | None
    store: Callable[[Delivery | None, Cursor], None]
    """Saves a mail and its cursor together. If it raises, the mail is offered again."""
    wanted: Callable[[bytes], bool] = lambda headers: True
    """Decides by a mail's headers whether to fetch the rest of it."""
    delete: bool = False
    is_all_handled: Callable[[], bool] = lambda: True
    """Nothing is deleted before then, as only handling a mail shows whether it `must_stay`."""
    must_stay: Callable[[MailSummary], bool] = lambda mail: False
    _fetch_failing_since: float | None = field(default=None, init=False)

    @property
    def _mailbox(self) -> str:
        return f"{self.account.endpoint.user}/{self.role}".lower()

    @property
    def _own_cursor(self) -> Cursor | None:
        return self.cursor if self.cursor and self.cursor.mailbox in ("", self._mailbox) else None

    def expect_folder(self) -> None:
        """There is no such folder yet. If one appears, what arrives there from now on is new."""
        if not self._own_cursor:
            self._advance(None, Cursor.first(self._mailbox, _NO_FOLDER, [], time.time()))

    def resume(self, folder: Folder) -> None:
        """Call this each time that the folder has been opened."""
        cursor, now = self._own_cursor, time.time()
        if cursor is None:
            old = list(folder.listing(folder.newest_uids(MAX_FINGERPRINTS)))
            self._advance(None, Cursor.first(self._mailbox, folder.uidvalidity, old, now))
            return
        # A server restored from a backup may hand out old UIDs again, and not say so.
        rewound = folder.uidnext is not None and folder.uidnext <= cursor.last_uid
        if cursor.uidvalidity != folder.uidvalidity or rewound:
            if cursor.uidvalidity != _NO_FOLDER:
                where = self.account.endpoint, folder.name
                log.warning("%s renumbered %s, so recent mail is read again", *where)
            highest = max(folder.newest_uids(1), default=0)
            self._advance(None, cursor.renumbered(folder.uidvalidity, highest, now))

    def read_new(self, folder: Folder) -> bool:
        """Store the mail after the cursor, and return whether there was any."""
        assert self.cursor
        before = cursor = self.cursor
        while uids := folder.uids_after(cursor.last_uid):
            for mail in folder.listing(uids):
                with _without_error_text():
                    wanted = cursor.wants(mail) and self.wanted(mail.headers)
                if wanted and (delivery := self._fetch(folder, mail, uids[-1])):
                    if self.delete:
                        cursor = replace(cursor, to_delete=[*cursor.to_delete, mail.uid])
                    cursor = self._advance(delivery, cursor.after(mail))
            if cursor.last_uid < uids[-1]:
                cursor = self._advance(None, replace(cursor, last_uid=uids[-1]))
        if self.delete and cursor.to_delete and self.is_all_handled():
            stored = folder.listing(cursor.to_delete)
            folder.delete([mail.uid for mail in stored if not self.must_stay(mail)])
            self._advance(None, replace(cursor, to_delete=[]))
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

    def _advance(self, delivery: Delivery | None, cursor: Cursor) -> Cursor:
        with _without_error_text():
            self.store(delivery, cursor)
        self.cursor = cursor
        return cursor


@contextmanager
def _without_error_text() -> Iterator[None]:
    """A database's error may quote the mail."""
    try:
        yield
    except Exception as error:
        reason = describe(error) if isinstance(error, OSError) else type(error).__name__
        raise OperatorError(f"mail waits there, as it cannot be stored: {reason}") from None
